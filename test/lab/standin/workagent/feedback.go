package workagent

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/jsonpath"
	workv1 "open-cluster-management.io/api/work/v1"
)

// wellKnown has no entry for StatefulSets, because OCM has none.
var wellKnown = map[schema.GroupKind][]workv1.JsonPath{
	{Group: "apps", Kind: "Deployment"}: {
		{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
		{Name: "Replicas", Path: ".status.replicas"},
		{Name: "AvailableReplicas", Path: ".status.availableReplicas"},
	},
	{Group: "apps", Kind: "DaemonSet"}: {
		{Name: "NumberReady", Path: ".status.numberReady"},
		{Name: "DesiredNumberScheduled", Path: ".status.desiredNumberScheduled"},
		{Name: "NumberAvailable", Path: ".status.numberAvailable"},
	},
	{Group: "batch", Kind: "Job"}: {
		{Name: "JobComplete", Path: `.status.conditions[?(@.type=="Complete")].status`},
		{Name: "JobSucceeded", Path: ".status.succeeded"},
	},
	{Kind: "Pod"}: {
		{Name: "PodReady", Path: `.status.conditions[?(@.type=="Ready")].status`},
		{Name: "PodPhase", Path: ".status.phase"},
	},
}

// feedback returns the values that it could read, along with what went wrong with the others.
func feedback(object *unstructured.Unstructured, rules []workv1.FeedbackRule) ([]workv1.FeedbackValue, error) {
	var values []workv1.FeedbackValue
	var failures []error
	for _, rule := range rules {
		paths := rule.JsonPaths
		if rule.Type == workv1.WellKnownStatusType {
			if paths = wellKnown[object.GroupVersionKind().GroupKind()]; paths == nil {
				failures = append(failures, fmt.Errorf("%s has no well-known status", object.GetKind()))
			}
		}
		for _, path := range paths {
			value, err := scalarAt(object, path)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", path.Name, err))
			} else if value != nil {
				values = append(values, workv1.FeedbackValue{Name: path.Name, Value: *value})
			}
		}
	}
	return values, errors.Join(failures...)
}

// scalarAt returns only the first match, and nil if there is none.
func scalarAt(object *unstructured.Unstructured, path workv1.JsonPath) (*workv1.FieldValue, error) {
	if path.Version != "" && path.Version != object.GroupVersionKind().Version {
		return nil, fmt.Errorf("the object is not of version %s", path.Version)
	}
	found, err := find(object, path.Path)
	if len(found) == 0 {
		return nil, err
	}
	switch value := found[0].(type) {
	case nil:
		return nil, nil
	case string:
		return &workv1.FieldValue{Type: workv1.String, String: &value}, nil
	case int64:
		return &workv1.FieldValue{Type: workv1.Integer, Integer: &value}, nil
	case bool:
		return &workv1.FieldValue{Type: workv1.Boolean, Boolean: &value}, nil
	default:
		return nil, fmt.Errorf("a %T is not a scalar", value)
	}
}

func find(object *unstructured.Unstructured, path string) ([]any, error) {
	query := jsonpath.New(path).AllowMissingKeys(true)
	if err := query.Parse("{" + path + "}"); err != nil {
		return nil, err
	}
	results, err := query.FindResults(object.Object)
	if err != nil || len(results) == 0 {
		return nil, err
	}
	var found []any
	for _, result := range results[0] {
		found = append(found, result.Interface())
	}
	return found, nil
}
