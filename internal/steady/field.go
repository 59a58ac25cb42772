package steady

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

// field is one place in an object: what the two calls gave there, and what was there earlier, or nil.
type field struct {
	other, fresh, held any
	kind, name, path   string
	put                func(any)
}

func (f field) set(value any) {
	f.put(runtime.DeepCopyJSONValue(value))
}

func (f field) isPodAnnotation() bool {
	return IsChecksum(f.path)
}

func (f field) isSecretData() bool {
	return f.kind == "Secret" && strings.HasPrefix(f.path, ".data.")
}

// differences returns the innermost fields in which the calls differ.
func (f field) differences() []field {
	if reflect.DeepEqual(f.other, f.fresh) {
		return nil
	}
	switch fresh := f.fresh.(type) {
	case map[string]any:
		return f.inMap(fresh)
	case []any:
		return f.inList(fresh)
	}
	return []field{f}
}

func (f field) inMap(fresh map[string]any) (found []field) {
	other, _ := f.other.(map[string]any)
	held, _ := f.held.(map[string]any)
	keys := slices.Sorted(maps.Keys(fresh))
	if f.put != nil && !slices.Equal(keys, slices.Sorted(maps.Keys(other))) {
		return []field{f}
	}
	for _, key := range keys {
		inner := field{other: other[key], fresh: fresh[key], held: held[key], kind: f.kind, name: f.name, path: f.path + "." + key, put: func(v any) { fresh[key] = v }}
		found = append(found, inner.differences()...)
	}
	return found
}

// inList matches items by name where they have one. A list that Go made from a map comes in any order.
func (f field) inList(fresh []any) (found []field) {
	other, _ := f.other.([]any)
	held, _ := f.held.([]any)
	names, otherNames, heldNames := namesOf(fresh), namesOf(other), namesOf(held)
	switch {
	case names != nil && sameItems(names, otherNames):
		if !slices.Equal(names, otherNames) && sameItems(names, heldNames) {
			slices.SortFunc(fresh, func(a, b any) int { return slices.Index(heldNames, nameOf(a)) - slices.Index(heldNames, nameOf(b)) })
		}
		other, held = alignedTo(fresh, other), alignedTo(fresh, held)
	case sameItems(fresh, other):
		if sameItems(fresh, held) {
			f.set(held)
		}
		return nil
	case len(fresh) != len(other):
		return []field{f}
	case len(fresh) != len(held) || !agree(other, fresh, held):
		// Nothing says which earlier item is which.
		held = make([]any, len(fresh))
	}
	for i := range fresh {
		inner := field{other: other[i], fresh: fresh[i], held: held[i], kind: f.kind, name: f.name, path: f.path + "[]", put: func(v any) { fresh[i] = v }}
		found = append(found, inner.differences()...)
	}
	return found
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// namesOf is nil unless each item has a name of its own.
func namesOf(items []any) (names []string) {
	for _, item := range items {
		if nameOf(item) == "" || slices.Contains(names, nameOf(item)) {
			return nil
		}
		names = append(names, nameOf(item))
	}
	return names
}

func alignedTo(items, others []any) []any {
	aligned := make([]any, len(items))
	for i, item := range items {
		if at := slices.IndexFunc(others, func(other any) bool { return nameOf(other) == nameOf(item) }); at >= 0 {
			aligned[i] = others[at]
		}
	}
	return aligned
}

// agree reports whether held is as the calls are wherever those are alike. All three have one length.
func agree[T any](other, fresh, held []T) bool {
	for i := range fresh {
		if reflect.DeepEqual(other[i], fresh[i]) && !reflect.DeepEqual(held[i], fresh[i]) {
			return false
		}
	}
	return true
}

func sameItems[T any](a, b []T) bool {
	return len(a) == len(b) && slices.Equal(sortedTexts(a), sortedTexts(b))
}

func sortedTexts[T any](items []T) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		text, _ := json.Marshal(item) // It came from JSON.
		texts[i] = string(text)
	}
	slices.Sort(texts)
	return texts
}

// Reordered reports whether two JSON values differ in nothing but the order of lists.
func Reordered(a, b any) bool {
	return reflect.DeepEqual(unordered(a), unordered(b))
}

func unordered(value any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, inner := range v {
			fields[key] = unordered(inner)
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i, inner := range v {
			items[i] = unordered(inner)
		}
		return sortedTexts(items)
	}
	return value
}
