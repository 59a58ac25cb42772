package resolve

import (
	"slices"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// ConfigType is that of an AddOnDeploymentConfig, which every addon takes.
var ConfigType = addonv1.ConfigGroupResource{Group: addonv1.GroupName, Resource: "addondeploymentconfigs"}

// Config is an AddOnDeploymentConfig with OCM's hash of its spec.
type Config struct {
	*addonv1.AddOnDeploymentConfig
	Hash string
}

// Named leaves out the entries by which OCM says that a type has no config.
func Named(configs []addonv1.AddOnConfig) []addonv1.AddOnConfig {
	return slices.DeleteFunc(slices.Clone(configs), func(c addonv1.AddOnConfig) bool { return placeholder(c.ConfigReferent) })
}

func placeholder(ref addonv1.ConfigReferent) bool {
	return ref.Name == "" || ref.Name == addonv1.ReservedNoDefaultConfigName
}

// LastAssigned returns the configs of every type that OCM has given the MCA.
func LastAssigned(mca *addonv1.ManagedClusterAddOn) []addonv1.AddOnConfig {
	var configs []addonv1.AddOnConfig
	for _, ref := range mca.Status.ConfigReferences {
		if ref.DesiredConfig != nil {
			configs = append(configs, addonv1.AddOnConfig{ConfigGroupResource: ref.ConfigGroupResource, ConfigReferent: ref.DesiredConfig.ConfigReferent})
		}
	}
	return Named(configs)
}

// Assigned returns the AddOnDeploymentConfigs among those, with their hashes, in the order of the spec that
// names them all. OCM keeps the status in the order in which it met them. The CMA may be nil.
func Assigned(mca *addonv1.ManagedClusterAddOn, cma *addonv1.ClusterManagementAddOn) []addonv1.ConfigSpecHash {
	var found []addonv1.ConfigSpecHash
	for _, ref := range mca.Status.ConfigReferences {
		if ref.ConfigGroupResource == ConfigType && ref.DesiredConfig != nil && !placeholder(ref.DesiredConfig.ConfigReferent) {
			found = append(found, *ref.DesiredConfig)
		}
	}
	specs := [][]addonv1.AddOnConfig{mca.Spec.Configs}
	if cma != nil {
		// The last placement that selects a cluster counts.
		for _, placement := range slices.Backward(cma.Spec.InstallStrategy.Placements) {
			specs = append(specs, placement.Configs)
		}
	}
	for _, spec := range specs {
		position := func(c addonv1.ConfigSpecHash) int {
			return slices.Index(spec, addonv1.AddOnConfig{ConfigGroupResource: ConfigType, ConfigReferent: c.ConfigReferent})
		}
		if !slices.ContainsFunc(found, func(c addonv1.ConfigSpecHash) bool { return position(c) < 0 }) {
			slices.SortStableFunc(found, func(a, b addonv1.ConfigSpecHash) int { return position(a) - position(b) })
			break
		}
	}
	return found
}

// InSpec reports whether the MCA names the config itself.
func InSpec(mca *addonv1.ManagedClusterAddOn, ref addonv1.ConfigReferent) bool {
	return slices.Contains(mca.Spec.Configs, addonv1.AddOnConfig{ConfigGroupResource: ConfigType, ConfigReferent: ref})
}
