package addonmanager

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// tracker makes the ClusterManagementAddOn an addon's owner, and keeps its Progressing condition and last applied configs.
type tracker struct{ *addonManager }

func (t tracker) Reconcile(ctx context.Context, a *addon) (reconcile.Result, error) {
	var cma management
	if err := t.client.Get(ctx, client.ObjectKey{Name: a.Name}, &cma); err != nil || !managed(&cma) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if !slices.ContainsFunc(a.OwnerReferences, func(o metav1.OwnerReference) bool { return o.UID == cma.UID }) {
		return reconcile.Result{}, t.adopt(ctx, a, &cma)
	}

	var works workv1.ManifestWorkList
	if err := t.client.List(ctx, &works, client.InNamespace(a.Namespace), client.MatchingLabels{addonv1beta1.AddonLabelKey: a.Name}); err != nil {
		return reconcile.Result{}, err
	}
	status := a.Status.DeepCopy()
	condition := metav1.Condition{Type: addonv1beta1.ManagedClusterAddOnConditionProgressing, Status: metav1.ConditionFalse}
	switch condition.Reason, condition.Message = progress(a, works.Items); condition.Reason {
	case addonv1beta1.ProgressingReasonProgressing:
		condition.Status = metav1.ConditionTrue
	case addonv1beta1.ProgressingReasonCompleted:
		for i, reference := range status.ConfigReferences {
			status.ConfigReferences[i].LastAppliedConfig = reference.DesiredConfig
		}
	}
	meta.SetStatusCondition(&status.Conditions, condition)
	return reconcile.Result{}, t.writeStatus(ctx, a, status)
}

func (t tracker) adopt(ctx context.Context, a *addon, cma *management) error {
	if exists, err := t.exists(ctx, cma); !exists {
		return err
	}
	owner := ownerFor(cma)
	others := slices.DeleteFunc(a.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Kind == owner.Kind && o.Name == owner.Name })
	return t.writeOwners(ctx, a, append(others, owner))
}

func progress(a *addon, works []workv1.ManifestWork) (reason, message string) {
	for _, c := range a.Spec.Configs {
		if !slices.Contains(a.Status.SupportedConfigs, c.ConfigGroupResource) {
			return addonv1beta1.ProgressingReasonConfigurationUnsupported, c.Resource + " are not among the supported configs"
		}
	}
	switch {
	case meta.FindStatusCondition(a.Status.Conditions, addonv1beta1.ManagedClusterAddOnManifestApplied) == nil:
		return "WaitingForManifestApplied", "The addon has no ManifestApplied condition yet"
	case len(works) == 0:
		return addonv1beta1.ProgressingReasonProgressing, "The addon has no works"
	case slices.ContainsFunc(works, func(w workv1.ManifestWork) bool { return !holdsConfigs(&w, addonConfigs(a)) }):
		return addonv1beta1.ProgressingReasonProgressing, "A work has other config hashes than the addon"
	case slices.ContainsFunc(works, func(w workv1.ManifestWork) bool {
		return !current(&w, workv1.WorkApplied) || !current(&w, workv1.WorkAvailable)
	}):
		return addonv1beta1.ProgressingReasonProgressing, "A work is not applied and available"
	default:
		return addonv1beta1.ProgressingReasonCompleted, "Every work is applied and available"
	}
}

func holdsConfigs(work *workv1.ManifestWork, configs []config) bool {
	annotation, stamped := work.Annotations[workv1.ManifestConfigSpecHashAnnotationKey]
	if !stamped {
		return len(configs) == 0
	}
	wanted := map[string]string{}
	for _, c := range configs {
		if c.hash == "" {
			return false
		}
		wanted[schema.GroupResource{Group: c.Group, Resource: c.Resource}.String()+"/"+c.Namespace+"/"+c.Name] = c.hash
	}
	var held map[string]string
	return json.Unmarshal([]byte(annotation), &held) == nil && maps.Equal(held, wanted)
}

func current(work *workv1.ManifestWork, kind string) bool {
	condition := meta.FindStatusCondition(work.Status.Conditions, kind)
	return condition != nil && condition.Status == metav1.ConditionTrue && condition.ObservedGeneration == work.Generation
}
