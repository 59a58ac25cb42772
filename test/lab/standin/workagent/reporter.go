package workagent

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// reporter polls a work's objects for Available, feedback and condition rules. It goes by the objects in the work's status,
// not its spec, so it may report Available at a generation that has not been applied yet.
type reporter struct{ *agent }

// survey says which version of a work had all its objects looked for, and when.
type survey struct {
	resourceVersion string
	at              time.Time
}

func (r reporter) Reconcile(ctx context.Context, work *workv1.ManifestWork) (reconcile.Result, error) {
	if meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied) == nil {
		return reconcile.Result{}, nil
	}
	stored, _ := r.surveyed.Load(work.Name)
	last, _ := stored.(survey)
	everything := last.resourceVersion != work.ResourceVersion || time.Since(last.at) > presenceInterval

	before := work.Status.DeepCopy()
	for i := range work.Status.ResourceStatus.Manifests {
		entry := &work.Status.ResourceStatus.Manifests[i]
		if config := configFor(work, entry.ResourceMeta); everything || asks(config) && entry.ResourceMeta.Kind != "CustomResourceDefinition" {
			r.observe(ctx, entry, config, work.Generation)
		}
	}
	meta.SetStatusCondition(&work.Status.Conditions, availability(work))
	setByRules(&work.Status.Conditions, aggregate(work.Status.ResourceStatus.Manifests), work.Generation)
	if err := r.writeStatus(ctx, work, before); err != nil {
		return reconcile.Result{}, err
	}
	if everything {
		r.surveyed.Store(work.Name, survey{work.ResourceVersion, time.Now()})
	}
	return reconcile.Result{RequeueAfter: feedbackInterval}, nil
}

// asks reports whether the config wants to know more of its object than that it exists.
func asks(config workv1.ManifestConfigOption) bool {
	return len(config.FeedbackRules)+len(config.ConditionRules) > 0
}

// observe leaves the old feedback and the rules' old conditions in place when the object cannot be read.
func (r reporter) observe(ctx context.Context, entry *workv1.ManifestCondition, config workv1.ManifestConfigOption, generation int64) {
	set := func(kind string, status metav1.ConditionStatus, reason, message string) {
		meta.SetStatusCondition(&entry.Conditions, metav1.Condition{Type: kind, Status: status, Reason: reason, Message: message})
	}
	if entry.ResourceMeta.Resource == "" {
		set(workv1.ManifestAvailable, metav1.ConditionUnknown, "IncompleteResourceMeta", "")
		return
	}
	live, err := r.read(ctx, entry.ResourceMeta, asks(config))
	if apierrors.IsNotFound(err) {
		set(workv1.ManifestAvailable, metav1.ConditionFalse, "ResourceNotAvailable", "")
		return
	}
	if err != nil {
		set(workv1.ManifestAvailable, metav1.ConditionUnknown, "FetchingResourceFailed", err.Error())
		return
	}
	set(workv1.ManifestAvailable, metav1.ConditionTrue, "ResourceAvailable", "")
	readInto(entry, config, live, generation)
}

// Read adds what the work's rules make of an object to its entry, for tests that have no cluster.
func Read(work *workv1.ManifestWork, entry *workv1.ManifestCondition, live *unstructured.Unstructured) {
	readInto(entry, configFor(work, entry.ResourceMeta), live, work.Generation)
}

func readInto(entry *workv1.ManifestCondition, config workv1.ManifestConfigOption, live *unstructured.Unstructured, generation int64) {
	synced := metav1.Condition{Type: "StatusFeedbackSynced", Status: metav1.ConditionTrue, Reason: "StatusFeedbackSynced"}
	var err error
	switch entry.StatusFeedbacks.Values, err = feedback(live, config.FeedbackRules); {
	case err != nil:
		synced.Status, synced.Reason, synced.Message = metav1.ConditionFalse, "StatusFeedbackSyncFailed", err.Error()
	case len(config.FeedbackRules) == 0:
		synced.Reason = "NoStatusFeedbackSynced"
	}
	meta.SetStatusCondition(&entry.Conditions, synced)
	setByRules(&entry.Conditions, judge(live, config.ConditionRules), generation)
}

// read returns the object only if its body is wanted; otherwise it just finds out whether it is there.
func (r reporter) read(ctx context.Context, m workv1.ManifestResourceMeta, body bool) (*unstructured.Unstructured, error) {
	if body {
		return r.objects.Resource(resourceOf(m)).Namespace(m.Namespace).Get(ctx, m.Name, metav1.GetOptions{})
	}
	_, err := r.metadata.Resource(resourceOf(m)).Namespace(m.Namespace).Get(ctx, m.Name, metav1.GetOptions{})
	return nil, err
}

// availability says whether the work's objects exist, not whether they are healthy.
func availability(work *workv1.ManifestWork) metav1.Condition {
	entries := work.Status.ResourceStatus.Manifests
	present, missing := 0, 0
	for _, entry := range entries {
		if meta.IsStatusConditionTrue(entry.Conditions, workv1.ManifestAvailable) {
			present++
		} else if meta.IsStatusConditionFalse(entry.Conditions, workv1.ManifestAvailable) {
			missing++
		}
	}
	condition := metav1.Condition{
		Type: workv1.WorkAvailable, Status: metav1.ConditionTrue, Reason: "ResourcesAvailable",
		Message: fmt.Sprintf("%d of %d objects exist", present, len(entries)), ObservedGeneration: work.Generation,
	}
	if missing > 0 {
		condition.Status, condition.Reason = metav1.ConditionFalse, "ResourcesNotAvailable"
	} else if present == 0 || present < len(entries) {
		condition.Status, condition.Reason = metav1.ConditionUnknown, "ResourcesStatusUnknown"
	}
	return condition
}
