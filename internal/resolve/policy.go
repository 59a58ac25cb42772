package resolve

import (
	"fmt"
	"slices"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/pkg/addon"
)

// CleanupAnnotation overrides the addon's cleanup policy: on the config, and above that on the MCA.
const CleanupAnnotation = "berth.dev/namespace-cleanup"

func withPolicy(in Input, r Resolved) (_ Resolved, err error) {
	config := r.Config
	for _, next := range slices.Backward(r.chain) {
		if _, set := next.Annotations[CleanupAnnotation]; set {
			config = next
		}
	}
	r.Policy, r.Origins.Policy, err = in.policy(config)
	return r, err
}

// policy returns Never with its error, since a misspelt policy was most likely meant to keep.
func (in Input) policy(config *addonv1.AddOnDeploymentConfig) (addon.CleanupPolicy, origin.Origin, error) {
	policy, from := in.Addon.Cleanup.Policy, origin.Origin{Kind: origin.Definition}
	if config != nil {
		if value, set := config.Annotations[CleanupAnnotation]; set {
			policy, from = addon.CleanupPolicy(value), origin.Of(origin.Config, config)
		}
	}
	if value, set := in.MCA.Annotations[CleanupAnnotation]; set {
		policy, from = addon.CleanupPolicy(value), origin.Of(origin.Addon, in.MCA)
	}
	if policy != addon.IfCreatedAndUnused && policy != addon.Never {
		return addon.Never, from, fmt.Errorf("%s has the annotation %s=%q; set it to %s or %s", from, CleanupAnnotation, policy, addon.IfCreatedAndUnused, addon.Never)
	}
	return policy, from, nil
}

// Veto returns Never if an annotation or the definition asks for it, or else "". It stands in for the policy while the
// configuration is unsettled or the addon is going: a wish to keep a namespace waits for nothing.
func Veto(in Input) addon.CleanupPolicy {
	if in.MCA == nil {
		return ""
	}
	configs := []*addonv1.AddOnDeploymentConfig{nil}
	for _, config := range in.Configs {
		configs = append(configs, config.AddOnDeploymentConfig)
	}
	for _, config := range configs {
		if policy, from, _ := in.policy(config); from.Kind != origin.Definition && policy == addon.Never {
			return addon.Never
		}
	}
	if in.Addon.Cleanup.Policy == addon.Never && !in.mayOverride() {
		return addon.Never
	}
	return ""
}

// mayOverride reports whether the MCA or one of its configs has a policy, or a config that is not at hand may have.
func (in Input) mayOverride() bool {
	in.MCA = in.Definition.Apply(in.MCA)
	if _, set := in.MCA.Annotations[CleanupAnnotation]; set || in.CMA == nil || in.checkAssigned() != nil {
		return true
	}
	return slices.ContainsFunc(Assigned(in.MCA, in.CMA), func(ref addonv1.ConfigSpecHash) bool {
		config, found := in.Configs[ref.ConfigReferent]
		chain, problem := in.chainOf(config.AddOnDeploymentConfig)
		return !found || problem != nil || slices.ContainsFunc(chain, func(c *addonv1.AddOnDeploymentConfig) bool { return c.Annotations[CleanupAnnotation] != "" })
	})
}
