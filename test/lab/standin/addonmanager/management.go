package addonmanager

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
)

// listConfigs mirrors the configs in a ClusterManagementAddOn's spec into its status, where their hashes get filled in.
func listConfigs(cma *management) {
	defaults := named(cma.Spec.DefaultConfigs, defaultConfigs(cma))
	cma.Status.DefaultConfigReferences = nil
	for _, c := range defaults {
		cma.Status.DefaultConfigReferences = append(cma.Status.DefaultConfigReferences,
			addonv1beta1.DefaultConfigReference{ConfigGroupResource: c.ConfigGroupResource, DesiredConfig: c.desired()})
	}
	switch {
	case !byPlacements(cma):
		cma.Status.InstallProgressions = nil
	case managed(cma):
		var progressions []addonv1beta1.InstallProgression
		for _, strategy := range cma.Spec.InstallStrategy.Placements {
			configs := override(named(cma.Spec.DefaultConfigs, nil), named(strategy.Configs, nil))
			// OCM lists those of one kind in random order. This is the order that is sure to be wrong.
			slices.Reverse(configs)
			progressions = append(progressions, progressionFor(strategy.PlacementRef, byKind(configs), cma.Status.InstallProgressions))
		}
		cma.Status.InstallProgressions = progressions
	}
}

// progressionFor starts afresh, hashes and all, when the placement has gained a config.
func progressionFor(ref addonv1beta1.PlacementRef, configs []config, existing []addonv1beta1.InstallProgression) addonv1beta1.InstallProgression {
	var old addonv1beta1.InstallProgression
	for _, candidate := range existing {
		isNew := func(c config) bool { return indexOf(placementConfigs(candidate), c.AddOnConfig) < 0 }
		if candidate.PlacementRef == ref && !slices.ContainsFunc(configs, isNew) {
			old = candidate
		}
	}
	progression := addonv1beta1.InstallProgression{PlacementRef: ref, Conditions: old.Conditions}
	for _, c := range configs {
		reference := addonv1beta1.InstallConfigReference{ConfigGroupResource: c.ConfigGroupResource, DesiredConfig: c.desired()}
		if i := indexOf(placementConfigs(old), c.AddOnConfig); i >= 0 {
			reference = old.ConfigReferences[i]
		}
		progression.ConfigReferences = append(progression.ConfigReferences, reference)
	}
	return progression
}

func reportProgress(progression *addonv1beta1.InstallProgression, done, total int) {
	condition := metav1.Condition{
		Type: addonv1beta1.ManagedClusterAddOnConditionProgressing, Status: metav1.ConditionTrue,
		Reason: addonv1beta1.ProgressingReasonProgressing, Message: fmt.Sprintf("%d of %d addons have completed", done, total),
	}
	if total > 0 && done == total {
		condition.Status, condition.Reason = metav1.ConditionFalse, addonv1beta1.ProgressingReasonCompleted
		for i := range progression.ConfigReferences {
			reference := &progression.ConfigReferences[i]
			reference.LastAppliedConfig, reference.LastKnownGoodConfig = reference.DesiredConfig.DeepCopy(), reference.DesiredConfig.DeepCopy()
		}
	}
	meta.SetStatusCondition(&progression.Conditions, condition)
}
