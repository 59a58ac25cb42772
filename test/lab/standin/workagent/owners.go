package workagent

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	workv1 "open-cluster-management.io/api/work/v1"
)

const recordKind = "AppliedManifestWork"

func ownerFor(record *workv1.AppliedManifestWork) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: workv1.GroupVersion.String(), Kind: recordKind, Name: record.Name, UID: record.UID}
}

// owners returns the references that the object should have, given those that it has.
func (m *manifest) owners(existing []metav1.OwnerReference) []metav1.OwnerReference {
	switch {
	case m.orphaned:
		return without(existing, m.owner)
	case ownedBy(existing, m.owner):
		return existing
	default:
		return append(slices.Clone(existing), m.owner)
	}
}

func ownedBy(owners []metav1.OwnerReference, owner metav1.OwnerReference) bool {
	return slices.ContainsFunc(owners, func(o metav1.OwnerReference) bool { return o.UID == owner.UID })
}

func without(owners []metav1.OwnerReference, owner metav1.OwnerReference) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(owners), func(o metav1.OwnerReference) bool { return o.UID == owner.UID })
}

// patchOwners adds or removes one owner. It needs the right to patch, which the stock agent lacks for CRDs.
func patchOwners(ctx context.Context, api metadata.ResourceInterface, object metav1.Object, owners []metav1.OwnerReference) error {
	if len(owners) == len(object.GetOwnerReferences()) {
		return nil
	}
	patch, err := json.Marshal(map[string]map[string]any{"metadata": {
		"uid": object.GetUID(), "resourceVersion": object.GetResourceVersion(), "ownerReferences": owners,
	}})
	if err != nil {
		return err
	}
	_, err = api.Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})
	return err
}
