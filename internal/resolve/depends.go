package resolve

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// The reasons that dependsOn gives. The last passes by itself.
const (
	DependencyUnknown    Reason = "DependencyUnknown"
	DependencyCycle      Reason = "DependencyCycle"
	WaitingForDependency Reason = "WaitingForDependency"
)

// Dependency is another addon on the same cluster. The zero value is one that the hub does not know.
type Dependency struct {
	// Registered is true when it has a ClusterManagementAddOn, and Installed when it has an MCA that is not being deleted.
	Registered, Installed, Available bool
	DependsOn                        []string
}

// Dependencies holds, by name, what an addon depends on, directly or not.
type Dependencies map[string]Dependency

// DependencyOf reads an addon's objects, either of which may be nil.
func DependencyOf(cma *addonv1.ClusterManagementAddOn, mca *addonv1.ManagedClusterAddOn) Dependency {
	d := Dependency{Registered: cma != nil && cma.DeletionTimestamp == nil, Installed: mca != nil && mca.DeletionTimestamp == nil}
	if !d.Installed {
		return d
	}
	d.Available = meta.IsStatusConditionTrue(mca.Status.Conditions, addonv1.ManagedClusterAddOnConditionAvailable)
	for _, related := range mca.Status.RelatedObjects {
		if related == referenceTo(mca.Namespace, related.Name) {
			d.DependsOn = append(d.DependsOn, related.Name)
		}
	}
	return d
}

// RelatedObjects returns the MCA's, with its dependencies among them. That shows a cycle whichever manager serves each addon.
func RelatedObjects(mca *addonv1.ManagedClusterAddOn, dependsOn []string) []addonv1.ObjectReference {
	related := slices.DeleteFunc(slices.Clone(mca.Status.RelatedObjects), func(r addonv1.ObjectReference) bool { return r == referenceTo(mca.Namespace, r.Name) })
	for _, name := range dependsOn {
		related = append(related, referenceTo(mca.Namespace, name))
	}
	return related
}

func referenceTo(cluster, name string) addonv1.ObjectReference {
	return addonv1.ObjectReference{Group: addonv1.GroupName, Resource: "managedclusteraddons", Namespace: cluster, Name: name}
}

// Gather finds the named addons, and all that those depend on.
func Gather(names []string, find func(name string) Dependency) Dependencies {
	found := Dependencies{}
	for pending := slices.Clone(names); len(pending) > 0; pending = pending[1:] {
		if _, known := found[pending[0]]; !known {
			d := find(pending[0])
			found[pending[0]], pending = d, append(pending, d.DependsOn...)
		}
	}
	return found
}

// Ailing returns the first of the names that is not Available, or "".
func (d Dependencies) Ailing(names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return !d[name].Available }); i >= 0 {
		return names[i]
	}
	return ""
}

// pathTo returns the addons through which one of the names leads to the goal, the goal included, or nil.
func (d Dependencies) pathTo(goal string, names []string, visited map[string]bool) []string {
	for _, name := range names {
		if name == goal {
			return []string{name}
		}
		if !visited[name] {
			visited[name] = true
			if rest := d.pathTo(goal, d[name].DependsOn, visited); rest != nil {
				return append([]string{name}, rest...)
			}
		}
	}
	return nil
}

func (in Input) checkDependencies() *Problem {
	own, names := in.Addon.Name, in.Addon.DependsOn
	for _, name := range names {
		if !in.Dependencies[name].Registered {
			return &Problem{DependencyUnknown, fmt.Sprintf("The addon depends on %s, but the hub has no ClusterManagementAddOn of that name", name),
				"Add that addon, or correct dependsOn in the definition."}
		}
	}
	if cycle := in.Dependencies.pathTo(own, names, map[string]bool{}); cycle != nil {
		return &Problem{DependencyCycle, fmt.Sprintf("Addons depend on each other in a cycle: %s needs %s", own, strings.Join(cycle, " needs ")),
			"Remove one of them from a definition's dependsOn."}
	}
	return nil
}

// awaitDependencies holds an install before the cluster is asked anything, since the chart may ask for an API that a dependency brings.
// An addon whose works were lost does not wait: the work agent would evict it meanwhile.
func (in Input) awaitDependencies(r Resolved) *Problem {
	switch name := in.Dependencies.Ailing(in.Addon.DependsOn); {
	case name == "" || len(in.Running) > 0 || r.From.Namespace != "":
		return nil
	case !in.Dependencies[name].Installed:
		return &Problem{WaitingForDependency, fmt.Sprintf("The addon waits for %s, which is not installed on this cluster", name), "Install it there."}
	default:
		return &Problem{Reason: WaitingForDependency, What: fmt.Sprintf("The addon waits for %s to be Available on this cluster", name)}
	}
}
