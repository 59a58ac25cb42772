package workagent

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// collector deletes the objects of a deleted AppliedManifestWork, and evicts one whose work is not on this hub.
type collector struct{ *agent }

func (c collector) Reconcile(ctx context.Context, record *workv1.AppliedManifestWork) (reconcile.Result, error) {
	switch {
	case record.Spec.AgentID != ID:
		return reconcile.Result{}, nil
	case record.DeletionTimestamp != nil:
		return c.finalize(ctx, record)
	default:
		return c.evict(ctx, record)
	}
}

// finalize forgets an object that it fails to delete, as the real agent does.
// The garbage collector, which has every right, removes that one once the record is gone.
func (c collector) finalize(ctx context.Context, record *workv1.AppliedManifestWork) (reconcile.Result, error) {
	pending, err := c.releaseAll(ctx, record.Status.AppliedResources, ownerFor(record))
	switch {
	case len(pending) != len(record.Status.AppliedResources):
		record.Status.AppliedResources = pending
		return reconcile.Result{}, errors.Join(err, c.managed.Status().Update(ctx, record))
	case len(pending) > 0:
		return reconcile.Result{RequeueAfter: deletionInterval}, nil
	case controllerutil.RemoveFinalizer(record, workv1.AppliedManifestWorkFinalizer):
		return reconcile.Result{}, c.managed.Update(ctx, record)
	default:
		return reconcile.Result{}, nil
	}
}

func (c collector) evict(ctx context.Context, record *workv1.AppliedManifestWork) (reconcile.Result, error) {
	err := c.hub.Get(ctx, client.ObjectKey{Namespace: c.ClusterName, Name: record.Spec.ManifestWorkName}, &workv1.ManifestWork{})
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	hasWork, since := err == nil && record.Spec.HubHash == c.hubHash, record.Status.EvictionStartTime
	switch {
	case hasWork && since == nil:
		return reconcile.Result{}, nil
	case hasWork:
		record.Status.EvictionStartTime = nil
	case since == nil:
		record.Status.EvictionStartTime = ptr.To(metav1.Now())
	default:
		if left := c.EvictAfter - time.Since(since.Time); left > 0 {
			return reconcile.Result{RequeueAfter: left}, nil
		}
		return reconcile.Result{}, c.managed.Delete(ctx, record)
	}
	return reconcile.Result{}, c.managed.Status().Update(ctx, record)
}
