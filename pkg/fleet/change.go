package fleet

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
)

// Change is a hub before and after an edit. With equal hubs, it is the change that running this
// version of the manager would make.
type Change struct {
	Addon         *addon.Addon
	Before, After Hub
	// Uninstall deletes the MCAs as well.
	Uninstall bool
	// Cluster and Selector, where set, narrow the fleet.
	Cluster  string
	Selector labels.Selector
	// Diff asks for the fields that change. Clusters whose fields differ then have groups of their own.
	Diff bool
	// Unloaded is true when Addon has only its name. Only what OCM does can then be told.
	Unloaded bool
	// Planned, where set, is called after each cluster, from any goroutine.
	Planned func()

	// written are the ConfigMaps and Secrets that the edit writes.
	written []*resolve.Source
	// doubts hold, by placement and cluster, why the plan cannot tell whether the one selects the other.
	doubts map[addonv1.PlacementRef]map[string]string
}

// clusters lists those that have the addon or will get it.
func (c Change) clusters() []string {
	all := slices.AppendSeq(c.After.installations(c.Addon.Name), maps.Keys(c.After.Clusters))
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(cluster string) bool {
		has := c.After.mca(c.Addon.Name, cluster) != nil || !c.Uninstall && (c.installer(cluster) != "" || c.placementDoubt(cluster).text != "")
		return !has || c.Cluster != "" && c.Cluster != cluster || !c.After.selects(c.Selector, cluster)
	})
}

// Revisions lists those that the change's clusters end up with, and those that they are assigned now.
func (c Change) Revisions(now time.Time) (needed, assigned []revision.ID) {
	c = c.scheduled(now)
	add := func(ids []revision.ID, id revision.ID) []revision.ID {
		if id.Definition == "" || slices.Contains(ids, id) {
			return ids
		}
		return append(ids, id)
	}
	for _, cluster := range c.clusters() {
		if assigned = add(assigned, c.Before.Assigned(c.Addon, cluster)); !c.Uninstall {
			needed = add(needed, c.After.Settles(c.Addon, cluster))
		}
	}
	return needed, assigned
}

// installer names what creates the cluster's MCA when it has none, or is "".
func (c Change) installer(name string) string {
	cluster, cma := c.After.Clusters[name], c.After.CMAs[c.Addon.Name]
	if cluster == nil || cluster.DeletionTimestamp != nil || cma == nil {
		return ""
	}
	for _, placement := range placementsOf(cma) {
		if slices.Contains(c.After.Placed[placement.PlacementRef], name) {
			return fmt.Sprintf("Placement %s/%s", placement.Namespace, placement.Name)
		}
	}
	if label := c.Addon.InstallLabel; label != "" && cluster.Labels[label] == "true" && !c.unplaced(name) {
		return "the cluster's label " + label
	}
	return ""
}

// unplaced reports whether OCM deletes the cluster's MCA, as it does wherever no placement selects it.
func (c Change) unplaced(cluster string) bool {
	cma := c.After.CMAs[c.Addon.Name]
	if cma == nil || cma.Spec.InstallStrategy.Type != addonv1.AddonInstallStrategyPlacements {
		return false
	}
	return !slices.ContainsFunc(placementsOf(cma), func(placement addonv1.PlacementStrategy) bool {
		clusters, known := c.After.Placed[placement.PlacementRef]
		return !known || slices.Contains(clusters, cluster) || c.doubts[placement.PlacementRef][cluster] != ""
	})
}

// edited reports whether the change writes this config.
func (c Change) edited(config addonv1.AddOnConfig) bool {
	return c.Before.Configs[config.ConfigReferent] != c.After.Configs[config.ConfigReferent]
}

// shield says why an edit to a config that would otherwise count does not reach a cluster.
func (c Change) shield(before, after assignment) string {
	if slices.ContainsFunc(c.After.withBases(after.configs()), c.edited) {
		return ""
	}
	for lower := range after.layer {
		if slices.Equal(before.byLayer[lower], after.byLayer[lower]) && !slices.ContainsFunc(after.byLayer[lower], c.edited) {
			continue
		}
		if after.layer == ownLayer {
			return "their own config replaces this one"
		}
		return "their placement's config replaces this one"
	}
	return ""
}
