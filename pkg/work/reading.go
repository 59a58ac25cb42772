package work

import (
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// PlaceholderID is an object that every cluster has.
var PlaceholderID = manifest.ID{Group: rbacv1.GroupName, Kind: "ClusterRole", Name: "admin"}

// nobody is an account without rights, in a namespace that cannot exist. The work agent applies nothing for it, and still reports.
func nobody() *workv1.ManifestWorkExecutor {
	return &workv1.ManifestWorkExecutor{Subject: workv1.ManifestWorkExecutorSubject{
		Type: workv1.ExecutorSubjectTypeServiceAccount, ServiceAccount: &workv1.ManifestWorkSubjectServiceAccount{Namespace: "berth.invalid", Name: "nobody"},
	}}
}

// Probe returns the manifest of a look at an object, whose kind has this plural.
func Probe(apiVersion string, id manifest.ID, plural string, feedback []workv1.JsonPath, conditions []workv1.ConditionRule) Item {
	// An API server creates no object that has a resource version.
	item := reading(apiVersion, id, Look, feedback).edited(func(obj *unstructured.Unstructured) { obj.SetResourceVersion("1") })
	item.Conditions, item.resources = conditions, []string{plural}
	return item.digested()
}

// reading returns a read-only manifest. With a wrong plural the work agent would write it over the object,
// so the caller must set the item's resources unless the kind is built in.
func reading(apiVersion string, id manifest.ID, role Role, feedback []workv1.JsonPath) Item {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(apiVersion)
	obj.SetKind(id.Kind)
	obj.SetNamespace(id.Namespace)
	obj.SetName(id.Name)
	treatment := Treatment{Orphan: true, Strategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}, Feedback: feedback}
	item, _ := NewItem(obj, manifest.Kinds{}, role, treatment) // Strings always encode.
	return item
}

// Placeholder is the manifest of a work that applies nothing, since a work cannot be empty. A question, which
// is a name of letters and digits, makes it another manifest, which the work agent has to answer.
func Placeholder(role Role, question string) Item {
	var feedback []workv1.JsonPath
	if question != "" {
		feedback = []workv1.JsonPath{{Name: question, Path: ".metadata.name"}}
	}
	return reading(rbacv1.SchemeGroupVersion.String(), PlaceholderID, role, feedback)
}
