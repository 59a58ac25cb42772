package fleet

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/plan"
)

// layer is a place that can name a cluster's config. Each replaces those of a type before it whole.
type layer int

const (
	defaultLayer layer = iota
	placementLayer
	ownLayer
	layers
)

// assignment is the configuration that OCM gives a cluster once every rollout has finished.
type assignment struct {
	// layer is the one whose AddOnDeploymentConfigs count.
	layer layer
	// doubts name the placements that may or may not select the cluster.
	doubts []string

	byLayer [layers][]addonv1.AddOnConfig
}

// all returns the configs of every type, each from the highest layer that names that type.
func (a assignment) all() (configs []addonv1.AddOnConfig) {
	for _, named := range a.byLayer {
		configs = append(slices.DeleteFunc(configs, func(c addonv1.AddOnConfig) bool { return len(ofType(named, c.ConfigGroupResource)) > 0 }), named...)
	}
	return configs
}

// configs returns the AddOnDeploymentConfigs.
func (a assignment) configs() []addonv1.AddOnConfig {
	return ofType(a.byLayer[a.layer], plan.ConfigType)
}

func ofType(configs []addonv1.AddOnConfig, kind addonv1.ConfigGroupResource) []addonv1.AddOnConfig {
	return slices.DeleteFunc(slices.Clone(configs), func(c addonv1.AddOnConfig) bool { return c.ConfigGroupResource != kind })
}

// settled returns the snapshot as it will be when OCM has assigned the configuration. A cluster
// without the addon gets a new, empty MCA.
func (h Hub) settled(a *addon.Addon, cluster string) (plan.Snapshot, assignment) {
	mca := newMCA(a.Name, cluster)
	if stored := h.mca(a.Name, cluster); stored != nil && stored.DeletionTimestamp == nil {
		mca = stored.DeepCopy()
	}
	assigned := h.assign(h.CMAs[a.Name], mca)
	assignedNow, _ := revision.Progress(mca)
	mca.Status.ConfigReferences = nil
	for _, config := range assigned.all() {
		mca.Status.ConfigReferences = append(mca.Status.ConfigReferences, addonv1.ConfigReference{
			ConfigGroupResource: config.ConfigGroupResource,
			DesiredConfig:       &addonv1.ConfigSpecHash{ConfigReferent: config.ConfigReferent, SpecHash: h.hashOf(config, assignedNow)},
		})
	}
	meta.RemoveStatusCondition(&mca.Status.Conditions, addonv1.ManagedClusterAddOnConditionConfigured)
	mca.Status.Conditions = append(mca.Status.Conditions, metav1.Condition{Type: addonv1.ManagedClusterAddOnConditionConfigured, Status: metav1.ConditionTrue})
	s := h.snapshot(a, cluster, mca)
	var waits []string
	s.Dependencies, waits = afterWaiting(s)
	assigned.doubts = append(assigned.doubts, waits...)
	return s, assigned
}

// hashOf leaves a cluster the revision that it has of a definition that has been deleted.
func (h Hub) hashOf(config addonv1.AddOnConfig, assigned revision.ID) string {
	if config.ConfigGroupResource != v1alpha1.ConfigType {
		return h.Configs[config.ConfigReferent].Hash
	}
	if current, exists := h.Definitions[config.Name]; exists || assigned.Definition != config.Name {
		return current.Hash
	}
	return assigned.Hash
}

func newMCA(addonName, cluster string) *addonv1.ManagedClusterAddOn {
	return &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: addonName}}
}

func (h Hub) assign(cma *addonv1.ClusterManagementAddOn, mca *addonv1.ManagedClusterAddOn) assignment {
	var a assignment
	if cma != nil {
		a.byLayer[defaultLayer] = plan.DefaultConfigs(cma)
		h.place(&a, cma, mca)
	}
	if a.byLayer[ownLayer] = resolve.Named(mca.Spec.Configs); len(ofType(a.byLayer[ownLayer], plan.ConfigType)) > 0 {
		a.layer, a.doubts = ownLayer, nil
	} else if len(ofType(a.byLayer[placementLayer], plan.ConfigType)) > 0 {
		a.layer = placementLayer
	}
	return a
}

// place finds the last placement that selects the cluster. Where a placement's decisions are not
// known, the configs that OCM last gave the MCA may still show that it does.
func (h Hub) place(a *assignment, cma *addonv1.ClusterManagementAddOn, mca *addonv1.ManagedClusterAddOn) {
	var given []addonv1.AddOnConfig
	if len(mca.Spec.Configs) == 0 {
		given = resolve.LastAssigned(mca)
	}
	for _, placement := range slices.Backward(placementsOf(cma)) {
		clusters, known := h.Placed[placement.PlacementRef]
		switch {
		case slices.Contains(clusters, mca.Namespace), !known && len(given) > 0 && sets.New(given...).Equal(sets.New(placement.Configs...)):
			a.byLayer[placementLayer] = placement.Configs
			return
		case !known && len(placement.Configs) > 0:
			a.doubts = append(a.doubts, fmt.Sprintf(
				"Placement %s/%s has configs, but no PlacementDecision shows which clusters it selects, so they are not applied.", placement.Namespace, placement.Name))
		}
	}
}

func placementsOf(cma *addonv1.ClusterManagementAddOn) []addonv1.PlacementStrategy {
	if cma == nil || cma.Spec.InstallStrategy.Type != addonv1.AddonInstallStrategyPlacements {
		return nil
	}
	return cma.Spec.InstallStrategy.Placements
}

// namedBy lists every config that the CMA names, by default or for a placement.
func namedBy(cma *addonv1.ClusterManagementAddOn) []addonv1.AddOnConfig {
	if cma == nil {
		return nil
	}
	configs := plan.DefaultConfigs(cma)
	for _, placement := range placementsOf(cma) {
		configs = append(configs, placement.Configs...)
	}
	return configs
}

// configAt is how a spec names an AddOnDeploymentConfig.
func configAt(ref addonv1.ConfigReferent) addonv1.AddOnConfig {
	return addonv1.AddOnConfig{ConfigGroupResource: plan.ConfigType, ConfigReferent: ref}
}
