package addonmanager

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// writeStatus writes conditions and config references. It fails if anyone has written the addon since it was read.
func (m *addonManager) writeStatus(ctx context.Context, read *addon, status *addonv1beta1.ManagedClusterAddOnStatus) error {
	if equality.Semantic.DeepEqual(&read.Status, status) {
		return nil
	}
	var cached addon
	if err := m.client.Get(ctx, client.ObjectKeyFromObject(read), &cached); err != nil {
		return client.IgnoreNotFound(err)
	}
	// The hub would refuse this patch too, but only after doing most of the work. Thousands of those stall a large fleet.
	if cached.ResourceVersion != read.ResourceVersion {
		return fmt.Errorf("the addon of %s was written since the snapshot", read.Namespace)
	}
	return client.IgnoreNotFound(m.client.Status().Patch(ctx, asStored(read, status), lockedPatch(asStored(read, &read.Status))))
}

func (m *addonManager) writeOwners(ctx context.Context, read *addon, owners []metav1.OwnerReference) error {
	next := asStored(read, &read.Status)
	next.OwnerReferences = owners
	return client.IgnoreNotFound(m.client.Patch(ctx, next, lockedPatch(asStored(read, &read.Status))))
}

// asStored copies the fields that this manager writes into the stored API version.
// A patch in any other costs several calls to the conversion webhook.
func asStored(a *addon, status *addonv1beta1.ManagedClusterAddOnStatus) *addonv1alpha1.ManagedClusterAddOn {
	stored := &addonv1alpha1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: a.Namespace, Name: a.Name, ResourceVersion: a.ResourceVersion}}
	status = status.DeepCopy()
	stored.Status.Conditions = status.Conditions
	for _, reference := range status.ConfigReferences {
		stored.Status.ConfigReferences = append(stored.Status.ConfigReferences, addonv1alpha1.ConfigReference{
			ConfigGroupResource:    addonv1alpha1.ConfigGroupResource(reference.ConfigGroupResource),
			ConfigReferent:         addonv1alpha1.ConfigReferent(configOf(reference.ConfigGroupResource, reference.DesiredConfig).ConfigReferent),
			LastObservedGeneration: reference.LastObservedGeneration,
			DesiredConfig:          storedHash(reference.DesiredConfig),
			LastAppliedConfig:      storedHash(reference.LastAppliedConfig),
		})
	}
	return stored
}

func storedHash(hash *addonv1beta1.ConfigSpecHash) *addonv1alpha1.ConfigSpecHash {
	if hash == nil {
		return nil
	}
	return &addonv1alpha1.ConfigSpecHash{ConfigReferent: addonv1alpha1.ConfigReferent(hash.ConfigReferent), SpecHash: hash.SpecHash}
}

func lockedPatch(read client.Object) client.Patch {
	return client.MergeFromWithOptions(read, client.MergeFromWithOptimisticLock{})
}
