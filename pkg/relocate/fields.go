package relocate

import (
	"iter"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// fields is a mapping of an unstructured object. Reading a field that is absent, or of another
// type, gives the zero value.
type fields = map[string]any

func fieldAt(from fields, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(from, path...)
	return value
}

func textAt(from fields, path ...string) string {
	text, _ := fieldAt(from, path...).(string)
	return text
}

func mappingAt(from fields, path ...string) fields {
	mapping, _ := fieldAt(from, path...).(fields)
	return mapping
}

func listAt(from fields, path ...string) []any {
	list, _ := fieldAt(from, path...).([]any)
	return list
}

// itemsAt yields the items of type T in the list at path.
func itemsAt[T any](from fields, path ...string) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, item := range listAt(from, path...) {
			if item, ok := item.(T); ok && !yield(item) {
				return
			}
		}
	}
}

// visit calls see with every value in a tree, and the nearest key above it.
func visit(key string, value any, see func(key string, value any)) {
	see(key, value)
	switch value := value.(type) {
	case fields:
		for key, child := range value {
			visit(key, child, see)
		}
	case []any:
		for _, child := range value {
			visit(key, child, see)
		}
	}
}

// searchable returns the part of an object that may hold references, without copying it. That
// leaves out a CRD's schemas, which are most of a typical set.
func searchable(obj *unstructured.Unstructured) fields {
	if obj.GetKind() != "CustomResourceDefinition" {
		return obj.Object
	}
	return fields{"metadata": obj.Object["metadata"], "spec": fields{"conversion": fieldAt(obj.Object, "spec", "conversion")}}
}
