package resolve

import (
	"slices"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// ConfigType is the one type of config that Berth supports.
var ConfigType = addonv1.ConfigGroupResource{Group: addonv1.GroupName, Resource: "addondeploymentconfigs"}

// Config is an AddOnDeploymentConfig with OCM's hash of its spec.
type Config struct {
	*addonv1.AddOnDeploymentConfig
	Hash string
}

// Named leaves out the entries by which OCM says that a type has no config.
func Named(configs []addonv1.AddOnConfig) []addonv1.AddOnConfig {
	return slices.DeleteFunc(slices.Clone(configs), func(c addonv1.AddOnConfig) bool {
		return c.Name == "" || c.Name == addonv1.ReservedNoDefaultConfigName
	})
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

// Assigned returns the AddOnDeploymentConfigs among those, with their hashes.
func Assigned(mca *addonv1.ManagedClusterAddOn) []addonv1.ConfigSpecHash {
	var found []addonv1.ConfigSpecHash
	for _, ref := range mca.Status.ConfigReferences {
		if ref.ConfigGroupResource == ConfigType && ref.DesiredConfig != nil {
			found = append(found, *ref.DesiredConfig)
		}
	}
	return found
}

// InSpec reports whether the MCA names the config itself.
func InSpec(mca *addonv1.ManagedClusterAddOn, ref addonv1.ConfigReferent) bool {
	return slices.Contains(mca.Spec.Configs, addonv1.AddOnConfig{ConfigGroupResource: ConfigType, ConfigReferent: ref})
}
