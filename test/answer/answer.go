// Package answer speaks for a managed cluster that has no work agent.
package answer

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// Status returns what a work agent would report once the work's Deployments and Jobs have run.
// A look finds nothing. A Deployment whose manifest has the word "broken" keeps its old Pod beside a new one that is not ready.
func Status(w *workv1.ManifestWork) (status workv1.ManifestWorkStatus) {
	for _, kind := range []string{workv1.WorkApplied, workv1.WorkAvailable} {
		status.Conditions = append(status.Conditions, metav1.Condition{
			Type: kind, Status: metav1.ConditionTrue, Reason: "Answered", ObservedGeneration: w.Generation, LastTransitionTime: metav1.NewTime(time.Now()),
		})
	}
	seen := work.Observe(w)
	conditions := slices.Clone(status.Conditions)
	if seen.Role() == work.Look {
		conditions[0].Status, conditions[1].Status = metav1.ConditionFalse, metav1.ConditionFalse
	}
	for n, entry := range seen.Entries {
		id := entry.ID
		resource, _ := manifest.Kinds{}.Resource(id.GroupKind())
		status.ResourceStatus.Manifests = append(status.ResourceStatus.Manifests, workv1.ManifestCondition{
			ResourceMeta: workv1.ManifestResourceMeta{Ordinal: int32(n), Group: id.Group, Kind: id.Kind, Resource: resource, Namespace: id.Namespace, Name: id.Name},
			Conditions:   conditions, StatusFeedbacks: feedback(w, resource, entry),
		})
	}
	return status
}

// deploymentStatus is what OCM calls the well-known status of a Deployment.
var deploymentStatus = []workv1.JsonPath{
	{Name: "ReadyReplicas", Path: ".status.readyReplicas"}, {Name: "Replicas", Path: ".status.replicas"}, {Name: "AvailableReplicas", Path: ".status.availableReplicas"},
}

func feedback(w *workv1.ManifestWork, resource string, entry work.Entry) (result workv1.StatusFeedbackResult) {
	texts := map[string]string{
		".metadata.uid": "answered", ".status.phase": "Active", `.status.conditions[?(@.type=="Complete")].status`: "True",
		`.metadata.annotations.berth\.dev/stamp`: entry.Object().GetAnnotations()["berth.dev/stamp"],
	}
	for _, config := range w.Spec.ManifestConfigs {
		if id := config.ResourceIdentifier; id.Resource != resource || id.Name != entry.ID.Name && id.Name != "*" || len(config.FeedbackRules) == 0 {
			continue
		}
		queries := config.FeedbackRules[0].JsonPaths
		if config.FeedbackRules[0].Type == workv1.WellKnownStatusType {
			queries = deploymentStatus
		}
		for _, query := range queries {
			value := workv1.FieldValue{Type: workv1.Integer, Integer: new(int64(1))}
			switch path := strings.ToLower(query.Path); {
			case texts[query.Path] != "":
				value = workv1.FieldValue{Type: workv1.String, String: new(texts[query.Path])}
			case path == ".status.replicas" && strings.Contains(entry.Body(), "broken"):
				*value.Integer = 2
			case !strings.HasSuffix(path, "replicas") && !strings.HasSuffix(path, "generation"):
				continue
			}
			result.Values = append(result.Values, workv1.FeedbackValue{Name: query.Name, Value: value})
		}
	}
	return result
}
