package workagent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"
)

// errFieldConflict is reported but not retried.
var errFieldConflict = errors.New("another manager owns a field")

func (a *agent) serverSideApply(ctx context.Context, m *manifest) (*unstructured.Unstructured, error) {
	config := ptr.Deref(m.strategy.ServerSideApply, workv1.ServerSideApplyConfig{})
	object := m.object
	if len(config.IgnoreFields) > 0 {
		trimmed, hash, err := trim(m.object, config.IgnoreFields)
		if err != nil {
			return nil, err
		}
		live, err := a.api(m).Get(ctx, m.meta.Name, metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			object = stamped(m.object, hash)
		case err != nil:
			return nil, err
		case live.GetAnnotations()[workv1.ManifestConfigSpecHashAnnotationKey] == hash:
			// Until the manifest changes, drift in any field is left alone, not only in the ignored ones.
			return live, a.adopt(ctx, m, live)
		default:
			object = stamped(trimmed, hash)
		}
	}
	options := metav1.ApplyOptions{FieldManager: cmp.Or(config.FieldManager, workv1.DefaultFieldManager), Force: config.Force}
	live, err := a.api(m).Apply(ctx, m.meta.Name, object, options)
	if apierrors.IsConflict(err) {
		return nil, fmt.Errorf("%w: %s", errFieldConflict, err.Error())
	}
	if err != nil {
		return nil, err
	}
	return live, a.adopt(ctx, m, live)
}

func stamped(object *unstructured.Unstructured, hash string) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{workv1.ManifestConfigSpecHashAnnotationKey: hash}))
	return object
}

// trim returns the object without its OnSpokePresent fields, and a hash of that. OnSpokeChange fields stay in both.
func trim(object *unstructured.Unstructured, ignored []workv1.IgnoreField) (*unstructured.Unstructured, string, error) {
	object = object.DeepCopy()
	var failures []error
	for _, field := range ignored {
		if field.Condition == workv1.IgnoreFieldsConditionOnSpokeChange {
			continue
		}
		for _, path := range field.JSONPaths {
			removePath(object, path)
		}
		for _, pointer := range field.JSONPointers {
			failures = append(failures, removePointer(object, pointer))
		}
		if len(field.JQPathExpressions) > 0 {
			failures = append(failures, errors.New("the stand-in work agent has no jq; use jsonPaths or jsonPointers"))
		}
	}
	hash, err := digest(object.Object)
	return object, hash, errors.Join(append(failures, err)...)
}

// removePath splits at the last dot, even an escaped one, and passes over a bad path in silence. So does the real agent.
func removePath(object *unstructured.Unstructured, path string) {
	dot := strings.LastIndex(path, ".")
	if dot < 0 {
		return
	}
	parents, _ := find(object, path[:dot])
	for _, parent := range parents {
		if fields, ok := parent.(map[string]any); ok {
			delete(fields, path[dot+1:])
		}
	}
}

func removePointer(object *unstructured.Unstructured, pointer string) error {
	operations, err := json.Marshal([]map[string]string{{"op": "remove", "path": pointer}})
	if err != nil {
		return err
	}
	patch, err := jsonpatch.DecodePatch(operations)
	if err != nil {
		return err
	}
	text, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	if text, err = patch.ApplyWithOptions(text, &jsonpatch.ApplyOptions{AllowMissingPathOnRemove: true}); err != nil {
		return fmt.Errorf("ignore field %s: %w", pointer, err)
	}
	return object.UnmarshalJSON(text)
}
