package workagent

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// applier applies a work when its spec or labels change, after a failure, and every few minutes.
// A change on the managed cluster does not wake it.
type applier struct{ *agent }

func (a applier) Reconcile(ctx context.Context, work *workv1.ManifestWork) (reconcile.Result, error) {
	if work.DeletionTimestamp != nil {
		return a.finalize(ctx, work)
	}
	if err := a.editFinalizer(ctx, work, controllerutil.AddFinalizer); err != nil {
		return reconcile.Result{}, err
	}
	if meta.IsStatusConditionTrue(work.Status.Conditions, workv1.WorkComplete) {
		return reconcile.Result{}, nil
	}
	record, err := a.ensureRecord(ctx, work)
	if err != nil {
		return reconcile.Result{}, err
	}
	manifests := a.parse(work, record)
	if err := a.sync(ctx, work, record, manifests); err != nil {
		return reconcile.Result{}, err
	}
	if anyDenied(manifests) {
		return reconcile.Result{RequeueAfter: denialInterval}, nil
	}
	return reconcile.Result{RequeueAfter: wait.Jitter(reapplyInterval, 0.5)}, nil
}

func (a applier) sync(ctx context.Context, work *workv1.ManifestWork, record *workv1.AppliedManifestWork, manifests []*manifest) error {
	var failures []error
	for _, m := range inApplyOrder(manifests) {
		// A Complete manifest counts as applied, although not even its orphan rule is.
		complete := meta.IsStatusConditionTrue(previousEntry(work.Status.ResourceStatus.Manifests, m.meta).Conditions, workv1.ManifestComplete)
		if m.err == nil && !complete {
			m.err = a.authorize(ctx, work.Spec.Executor, m)
		}
		if m.err == nil && !complete {
			m.err = retry.RetryOnConflict(retry.DefaultBackoff, func() error { return a.apply(ctx, m) })
		}
		if !errors.Is(m.err, errFieldConflict) && !errors.Is(m.err, errDenied) {
			failures = append(failures, m.err)
		}
	}

	recorded := record.Status.AppliedResources
	failures = append(failures, a.prune(ctx, record, manifests))

	before := work.Status.DeepCopy()
	setApplied(work, manifests)
	// The report comes first. If it fails, as when the spec has changed, what was just applied is forgotten.
	if err := a.writeStatus(ctx, work, before); err != nil {
		return errors.Join(append(failures, err)...)
	}
	if !equality.Semantic.DeepEqual(recorded, record.Status.AppliedResources) {
		failures = append(failures, a.managed.Status().Update(ctx, record))
	}
	return errors.Join(failures...)
}

func (a applier) ensureRecord(ctx context.Context, work *workv1.ManifestWork) (*workv1.AppliedManifestWork, error) {
	record := &workv1.AppliedManifestWork{}
	err := a.managed.Get(ctx, a.recordKey(work.Name), record)
	if !apierrors.IsNotFound(err) {
		return record, err
	}
	record = &workv1.AppliedManifestWork{
		ObjectMeta: metav1.ObjectMeta{
			Name: a.recordKey(work.Name).Name, Labels: work.Labels, Finalizers: []string{workv1.AppliedManifestWorkFinalizer},
		},
		Spec: workv1.AppliedManifestWorkSpec{HubHash: a.hubHash, AgentID: ID, ManifestWorkName: work.Name},
	}
	return record, a.managed.Create(ctx, record)
}

// finalize never looks at the spec: an orphan rule that came too late to be applied protects nothing.
func (a applier) finalize(ctx context.Context, work *workv1.ManifestWork) (reconcile.Result, error) {
	record := &workv1.AppliedManifestWork{}
	err := a.managed.Get(ctx, a.recordKey(work.Name), record)
	if apierrors.IsNotFound(err) {
		a.surveyed.Delete(work.Name)
		return reconcile.Result{}, client.IgnoreNotFound(a.editFinalizer(ctx, work, controllerutil.RemoveFinalizer))
	}
	if err == nil && record.DeletionTimestamp == nil {
		before := work.Status.DeepCopy()
		meta.SetStatusCondition(&work.Status.Conditions, metav1.Condition{
			Type: workv1.WorkDeleting, Status: metav1.ConditionTrue, Reason: "WorkDeleting", ObservedGeneration: work.Generation,
		})
		if err = a.writeStatus(ctx, work, before); err == nil {
			err = a.managed.Delete(ctx, record)
		}
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: deletionInterval}, nil
}

func (a applier) editFinalizer(ctx context.Context, work *workv1.ManifestWork, edit func(client.Object, string) bool) error {
	before := work.DeepCopy()
	if !edit(work, workv1.ManifestWorkFinalizer) {
		return nil
	}
	return a.hub.Patch(ctx, work, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

// setApplied carries each object's feedback and other conditions over from the last spec, stale as they may be.
func setApplied(work *workv1.ManifestWork, manifests []*manifest) {
	overall := metav1.Condition{
		Type: workv1.WorkApplied, Status: metav1.ConditionTrue, Reason: "AppliedManifestWorkComplete", ObservedGeneration: work.Generation,
	}
	var entries []workv1.ManifestCondition
	for _, m := range manifests {
		applied := metav1.Condition{
			Type: workv1.ManifestApplied, Status: metav1.ConditionTrue, Reason: workv1.AppliedManifestComplete, ObservedGeneration: work.Generation,
		}
		if m.err != nil {
			applied.Status, applied.Reason, applied.Message = metav1.ConditionFalse, workv1.AppliedManifestFailed, "Failed to apply manifest: "+m.err.Error()
			overall.Status, overall.Reason, overall.Message = metav1.ConditionFalse, "AppliedManifestWorkFailed", "Failed to apply manifest work"
		}
		entry := previousEntry(work.Status.ResourceStatus.Manifests, m.meta)
		meta.SetStatusCondition(&entry.Conditions, applied)
		entries = append(entries, entry)
	}
	work.Status.ResourceStatus.Manifests = entries
	if len(entries) > 0 {
		meta.SetStatusCondition(&work.Status.Conditions, overall)
	}
}

func previousEntry(entries []workv1.ManifestCondition, resource workv1.ManifestResourceMeta) workv1.ManifestCondition {
	var entry workv1.ManifestCondition
	if i := slices.IndexFunc(entries, func(e workv1.ManifestCondition) bool {
		e.ResourceMeta.Ordinal = resource.Ordinal
		return e.ResourceMeta == resource
	}); i >= 0 {
		entries[i].DeepCopyInto(&entry)
	}
	entry.ResourceMeta = resource
	return entry
}
