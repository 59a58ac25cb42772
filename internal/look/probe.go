// Package look asks a managed cluster what it has, through a work that cannot write, and judges whose that is.
package look

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// A read-only rule that has the wrong plural is passed over, and the probe is then written over the object. The work's executor
// has no rights, but a cluster may give some to every account. So an object is named only once its kind's plural is certain.

// platformGroup reports whether Kubernetes or OCM defines the group's kinds. Anyone may define another under any plural.
func platformGroup(group string) bool {
	return scheme.Scheme.IsGroupRegistered(group) || slices.Contains([]string{"apiextensions.k8s.io", "apiregistration.k8s.io", "policy.open-cluster-management.io"}, group)
}

// Probe is one manifest of the look's work.
type Probe struct {
	ID         manifest.ID
	APIVersion string
	// Optional is true when the work agent gets no extra right to answer it.
	Optional bool
	plural   string
	details  []Detail
}

// Detail is a question about an object that is there.
type Detail struct {
	Feedback   []workv1.JsonPath
	Conditions []workv1.ConditionRule
}

// token names feedback that comes with the detail's. The work agent keeps old values, and they would pass for an answer.
func (d Detail) token() string {
	text, _ := json.Marshal(d) // It holds only strings.
	return fmt.Sprintf("Asked%.6x", sha256.Sum256(text))
}

// kindProbe has a name that no resource of a CRD can have, so that there is nothing to overwrite.
func kindProbe(apiVersion, kind string) Probe {
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	guess, _ := manifest.Kinds{}.Resource(gvk.GroupKind())
	return Probe{ID: manifest.ID{Group: gvk.Group, Kind: kind, Name: "Served as " + gvk.Version}, APIVersion: apiVersion, Optional: true, plural: guess}
}

// Items returns the manifests of the probes. Those for one object become one.
func Items(probes []Probe) (items []work.Item) {
	for _, p := range merged(probes) {
		var feedback []workv1.JsonPath
		var conditions []workv1.ConditionRule
		for _, d := range p.details {
			feedback = append(append(feedback, d.Feedback...), workv1.JsonPath{Name: d.token(), Path: ".metadata.uid"})
			conditions = append(conditions, d.Conditions...)
		}
		items = append(items, work.Probe(p.APIVersion, p.ID, p.plural, feedback, conditions))
	}
	return items
}

func merged(probes []Probe) (all []Probe) {
	at := map[manifest.ID]int{}
	for _, p := range probes {
		details := p.details
		if _, repeated := at[p.ID]; !repeated {
			at[p.ID], p.details = len(all), nil
			all = append(all, p)
		}
		first := &all[at[p.ID]]
		for _, d := range details {
			if !slices.ContainsFunc(first.details, func(other Detail) bool { return other.token() == d.token() }) {
				first.details = append(first.details, d)
			}
		}
	}
	return all
}

// Grants returns the rights that the work agent lacks to answer the probes.
func Grants(probes []Probe) []work.Grant {
	return work.Grants(Items(slices.DeleteFunc(slices.Clone(probes), func(p Probe) bool { return p.Optional })))
}

// Covers reports whether the work, which may be nil, asks all that the probes do.
func Covers(seen *work.Seen, probes []Probe) bool {
	return seen != nil && !slices.ContainsFunc(merged(probes), func(p Probe) bool {
		entry, asked := seen.Entry(p.ID)
		return !asked || entry.APIVersion() != p.APIVersion || slices.ContainsFunc(p.details, func(d Detail) bool { return !entry.Asks(d.token()) })
	})
}
