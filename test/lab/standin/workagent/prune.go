package workagent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"
)

type recorded = workv1.AppliedManifestResourceMeta

// prune deletes what the record holds but the work no longer does, and brings the record up to date in memory.
// One manifest of an unknown or unreadable kind stops both.
func (a *agent) prune(ctx context.Context, record *workv1.AppliedManifestWork, manifests []*manifest) error {
	if record.DeletionTimestamp != nil {
		return nil
	}
	current, err := a.inventory(ctx, manifests)
	if err != nil {
		return err
	}
	dropped := slices.DeleteFunc(slices.Clone(record.Status.AppliedResources), func(old recorded) bool {
		// The version is not compared: the same object may be served under another.
		return slices.ContainsFunc(current, func(r recorded) bool { return r.ResourceIdentifier == old.ResourceIdentifier })
	})
	pending, err := a.releaseAll(ctx, dropped, ownerFor(record))
	if err != nil {
		return err
	}
	record.Status.AppliedResources = append(current, pending...)
	if len(pending) > 0 {
		return fmt.Errorf("%s %s is still being deleted", pending[0].Resource, pending[0].Name)
	}
	return nil
}

// inventory lists the manifests' objects that exist, whether or not applying them succeeded.
func (a *agent) inventory(ctx context.Context, manifests []*manifest) ([]recorded, error) {
	var found []recorded
	for _, m := range manifests {
		if m.meta.Resource == "" {
			return nil, fmt.Errorf("nothing is pruned while manifest %d has an unknown kind", m.meta.Ordinal)
		}
		uid := m.uid
		if uid == "" {
			live, err := a.metadata.Resource(resourceOf(m.meta)).Namespace(m.meta.Namespace).Get(ctx, m.meta.Name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				continue
			}
			if err != nil {
				return nil, err
			}
			uid = live.UID
		}
		found = append(found, recorded{ResourceIdentifier: identifier(m.meta), Version: m.meta.Version, UID: string(uid)})
	}
	return found, nil
}

// releaseAll returns the objects that are on their way out but not gone.
func (a *agent) releaseAll(ctx context.Context, objects []recorded, owner metav1.OwnerReference) ([]recorded, error) {
	var pending []recorded
	var failures []error
	for _, object := range objects {
		deleting, err := a.release(ctx, object, owner)
		if err != nil && !apierrors.IsNotFound(err) {
			failures = append(failures, err)
		} else if deleting && err == nil {
			pending = append(pending, object)
		}
	}
	return pending, errors.Join(failures...)
}

// release deletes an object if this work is the last to own it. Orphan rules play no part; only the owner reference does.
func (a *agent) release(ctx context.Context, object recorded, owner metav1.OwnerReference) (deleting bool, err error) {
	api := a.metadata.Resource(schema.GroupVersionResource{Group: object.Group, Version: object.Version, Resource: object.Resource}).
		Namespace(object.Namespace)
	live, err := api.Get(ctx, object.Name, metav1.GetOptions{})
	if err != nil || !ownedBy(live.OwnerReferences, owner) {
		return false, err
	}
	others := without(live.OwnerReferences, owner)
	switch {
	case slices.ContainsFunc(others, func(o metav1.OwnerReference) bool { return o.Kind == recordKind }):
		return false, patchOwners(ctx, api, live, others)
	case string(live.UID) != object.UID:
		return false, nil
	case live.DeletionTimestamp != nil:
		return true, nil
	default:
		return true, api.Delete(ctx, object.Name, metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{UID: &live.UID}, PropagationPolicy: ptr.To(metav1.DeletePropagationBackground),
		})
	}
}
