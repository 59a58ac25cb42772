package controllers

import (
	"maps"
	"slices"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/hub"
)

// unnamed is claimed like an addon, by the one manager that looks after the definitions which nothing names. Claiming their
// addons would take those from the managers that serve them, and then serve nothing. No addon's name has a dot.
const unnamed = "addondefinitions.berth.dev"

// wanted returns what the manager is to claim, sorted.
func (r *reconciler) wanted() []string {
	names := slices.Collect(maps.Keys(r.addons))
	if l := r.library.Load(); l != nil {
		names = append(names, unnamed)
		for name := range l.served.Range {
			names = append(names, name.(string))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// claimFor notes whether the addon is to be served from definitions, and returns what must be held to write for those.
// leaving gives the last MCAs of the uninstalls that are under way.
func (l *library) claimFor(name string, f hub.Family, leaving func(addon string) []*addonv1.ManagedClusterAddOn) string {
	// An uninstall whose MCA was never seen may be another manager's, if that has other clusters.
	ours := func(last *addonv1.ManagedClusterAddOn) bool {
		return revision.Asked(last) || last == nil && len(f.MCAs) == 0
	}
	if revision.Enrolled(f.CMA) || slices.ContainsFunc(f.MCAs, revision.Asked) || len(f.Revisions) > 0 && slices.ContainsFunc(leaving(name), ours) {
		l.served.Store(name, true)
		return name
	}
	l.served.Delete(name)
	return unnamed
}
