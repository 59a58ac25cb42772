package plan_test

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/lab/standin/workagent"
)

// having puts objects on the scene's cluster, for a look to find.
func (s *scene) having(documents ...string) *scene {
	for _, obj := range manifests(documents...).Manifests {
		obj.SetUID("resident")
		s.residents = append(slices.DeleteFunc(s.residents, func(other *unstructured.Unstructured) bool { return manifest.IDOf(other) == manifest.IDOf(obj) }), obj)
	}
	return s
}

// answerLook evaluates the look's rules as the work agent does.
func (s *scene) answerLook(w *workv1.ManifestWork) {
	for _, entry := range work.Observe(w).Entries {
		id := entry.ID
		status := workv1.ManifestCondition{
			ResourceMeta: workv1.ManifestResourceMeta{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name},
			Conditions: []metav1.Condition{
				{Type: workv1.ManifestApplied, Status: metav1.ConditionFalse, ObservedGeneration: w.Generation}, {Type: workv1.ManifestAvailable, Status: metav1.ConditionFalse},
			},
		}
		if !slices.Contains(s.unserved, entry.APIVersion()+"/"+id.Kind) {
			status.ResourceMeta.Resource, _ = manifest.Kinds{}.Resource(id.GroupKind())
		}
		switch i := slices.IndexFunc(s.residents, func(obj *unstructured.Unstructured) bool { return manifest.IDOf(obj) == id }); {
		case id.Kind == s.unreadable:
			status.Conditions[1].Status = metav1.ConditionUnknown
		case i >= 0:
			status.Conditions[1].Status = metav1.ConditionTrue
			workagent.Read(w, &status, s.residents[i])
		}
		w.Status.ResourceStatus.Manifests = append(w.Status.ResourceStatus.Manifests, status)
	}
}
