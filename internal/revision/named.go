package revision

import (
	"slices"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

// Enrolled reports whether the CMA's spec names an AddonDefinition. The CMA may be nil.
func Enrolled(cma *addonv1.ClusterManagementAddOn) bool {
	return cma != nil && (namesDefinition(cma.Spec.DefaultConfigs) ||
		slices.ContainsFunc(cma.Spec.InstallStrategy.Placements, func(p addonv1.PlacementStrategy) bool { return namesDefinition(p.Configs) }))
}

// namedFor reports whether the CMA's spec names a definition for the clusters of a placement.
func namedFor(cma *addonv1.ClusterManagementAddOn, placement addonv1.PlacementRef) bool {
	return cma != nil && (namesDefinition(cma.Spec.DefaultConfigs) || slices.ContainsFunc(cma.Spec.InstallStrategy.Placements,
		func(p addonv1.PlacementStrategy) bool {
			return p.PlacementRef == placement && namesDefinition(p.Configs)
		}))
}

// Asked reports whether the MCA names an AddonDefinition, or has been served from one. The MCA may be nil.
//
// Without that or Enrolled, a definition has no effect. Otherwise its author could take over any addon by using its name.
func Asked(mca *addonv1.ManagedClusterAddOn) bool {
	return mca != nil && (namesDefinition(mca.Spec.Configs) || namesDefinition(resolve.LastAssigned(mca)) ||
		slices.Contains(mca.Status.SupportedConfigs, v1alpha1.ConfigType))
}

func namesDefinition(configs []addonv1.AddOnConfig) bool {
	return slices.ContainsFunc(resolve.Named(configs), func(c addonv1.AddOnConfig) bool { return c.ConfigGroupResource == v1alpha1.ConfigType })
}

// Offered returns the revisions that the CMA hands out. The CMA may be nil.
func Offered(cma *addonv1.ClusterManagementAddOn) (ids []ID) {
	for _, ref := range progressionsOf(cma) {
		ids = append(ids, idOf(ref.DesiredConfig))
	}
	return ids
}
