package main

import (
	"context"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/work"
)

// answer reports, as a work agent would, that each of the cluster's works is applied and healthy at
// its generation. Every namespace is one that existed before.
func (f *fleet) answer(ctx context.Context, cluster string) error {
	var list workv1.ManifestWorkList
	if err := f.Hub.Client.List(ctx, &list, client.InNamespace(cluster)); err != nil {
		return err
	}
	for i := range list.Items {
		w := &list.Items[i]
		seen := work.Observe(w)
		if seen.Answered {
			continue
		}
		patch := client.MergeFrom(&workv1.ManifestWork{})
		reply := &workv1.ManifestWork{Status: statusOf(w, seen)}
		data, err := patch.Data(reply)
		if err != nil {
			return err
		}
		if err := f.Hub.Client.Status().Patch(ctx, w, client.RawPatch(patch.Type(), data)); err != nil {
			return err
		}
	}
	return nil
}

func statusOf(w *workv1.ManifestWork, seen *work.Seen) workv1.ManifestWorkStatus {
	var status workv1.ManifestWorkStatus
	for _, kind := range []string{workv1.WorkApplied, workv1.WorkAvailable} {
		status.Conditions = append(status.Conditions, metav1.Condition{
			Type: kind, Status: metav1.ConditionTrue, Reason: "Bench", ObservedGeneration: w.Generation, LastTransitionTime: metav1.NewTime(time.Now()),
		})
	}
	for n, entry := range seen.Entries {
		resource := strings.ToLower(entry.ID.Kind) + "s"
		status.ResourceStatus.Manifests = append(status.ResourceStatus.Manifests, workv1.ManifestCondition{
			ResourceMeta: workv1.ManifestResourceMeta{
				Ordinal: int32(n), Group: entry.ID.Group, Kind: entry.ID.Kind, Resource: resource, Namespace: entry.ID.Namespace, Name: entry.ID.Name,
			},
			Conditions: status.Conditions, StatusFeedbacks: feedbackFor(w, resource),
		})
	}
	return status
}

func feedbackFor(w *workv1.ManifestWork, resource string) workv1.StatusFeedbackResult {
	values := map[string]workv1.FieldValue{
		".metadata.uid":         {Type: workv1.String, String: new("bench")},
		".status.phase":         {Type: workv1.String, String: new("Active")},
		".status.readyReplicas": {Type: workv1.Integer, Integer: new(int64(1))},
	}
	var result workv1.StatusFeedbackResult
	for _, config := range w.Spec.ManifestConfigs {
		if config.ResourceIdentifier.Resource != resource || len(config.FeedbackRules) == 0 {
			continue
		}
		for _, query := range config.FeedbackRules[0].JsonPaths {
			if value, known := values[query.Path]; known {
				result.Values = append(result.Values, workv1.FeedbackValue{Name: query.Name, Value: value})
			}
		}
	}
	return result
}
