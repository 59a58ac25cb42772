package addonmanager

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	rollout "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1alpha1"
)

// config names a configuration object, with its spec hash once the addon's own manager has supplied one.
type config struct {
	addonv1beta1.AddOnConfig
	hash string
}

func configOf(kind addonv1beta1.ConfigGroupResource, desired *addonv1beta1.ConfigSpecHash) config {
	c := config{AddOnConfig: addonv1beta1.AddOnConfig{ConfigGroupResource: kind}}
	if desired != nil {
		c.ConfigReferent, c.hash = desired.ConfigReferent, desired.SpecHash
	}
	return c
}

func (c config) desired() *addonv1beta1.ConfigSpecHash {
	return &addonv1beta1.ConfigSpecHash{ConfigReferent: c.ConfigReferent, SpecHash: c.hash}
}

func indexOf(configs []config, name addonv1beta1.AddOnConfig) int {
	return slices.IndexFunc(configs, func(c config) bool { return c.AddOnConfig == name })
}

// named turns a spec's list into configs without repeats, taking each one's hash from known.
// Like OCM 1.3.0, it takes the name that is reserved for no default for a config.
func named(names []addonv1beta1.AddOnConfig, known []config) []config {
	var configs []config
	for _, name := range names {
		if name.Name == "" || indexOf(configs, name) >= 0 {
			continue
		}
		c := config{AddOnConfig: name}
		if i := indexOf(known, name); i >= 0 {
			c.hash = known[i].hash
		}
		configs = append(configs, c)
	}
	return configs
}

// override replaces all of base's configs of a kind when there is any of that kind in overrides.
func override(base, overrides []config) []config {
	configs := slices.DeleteFunc(slices.Clone(base), func(b config) bool {
		return slices.ContainsFunc(overrides, func(o config) bool { return o.ConfigGroupResource == b.ConfigGroupResource })
	})
	return byKind(append(configs, overrides...))
}

func byKind(configs []config) []config {
	slices.SortStableFunc(configs, func(a, b config) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Resource, b.Resource))
	})
	return configs
}

func addonConfigs(a *addon) (configs []config) {
	for _, reference := range a.Status.ConfigReferences {
		configs = append(configs, configOf(reference.ConfigGroupResource, reference.DesiredConfig))
	}
	return configs
}

func defaultConfigs(cma *management) (configs []config) {
	for _, reference := range cma.Status.DefaultConfigReferences {
		configs = append(configs, configOf(reference.ConfigGroupResource, reference.DesiredConfig))
	}
	return configs
}

func placementConfigs(progression addonv1beta1.InstallProgression) (configs []config) {
	for _, reference := range progression.ConfigReferences {
		configs = append(configs, configOf(reference.ConfigGroupResource, reference.DesiredConfig))
	}
	return configs
}

// references returns the addon's config references for desired, keeping what was last applied of each.
// Those that it has already stay in their order, and come before the new ones of their kind.
func references(a *addon, desired []config) (result []addonv1beta1.ConfigReference) {
	current := addonConfigs(a)
	place := func(c config) int {
		if i := indexOf(current, c.AddOnConfig); i >= 0 {
			return i
		}
		return len(current)
	}
	for _, c := range byKind(slices.SortedStableFunc(slices.Values(desired), func(a, b config) int { return place(a) - place(b) })) {
		reference := addonv1beta1.ConfigReference{ConfigGroupResource: c.ConfigGroupResource}
		if i := indexOf(current, c.AddOnConfig); i >= 0 {
			reference = a.Status.ConfigReferences[i]
		}
		reference.DesiredConfig = c.desired()
		result = append(result, reference)
	}
	return result
}

// rolloutState says how far an addon has come towards the desired configs. One without any has succeeded at once.
func rolloutState(a *addon, desired []config) rollout.ClusterRolloutStatus {
	state := rollout.ClusterRolloutStatus{ClusterName: a.Namespace, Status: rollout.ToApply}
	current := addonConfigs(a)
	if len(current) != len(desired) || slices.ContainsFunc(current, func(c config) bool { return !slices.Contains(desired, c) }) {
		return state
	}
	state.Status = rollout.Succeeded
	reason := addonv1beta1.ProgressingReasonCompleted
	for i, reference := range a.Status.ConfigReferences {
		if configOf(reference.ConfigGroupResource, reference.LastAppliedConfig) != current[i] {
			state.Status, reason = rollout.Progressing, addonv1beta1.ProgressingReasonProgressing
		}
	}
	if c := meta.FindStatusCondition(a.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionProgressing); c != nil && c.Reason == reason {
		state.LastTransitionTime = &c.LastTransitionTime
	}
	return state
}
