package fleet

import (
	"maps"
	"slices"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

// Loaded is the addon of a revision, or why there is none.
type Loaded struct {
	Addon *addon.Addon
	Err   error
}

// DefinitionsOf lists the addon's AddonDefinitions.
func (h Hub) DefinitionsOf(addonName string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.Definitions)), func(name string) bool { return h.Definitions[name].Addon != addonName })
}

// pick returns the revision that the snapshot's cluster is to run.
func (h Hub) pick(s plan.Snapshot) revision.Assignment {
	facts := revision.Facts{Hashes: map[string]string{}, Failed: h.Failed}
	if s.MCA != nil && s.MCA == h.mca(s.Addon.Name, s.Cluster) && revision.Enrolled(s.CMA) {
		// Once every rollout has finished, no cluster has a last good revision in place of its own.
		facts.Placement, _ = h.placementOf(s.CMA, s.Cluster)
	}
	for name, current := range h.Definitions {
		facts.Hashes[name] = current.Hash
	}
	return revision.Pick(s.MCA, s.CMA, facts)
}

// defined gives the snapshot the addon of its revision, where that has been loaded.
func (h Hub) defined(s plan.Snapshot) plan.Snapshot {
	s.Definition = h.pick(s)
	loaded := h.Loaded[s.Definition.RevisionID]
	if s.SourceErr = loaded.Err; loaded.Addon != nil {
		s.Addon = loaded.Addon
	}
	return s
}

// defines reports whether the cluster ends up with an AddonDefinition.
func (h Hub) defines(a *addon.Addon, cluster string) bool {
	return h.Settles(a, cluster).Definition != ""
}

// Settles returns the revision that the cluster has once every rollout has finished. It is zero without an AddonDefinition.
func (h Hub) Settles(a *addon.Addon, cluster string) revision.ID {
	s, _ := h.settled(a, cluster)
	return s.Definition.RevisionID
}

// Assigned returns the revision that the cluster is to run now. It is zero without an AddonDefinition.
func (h Hub) Assigned(a *addon.Addon, cluster string) revision.ID {
	return h.Snapshot(a, cluster).Definition.RevisionID
}

// Progress returns the revision that OCM has assigned the cluster, and the last that it has seen it run.
func (h Hub) Progress(addonName, cluster string) (desired, applied revision.ID) {
	if mca := h.mca(addonName, cluster); mca != nil {
		return revision.Progress(mca)
	}
	return desired, applied
}
