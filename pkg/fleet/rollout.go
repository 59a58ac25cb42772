package fleet

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/plan"
)

// Progress is how far a rollout has got, on a cluster or as a whole.
type Progress string

// The steps of a rollout. RolloutStopped is a change that has failed, and that the clusters after it wait for.
const (
	RolloutDone     Progress = "done"
	RolloutUnderWay Progress = "under way"
	RolloutWaiting  Progress = "waiting"
	RolloutStopped  Progress = "stopped"
)

// Rollout counts the clusters that get their configuration from one placement.
type Rollout struct {
	Addon string `json:"addon"`
	// Placement is NAMESPACE/NAME.
	Placement string   `json:"placement"`
	State     Progress `json:"state"`
	Done      int      `json:"done"`
	UnderWay  int      `json:"underWay"`
	Waiting   int      `json:"waiting"`
	Stopped   int      `json:"stopped"`
}

// Rollouts has one for each placement of the rows' addons, over the rows' clusters. It leaves out a cluster whose placement is not known.
func (h Hub) Rollouts(rows []Row) []Rollout {
	counts := map[string]map[addonv1.PlacementRef]map[Progress]int{}
	for _, row := range rows {
		cma, mca := h.CMAs[row.Addon], h.mca(row.Addon, row.Cluster)
		ref, placed := h.placementOf(cma, row.Cluster)
		if !placed || row.State == plan.Removing {
			continue
		}
		if counts[row.Addon] == nil {
			counts[row.Addon] = map[addonv1.PlacementRef]map[Progress]int{}
		}
		if counts[row.Addon][ref] == nil {
			counts[row.Addon][ref] = map[Progress]int{}
		}
		counts[row.Addon][ref][progressOf(mca, desiredBy(cma, ref), row.State)]++
	}
	var rollouts []Rollout
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		for _, strategy := range placementsOf(h.CMAs[name]) {
			if n := counts[name][strategy.PlacementRef]; n != nil {
				rollouts = append(rollouts, rolloutOf(name, strategy.PlacementRef, n))
			}
		}
	}
	return rollouts
}

func rolloutOf(addonName string, ref addonv1.PlacementRef, n map[Progress]int) Rollout {
	gravest := []Progress{RolloutStopped, RolloutUnderWay, RolloutWaiting, RolloutDone}
	return Rollout{
		Addon: addonName, Placement: ref.Namespace + "/" + ref.Name, State: gravest[slices.IndexFunc(gravest, func(p Progress) bool { return n[p] > 0 })],
		Done: n[RolloutDone], UnderWay: n[RolloutUnderWay], Waiting: n[RolloutWaiting], Stopped: n[RolloutStopped],
	}
}

// placementOf returns the last placement that selects the cluster. An only one needs no decisions: OCM uninstalls everywhere else.
func (h Hub) placementOf(cma *addonv1.ClusterManagementAddOn, cluster string) (addonv1.PlacementRef, bool) {
	strategies := placementsOf(cma)
	for _, strategy := range slices.Backward(strategies) {
		if clusters, known := h.Placed[strategy.PlacementRef]; slices.Contains(clusters, cluster) || !known && len(strategies) == 1 {
			return strategy.PlacementRef, true
		}
	}
	return addonv1.PlacementRef{}, false
}

// desiredBy returns the configs that OCM is rolling out to a placement, among which are the defaults that it does not replace.
func desiredBy(cma *addonv1.ClusterManagementAddOn, ref addonv1.PlacementRef) []addonv1.InstallConfigReference {
	for _, progression := range cma.Status.InstallProgressions {
		if progression.PlacementRef == ref {
			return progression.ConfigReferences
		}
	}
	return nil
}

func progressOf(mca *addonv1.ManagedClusterAddOn, desired []addonv1.InstallConfigReference, state plan.State) Progress {
	given := mca.Status.ConfigReferences
	for _, want := range desired {
		own := slices.ContainsFunc(mca.Spec.Configs, func(c addonv1.AddOnConfig) bool { return c.ConfigGroupResource == want.ConfigGroupResource })
		has := slices.ContainsFunc(given, func(c addonv1.ConfigReference) bool {
			return c.ConfigGroupResource == want.ConfigGroupResource && equality.Semantic.DeepEqual(c.DesiredConfig, want.DesiredConfig)
		})
		if !own && !has && want.DesiredConfig != nil && want.DesiredConfig.Name != addonv1.ReservedNoDefaultConfigName {
			return RolloutWaiting
		}
	}
	pending := slices.ContainsFunc(given, func(c addonv1.ConfigReference) bool {
		return !equality.Semantic.DeepEqual(c.DesiredConfig, c.LastAppliedConfig)
	})
	switch {
	case !pending && (len(given) > 0 || state == plan.Available):
		// As for OCM, ill health afterwards does not undo it.
		return RolloutDone
	case state == plan.Degraded:
		return RolloutStopped
	}
	return RolloutUnderWay
}
