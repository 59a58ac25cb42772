package fleet

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/placement"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/plan"
)

// scheduled returns the change with the decisions that OCM's placement controller would make of it.
// A cluster in doubt is taken to stay as it is.
func (c Change) scheduled(now time.Time) Change {
	was, is := placementsOf(c.Before.CMAs[c.Addon.Name]), placementsOf(c.After.CMAs[c.Addon.Name])
	rearranged := !slices.EqualFunc(was, is, func(a, b addonv1.PlacementStrategy) bool {
		return a.PlacementRef == b.PlacementRef && slices.Equal(a.Configs, b.Configs)
	})
	c.After.Placed, c.doubts = maps.Clone(c.After.Placed), map[addonv1.PlacementRef]map[string]string{}
	c.written = nil
	for id, source := range c.After.Sources.Objects {
		if source != c.Before.Sources.Objects[id] {
			c.written = append(c.written, source)
		}
	}
	for _, strategy := range is {
		ref := strategy.PlacementRef
		decided, known := c.After.Placed[ref]
		if !known {
			decided = c.Before.installations(c.Addon.Name)
		}
		s := placement.Edit{
			Placement: types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}, Decided: decided, Known: known, Now: now,
			Before: placement.Hub{Objects: c.Before.Placing, Clusters: c.Before.Clusters}, After: placement.Hub{Objects: c.After.Placing, Clusters: c.After.Clusters},
		}.Select()
		if s.Touched || rearranged {
			c.doubts[ref] = s.Doubts
		}
		if !known && len(s.Doubts) > 0 && len(s.Doubts) == len(c.After.Clusters) {
			continue
		}
		staying := slices.DeleteFunc(slices.Collect(maps.Keys(s.Doubts)), func(cluster string) bool { return !slices.Contains(decided, cluster) })
		c.After.Placed[ref] = slices.Concat(s.Clusters, staying)
	}
	return c
}

// doubt is what a plan cannot tell of a cluster.
type doubt struct {
	text  string
	risks []Risk
}

// placementDoubt looks at the placements from the last, which counts, to the first that is sure to select the cluster.
func (c Change) placementDoubt(cluster string) doubt {
	var why string
	var configs [][]addonv1.AddOnConfig
	sure := false
	for _, strategy := range slices.Backward(placementsOf(c.After.CMAs[c.Addon.Name])) {
		if text := c.doubts[strategy.PlacementRef][cluster]; text != "" {
			why, configs = text, append(configs, strategy.Configs)
		} else if sure = slices.Contains(c.After.Placed[strategy.PlacementRef], cluster); sure {
			configs = append(configs, strategy.Configs)
			break
		}
	}
	installed := c.After.mca(c.Addon.Name, cluster) != nil
	differ := slices.ContainsFunc(configs, func(other []addonv1.AddOnConfig) bool { return !slices.Equal(other, configs[0]) })
	switch {
	case why == "" || sure && !differ:
		return doubt{}
	case !installed && !sure:
		return doubt{text: "may be installed, since " + why}
	case !installed:
		return doubt{text: "may get another placement's configs, since " + why}
	case sure:
		return doubt{"may get another placement's configs, since " + why, []Risk{Moves, Restarts}}
	case differ:
		return doubt{"may be uninstalled or get another placement's configs, since " + why, []Risk{Moves, Uninstalls, Restarts}}
	}
	return doubt{"may be uninstalled, since " + why, []Risk{Uninstalls}}
}

// Concerns reports whether the edit can have any effect on the addon.
func (c Change) Concerns(now time.Time) bool {
	c = c.scheduled(now)
	return slices.ContainsFunc(c.clusters(), func(cluster string) bool {
		return c.reaches(cluster) || c.unplaced(cluster) || c.placementDoubt(cluster).text != ""
	})
}

// reaches reports whether the edit changes anything that the planner reads of the cluster.
func (c Change) reaches(cluster string) bool {
	was, before := c.Before.settled(c.Addon, cluster)
	is, after := c.After.settled(c.Addon, cluster)
	if c.Before.mca(c.Addon.Name, cluster) == nil || was.CMA == nil || is.CMA == nil {
		return true
	}
	same := slices.Equal(before.all(), after.all()) && was.Definition.RevisionID == is.Definition.RevisionID &&
		placement.SameCluster(was.ManagedCluster, is.ManagedCluster) &&
		placement.SameMetadata(was.MCA.ObjectMeta, is.MCA.ObjectMeta) && placement.SameMetadata(was.CMA.ObjectMeta, is.CMA.ObjectMeta) &&
		maps.Equal(c.Before.ConfigMaps, c.After.ConfigMaps) && !c.revalues(is)
	for ref, config := range is.Configs {
		old, existed := was.Configs[ref]
		same = same && existed && placement.SameMetadata(old.ObjectMeta, config.ObjectMeta) && equality.Semantic.DeepEqual(old.Spec, config.Spec)
	}
	return !same
}

// revalues reports whether the edit writes a ConfigMap or a Secret from which the cluster may take values.
// Which ones a definition names is not known until it has been loaded.
func (c Change) revalues(s plan.Snapshot) bool {
	reads := s.Definition.Definition != "" || len(s.Addon.ValuesFrom) > 0
	return slices.ContainsFunc(c.written, func(source *resolve.Source) bool { return reads || c.Unloaded && source.Labelled })
}
