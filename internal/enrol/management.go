package enrol

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

var configType = resolve.ConfigType

// Rollout is what a request says of the strategy. The zero value says nothing.
type Rollout struct {
	// Canary is a decision group of the Placement, which must succeed first.
	Canary string
	// MaxConcurrency is a number or a percentage of the other clusters.
	MaxConcurrency string
}

func specOf(management *unstructured.Unstructured) (addonv1.ClusterManagementAddOnSpec, error) {
	var cma addonv1.ClusterManagementAddOn
	if management == nil {
		return cma.Spec, nil
	}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(management.Object, &cma)
	return cma.Spec, err
}

// management never takes a placement away, since OCM would uninstall from its clusters.
func (r Request) management(existing, config *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if len(r.Placements) == 0 && r.Rollout == (Rollout{}) {
		return existing, nil
	}
	was, err := specOf(existing)
	if err != nil {
		return nil, fmt.Errorf("read %s %s: %w", ManagementKind, r.Name, err)
	}
	if existing != nil && was.InstallStrategy.Type != addonv1.AddonInstallStrategyPlacements {
		return nil, fmt.Errorf("%s %s no longer installs by placements, so nothing is changed; OCM would uninstall from every cluster that they do not select", ManagementKind, r.Name)
	}
	management := cmp.Or(existing, newObject(addonv1.GroupVersion.String(), ManagementKind, "", r.Name)).DeepCopy()
	spec := child(management.Object, "spec")
	if existing == nil {
		spec["defaultConfigs"] = []any{
			map[string]any{"group": v1alpha1.ConfigType.Group, "resource": v1alpha1.ConfigType.Resource, "name": r.Name},
			map[string]any{"group": configType.Group, "resource": configType.Resource, "namespace": config.GetNamespace(), "name": r.Name},
		}
	}
	strategy := child(spec, "installStrategy")
	placements, _ := strategy["placements"].([]any)
	strategy["type"], strategy["placements"] = addonv1.AddonInstallStrategyPlacements, r.placed(placements)
	return management, nil
}

func (r Request) placed(placements []any) []any {
	refOf := func(placement any) (ref addonv1.PlacementRef) {
		fields, _ := placement.(map[string]any)
		ref.Namespace, _ = fields["namespace"].(string)
		ref.Name, _ = fields["name"].(string)
		return ref
	}
	for _, ref := range r.Placements {
		if !slices.ContainsFunc(placements, func(placement any) bool { return refOf(placement) == ref }) {
			placements = append(placements, map[string]any{"namespace": ref.Namespace, "name": ref.Name})
		}
	}
	for _, placement := range placements {
		if fields, is := placement.(map[string]any); is && r.governs(refOf(placement)) {
			r.Rollout.edit(child(fields, "rolloutStrategy"))
		}
	}
	return placements
}

func (r Request) governs(ref addonv1.PlacementRef) bool {
	return r.Rollout != Rollout{} && (len(r.Placements) == 0 || slices.Contains(r.Placements, ref))
}

// edit keeps a rollout that goes group by group so, unless a concurrency is asked for, which that has not.
func (r Rollout) edit(strategy map[string]any) {
	key := "progressivePerGroup"
	if strategy["type"] != string(clusterv1alpha1.ProgressivePerGroup) || r.MaxConcurrency != "" {
		if earlier, had := strategy[key]; had && strategy["type"] == string(clusterv1alpha1.ProgressivePerGroup) {
			// Its canary and its limits have the same keys.
			strategy["progressive"] = earlier
			delete(strategy, key)
		}
		key, strategy["type"] = "progressive", string(clusterv1alpha1.Progressive)
	}
	settings := child(strategy, key)
	if r.Canary != "" {
		settings["mandatoryDecisionGroups"] = []any{map[string]any{"groupName": r.Canary}}
	}
	if limit := intstr.Parse(r.MaxConcurrency); limit.Type == intstr.Int {
		settings["maxConcurrency"] = int64(limit.IntVal)
	} else if r.MaxConcurrency != "" {
		settings["maxConcurrency"] = r.MaxConcurrency
	}
}

// Concerned lists the Placements that the request adds or gives a strategy.
func (r Request) Concerned(management *unstructured.Unstructured) (refs []addonv1.PlacementRef) {
	spec, _ := specOf(management) // Apply has read it.
	for _, placement := range spec.InstallStrategy.Placements {
		if r.governs(placement.PlacementRef) || slices.Contains(r.Placements, placement.PlacementRef) {
			refs = append(refs, placement.PlacementRef)
		}
	}
	return refs
}

// CheckCanary fails where OCM would pass over the canary without a word, and give every cluster a change at once.
func (r Rollout) CheckCanary(p *clusterv1beta1.Placement) error {
	switch {
	case r.Canary == "":
	case !slices.ContainsFunc(p.Spec.DecisionStrategy.GroupStrategy.DecisionGroups, func(g clusterv1beta1.DecisionGroup) bool { return g.GroupName == r.Canary }):
		return fmt.Errorf("the Placement %s/%s has no decision group %q, so nothing is changed; add it to spec.decisionStrategy.groupStrategy.decisionGroups", p.Namespace, p.Name, r.Canary)
	case p.Status.NumberOfSelectedClusters > 0 && !slices.ContainsFunc(p.Status.DecisionGroups, func(g clusterv1beta1.DecisionGroupStatus) bool {
		return g.DecisionGroupName == r.Canary && g.ClustersCount > 0
	}):
		return fmt.Errorf("the decision group %q of Placement %s/%s has no cluster, so nothing is changed; label a cluster to match it", r.Canary, p.Namespace, p.Name)
	}
	return nil
}
