// Package steady keeps what an addon's Go code makes anew on every call, such as a certificate or a
// password, from being rewritten each time. Two calls show which fields those are.
package steady

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Keep returns a copy of second in which each field that differs from first is as earlier has it, where that still serves.
func Keep(first, second, earlier []*unstructured.Unstructured, now time.Time) ([]*unstructured.Unstructured, error) {
	var result []*unstructured.Unstructured
	var fields []field
	for _, obj := range second {
		id := manifest.IDOf(obj)
		twin := find(first, id)
		if twin == nil {
			return nil, fmt.Errorf("two calls gave different objects, and only one a %s of this name in namespace %q; give every object a fixed name", id.Kind, id.Namespace)
		}
		obj = obj.DeepCopy()
		result = append(result, obj)
		fields = append(fields, field{other: twin, fresh: obj.Object, held: find(earlier, id), kind: id.Kind, name: strings.TrimSpace(id.String())}.differences()...)
	}
	fields = withCopies(fields)
	renew := slices.ContainsFunc(fields, func(f field) bool { return f.isKeyMaterial() && (!f.serves() || f.outdated(now)) })
	var checksums []field
	kept := keptTexts(fields)
	for _, f := range fields {
		switch {
		case !f.serves() && !f.isKeyMaterial() && !f.isPodAnnotation():
			if err := f.carryOver(kept); err != nil {
				return nil, err
			}
		case !f.serves() || renew && f.isKeyMaterial() && !f.isLoneKey(fields):
		case f.isPodAnnotation():
			checksums = append(checksums, f)
		default:
			f.set(f.held)
		}
	}
	// Such an annotation is there to restart the Pods when what they mount changes.
	if !slices.ContainsFunc(result, func(obj *unstructured.Unstructured) bool { return hasNewData(obj, earlier) }) {
		for _, f := range checksums {
			f.set(f.held)
		}
	}
	return result, nil
}

// find looks in other namespaces too, since a password follows a move. It returns nil or the object's fields.
func find(objs []*unstructured.Unstructured, id manifest.ID) (found any) {
	for _, obj := range objs {
		other := manifest.IDOf(obj)
		if other == id {
			return obj.Object
		}
		if other.Namespace = id.Namespace; other == id && found == nil {
			found = obj.Object
		}
	}
	return found
}

// withCopies gives a field that is new the earlier value of one that it repeats.
func withCopies(fields []field) []field {
	for i, f := range fields {
		for _, known := range fields {
			if f.held == nil && known.held != nil && reflect.DeepEqual(known.fresh, f.fresh) {
				fields[i].held = known.held
			}
		}
	}
	return fields
}

// keptTexts returns the earlier value of each text that stays.
func keptTexts(fields []field) Swaps {
	kept := Swaps{}
	for _, f := range fields {
		if f.serves() && f.text(f.fresh) != "" {
			kept[f.text(f.fresh)] = f.text(f.held)
		}
	}
	return kept
}

func hasNewData(obj *unstructured.Unstructured, earlier []*unstructured.Unstructured) bool {
	if obj.GetKind() != "Secret" && obj.GetKind() != "ConfigMap" {
		return false
	}
	held, _ := find(earlier, manifest.IDOf(obj)).(map[string]any)
	return slices.ContainsFunc([]string{"data", "stringData", "binaryData"}, func(key string) bool { return !reflect.DeepEqual(obj.Object[key], held[key]) })
}
