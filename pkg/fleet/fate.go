package fleet

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// Fate is what becomes of a namespace that an agent leaves.
type Fate struct {
	Namespace string `json:"namespace"`
	// KeptFor is empty when the namespace is swept: deleted if nothing foreign is in it.
	KeptFor guard.Reason `json:"keptFor,omitempty"`
	// Unprotected is true when another manager's work still owns it, and would delete it whatever it holds.
	Unprotected bool `json:"unprotected,omitempty"`
}

func (f Fate) String() string {
	switch {
	case f.Unprotected:
		return f.Namespace + " is DELETED with all that is in it (the previous manager's work owns it; let Berth take over first)"
	case f.KeptFor == "":
		return f.Namespace + " is deleted if empty"
	}
	return fmt.Sprintf("%s is kept (%s)", f.Namespace, f.KeptFor.Explain())
}

// fates asks the planner about each namespace that the addon has and the intent leaves.
func fates(planner *plan.Planner, s plan.Snapshot, intent *plan.Intent) []Fate {
	var namespaces []string
	if agent, running := s.Running(""); running && !agent.Fixed && agent.Namespace != "" {
		namespaces = append(namespaces, agent.Namespace)
	}
	for _, seen := range s.Works {
		if seen.Addon() == s.Addon.Name && seen.Role() == work.Namespace && !seen.Terminating() {
			namespaces = append(namespaces, guard.RecordOf(seen).Namespace)
		}
	}
	slices.Sort(namespaces)
	var found []Fate
	for _, namespace := range slices.Compact(namespaces) {
		if intent == nil || intent.To.Fixed || intent.To.Namespace != namespace {
			found = append(found, Fate{Namespace: namespace, KeptFor: planner.Forecast(s, intent, namespace)})
		}
	}
	return found
}

// fatesOnUninstall is for the deletion of the MCA. Garbage collection then deletes its works without
// asking Berth, and with them a namespace that they still own.
func fatesOnUninstall(planner *plan.Planner, s plan.Snapshot) []Fate {
	if s.Installed() {
		s.MCA = s.MCA.DeepCopy()
		s.MCA.DeletionTimestamp = &metav1.Time{}
	}
	found := fates(planner, s, nil)
	for _, seen := range s.Works {
		if seen.Addon() != s.Addon.Name || len(seen.OwnerReferences) == 0 {
			continue
		}
		for _, entry := range seen.Unprotected() {
			if entry.ID.GroupKind() == work.NamespaceKind {
				found = slices.DeleteFunc(found, func(f Fate) bool { return f.Namespace == entry.ID.Name })
				found = append(found, Fate{Namespace: entry.ID.Name, Unprotected: true})
			}
		}
	}
	return found
}
