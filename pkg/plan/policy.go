package plan

import (
	"fmt"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

// CleanupAnnotation overrides the addon's cleanup policy: on the config, and above that on the MCA.
const CleanupAnnotation = "berth.dev/namespace-cleanup"

// Policy is a cleanup policy and where it was set.
type Policy struct {
	Value  addon.CleanupPolicy
	Source string
}

// policy returns Never with its error, since a misspelt policy was most likely meant to keep.
func (s Snapshot) policy(config *addonv1.AddOnDeploymentConfig) (Policy, error) {
	policy := Policy{Value: s.Addon.Cleanup.Policy, Source: "the addon's definition"}
	if config != nil {
		if value, set := config.Annotations[CleanupAnnotation]; set {
			policy = Policy{addon.CleanupPolicy(value), describe(addonv1.ConfigReferent{Namespace: config.Namespace, Name: config.Name})}
		}
	}
	if value, set := s.MCA.Annotations[CleanupAnnotation]; set {
		policy = Policy{addon.CleanupPolicy(value), "ManagedClusterAddOn " + s.Cluster + "/" + s.MCA.Name}
	}
	if policy.Value != addon.IfCreatedAndUnused && policy.Value != addon.Never {
		return Policy{addon.Never, policy.Source}, fmt.Errorf("%s has the annotation %s=%q; set it to %s or %s",
			policy.Source, CleanupAnnotation, policy.Value, addon.IfCreatedAndUnused, addon.Never)
	}
	return policy, nil
}

// veto returns Never if anything asks for it, or else "". It stands in for the policy while the
// configuration is unsettled or the addon is going: a wish to keep a namespace waits for nothing.
func (s Snapshot) veto() addon.CleanupPolicy {
	if s.MCA == nil {
		return ""
	}
	configs := []*addonv1.AddOnDeploymentConfig{nil}
	for _, config := range s.Configs {
		configs = append(configs, config.AddOnDeploymentConfig)
	}
	for _, config := range configs {
		_, onMCA := s.MCA.Annotations[CleanupAnnotation]
		annotated := onMCA || config != nil && config.Annotations[CleanupAnnotation] != ""
		if policy, _ := s.policy(config); annotated && policy.Value == addon.Never {
			return addon.Never
		}
	}
	return ""
}
