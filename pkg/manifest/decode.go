package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Decode returns the objects of a YAML or JSON stream in order, with lists flattened.
// Its errors name the document and the line; the caller adds the file.
func Decode(data []byte) ([]*unstructured.Unstructured, error) {
	docs, err := Documents(data)
	if err != nil {
		return nil, err
	}
	return Objects(docs)
}

// Objects is Decode for documents that are parsed already.
func Objects(docs []Document) (objs []*unstructured.Unstructured, err error) {
	for _, doc := range docs {
		if objs, err = doc.appendObjects(objs, doc.Value, nil); err != nil {
			return nil, err
		}
	}
	return objs, nil
}

func (d Document) appendObjects(objs []*unstructured.Unstructured, value any, path []string) ([]*unstructured.Unstructured, error) {
	switch value := value.(type) {
	case nil:
		return objs, nil
	case []any:
		for i, item := range value {
			var err error
			if objs, err = d.appendObjects(objs, item, append(slices.Clip(path), strconv.Itoa(i))); err != nil {
				return nil, err
			}
		}
		return objs, nil
	case map[string]any:
		if len(value) == 0 {
			return objs, nil
		}
		if items, ok := itemsOf(value); ok {
			return d.appendObjects(objs, items, append(slices.Clip(path), "items"))
		}
		if field, err := checkIdentity(value); err != nil {
			return nil, d.errorAt(slices.Concat(path, field), err)
		}
		return append(objs, &unstructured.Unstructured{Object: value}), nil
	default:
		return nil, d.errorAt(path, errors.New("this is not a Kubernetes object, which is a mapping with apiVersion and kind"))
	}
}

// itemsOf returns the items of a list. The API server leaves the type out of a typed list's
// items, so it is filled in.
func itemsOf(fields map[string]any) (items any, ok bool) {
	kind, _ := fields["kind"].(string)
	itemKind, named := strings.CutSuffix(kind, "List")
	items, hasItems := fields["items"]
	if !named || !hasItems && itemKind != "" {
		return nil, false
	}
	list, _ := items.([]any)
	for _, item := range list {
		if item, ok := item.(map[string]any); ok && itemKind != "" && item["kind"] == nil && item["apiVersion"] == nil {
			item["kind"], item["apiVersion"] = itemKind, fields["apiVersion"]
		}
	}
	return items, true
}

// checkIdentity refuses what IDOf would silently read as empty, and returns the field at fault.
func checkIdentity(fields map[string]any) (path []string, err error) {
	for _, key := range []string{"kind", "apiVersion"} {
		if text, _ := fields[key].(string); text == "" {
			return []string{key}, fmt.Errorf("the object has no %s; add it, or remove the document", key)
		}
	}
	if len(validation.IsDNS1035Label(strings.ToLower(fmt.Sprint(fields["kind"])))) > 0 {
		return []string{"kind"}, fmt.Errorf("no cluster can have the kind %q; write it in plain letters and digits, as in ConfigMap", fields["kind"])
	}
	if _, err := schema.ParseGroupVersion(fmt.Sprint(fields["apiVersion"])); err != nil {
		return []string{"apiVersion"}, fmt.Errorf("apiVersion %q is neither VERSION nor GROUP/VERSION", fields["apiVersion"])
	}
	metadata, ok := fields["metadata"].(map[string]any)
	if !ok && fields["metadata"] != nil {
		return []string{"metadata"}, fmt.Errorf("the metadata of this %s is not a mapping", fields["kind"])
	}
	for _, key := range []string{"name", "namespace"} {
		if _, ok := metadata[key].(string); !ok && metadata[key] != nil {
			return []string{"metadata", key}, fmt.Errorf("the %s of this %s reads as %v, which is not text; quote it", key, fields["kind"], metadata[key])
		}
	}
	return nil, nil
}
