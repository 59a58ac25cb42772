package fleet

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/berth-addon/berth/internal/redact"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Field is a value that changes. Before and After are JSON but for hidden secrets, and empty where there is no value.
type Field struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// diff compares two manifests of one object. Of a Secret it tells which values change, but not how.
func diff(id manifest.ID, before, after []byte) []Field {
	a, b := canonical(before), canonical(after)
	if id.GroupKind() != (schema.GroupKind{Kind: "Secret"}) {
		return compare("", a, b)
	}
	// With the maps on both sides, each key is named on its own.
	for _, key := range []string{"data", "stringData"} {
		for _, side := range []map[string]any{a, b} {
			if side[key] == nil {
				side[key] = map[string]any{}
			}
		}
	}
	fields := compare("", a, b)
	for i, f := range fields {
		// Annotations are hidden too, since tools copy a Secret's values into them.
		if f.Path != "type" && f.Path != "metadata.namespace" && !strings.HasPrefix(f.Path, "metadata.labels") {
			fields[i].Before, fields[i].After = hide(f.Before), hide(f.After)
		}
	}
	return fields
}

func hide(value string) string {
	if value == "" {
		return ""
	}
	return redact.Hidden
}

// concealed hides the secrets that an object other than their Secret repeats. It copies the fields, which clusters share.
func concealed(fields []Field, secrets redact.Set) []Field {
	shown := make([]Field, len(fields))
	for i, f := range fields {
		before, after := secrets.Hide(f.Before), secrets.Hide(f.After)
		// What a secret replaces is likely to be the last one, and the hub does not keep an earlier definition's values.
		if after != f.After && before == f.Before {
			before = hide(before)
		}
		shown[i] = Field{Path: secrets.Hide(f.Path), Before: before, After: after}
	}
	return shown
}

// canonical passes a built-in kind through its Go type. Otherwise a manager that writes
// "resources: {}", or 1 for 1000m, would seem to restart every Pod.
func canonical(raw []byte) map[string]any {
	fields := map[string]any{}
	_ = json.Unmarshal(raw, &fields) // What is no object has no fields.
	version, _ := fields["apiVersion"].(string)
	kind, _ := fields["kind"].(string)
	if typed, err := scheme.Scheme.New(schema.FromAPIVersionAndKind(version, kind)); err == nil && json.Unmarshal(raw, typed) == nil {
		if converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed); err == nil {
			fields = converted
		}
	}
	delete(fields, "status")
	return fields
}

func compare(path string, before, after any) []Field {
	if reflect.DeepEqual(before, after) {
		return nil
	}
	switch a := before.(type) {
	case map[string]any:
		if b, ok := after.(map[string]any); ok {
			return compareMaps(path, a, b)
		}
	case []any:
		if b, ok := after.([]any); ok {
			return compareLists(path, a, b)
		}
	}
	if a, b := encode(before), encode(after); a != b {
		return []Field{{Path: path, Before: a, After: b}}
	}
	return nil
}

func compareMaps(path string, before, after map[string]any) []Field {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	var fields []Field
	for _, key := range slices.Compact(keys) {
		fields = append(fields, compare(strings.TrimPrefix(path+"."+key, "."), before[key], after[key])...)
	}
	return fields
}

// compareLists pairs items by name where they have one, and else by value.
func compareLists(path string, before, after []any) []Field {
	a, b := keysOf(before), keysOf(after)
	if len(slices.Compact(slices.Sorted(slices.Values(a)))) < len(a) || len(slices.Compact(slices.Sorted(slices.Values(b)))) < len(b) {
		return []Field{{Path: path, Before: encode(before), After: encode(after)}}
	}
	var fields []Field
	var keptBefore, keptAfter []string
	for i, key := range a {
		var counterpart any
		if j := slices.Index(b, key); j >= 0 {
			counterpart, keptBefore = after[j], append(keptBefore, key)
		}
		fields = append(fields, compare(itemPath(path, before[i]), before[i], counterpart)...)
	}
	for j, key := range b {
		if slices.Contains(a, key) {
			keptAfter = append(keptAfter, key)
		} else {
			fields = append(fields, compare(itemPath(path, after[j]), nil, after[j])...)
		}
	}
	if !slices.Equal(keptBefore, keptAfter) {
		fields = append(fields, Field{Path: path + " (order)", Before: "[" + strings.Join(keptBefore, ",") + "]", After: "[" + strings.Join(keptAfter, ",") + "]"})
	}
	return fields
}

func keysOf(items []any) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		if name := nameOf(item); name != "" {
			item = name
		}
		keys[i] = encode(item)
	}
	return keys
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

func itemPath(path string, item any) string {
	return fmt.Sprintf("%s[%s]", path, nameOf(item))
}

func encode(value any) string {
	if value == nil {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return strings.TrimSuffix(text.String(), "\n")
}
