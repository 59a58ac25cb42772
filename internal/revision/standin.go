package revision

import (
	"slices"

	"github.com/berth-addon/berth/pkg/addon"
)

// StandIn returns the addon for a cluster whose revision is not known, as when its MCA was deleted while the manager
// was down. It has no content, goes back on nothing, and has only the leftovers on which the candidates agree:
// each of those is deleted with the namespace.
func StandIn(name string, candidates []Revision) *addon.Addon {
	a := &addon.Addon{Definition: addon.Definition{
		APIVersion: addon.APIVersion, Kind: addon.Kind, Name: name, Namespace: addon.Namespaces{Default: name},
		Cleanup: addon.Cleanup{Policy: addon.IfCreatedAndUnused}, Rollout: addon.Rollout{OnFailure: addon.Stop},
	}}
	for i, r := range candidates {
		spec, _ := r.Parse() // One that cannot be read has none.
		if i == 0 {
			a.Cleanup.Leftovers = spec.Leftovers()
		}
		a.Cleanup.Leftovers = slices.DeleteFunc(a.Cleanup.Leftovers, func(l addon.Leftover) bool { return !slices.Contains(spec.Leftovers(), l) })
	}
	return a
}
