package revision

import (
	"slices"

	"github.com/berth-addon/berth/pkg/addon"
)

// StandIn returns the addon for a cluster whose revision is not known, as when its MCA was deleted while the manager
// was down. It has no content, goes back on nothing, and has only the leftovers on which the candidates agree:
// each of those is deleted with the namespace. A delete hook gets the longest time that any of them gives it.
func StandIn(name string, candidates []Revision) *addon.Addon {
	a := &addon.Addon{StandIn: true, Definition: addon.Definition{
		APIVersion: addon.APIVersion, Kind: addon.Kind, Name: name, Namespace: addon.Namespaces{Default: name},
		Cleanup: addon.Cleanup{Policy: addon.IfCreatedAndUnused}, Rollout: addon.Rollout{OnFailure: addon.Stop},
	}}
	for i, r := range candidates {
		spec, _ := r.Parse() // One that cannot be read has none.
		if i == 0 {
			a.Cleanup.Leftovers = spec.Leftovers()
		}
		a.Cleanup.Leftovers = slices.DeleteFunc(a.Cleanup.Leftovers, func(l addon.Leftover) bool { return !slices.Contains(spec.Leftovers(), l) })
		if spec.Rollout.Duration() > a.Rollout.Duration() {
			a.Rollout.Timeout = spec.Rollout.Timeout
		}
	}
	return a
}

// Candidates returns the revisions that such a cluster may have run: any that is stored, since it may have had a definition
// of its own or lagged behind a rollout, and an empty one for each of the offered that is not.
func Candidates(stored []Revision, offered []ID) []Revision {
	candidates := slices.Clone(stored)
	for _, id := range offered {
		if !slices.ContainsFunc(stored, func(r Revision) bool { return r.ID == id }) {
			candidates = append(candidates, Revision{ID: id})
		}
	}
	return candidates
}

// Restrain reports whether a stand-in would delete more, or sooner, without the expired ones among the stored revisions.
func Restrain(expired, stored []Revision) bool {
	kept := slices.DeleteFunc(slices.Clone(stored), func(r Revision) bool {
		return slices.ContainsFunc(expired, func(other Revision) bool { return other.ID == r.ID })
	})
	with, without := StandIn("", stored), StandIn("", kept)
	return len(without.Cleanup.Leftovers) > len(with.Cleanup.Leftovers) || without.Rollout.Duration() < with.Rollout.Duration()
}
