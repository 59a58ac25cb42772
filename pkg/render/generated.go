package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/generated"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// TextAt returns the text that a cluster would store at a Field's path, if it were given the object.
func TextAt(obj *unstructured.Unstructured, path string) (string, bool) {
	return generated.TextAt(obj, path)
}

// record completes the output with what is known of its generated values.
func (r *run) record(values []stored.Value, fields []generated.Field) error {
	if len(values)+len(r.usedPins) == 0 {
		return nil
	}
	packed, err := stored.Generated{Values: values, Pins: r.usedPins}.Pack()
	r.out.Generated, r.fields, r.out.Fields = Generated(packed), fields, fieldsIn(r.out.Objects, fields)
	r.out.Expires, r.out.RenewAt = generated.Deadlines(r.calls.made, r.sample().Objects[:len(r.out.Objects)])
	return err
}

// fieldsIn leaves out Jobs and Pods, which are gone or made anew by the time that anyone looks.
func fieldsIn(objs []addon.Object, wanted []generated.Field) (fields []Field) {
	for _, obj := range objs {
		id := manifest.IDOf(obj.Unstructured)
		for i, field := range wanted {
			if field.Object != id || runsToCompletion(obj.Unstructured) || slices.Contains(wanted[:i], field) {
				continue
			}
			if text, found := TextAt(obj.Unstructured, field.Path); found {
				fields = append(fields, Field{Object: id, Path: field.Path, Text: text})
			}
		}
	}
	return fields
}

func existing(fields []Field) (all []generated.Existing) {
	for _, field := range fields {
		all = append(all, generated.Existing{Field: field.location(), Text: field.Text, Held: field.Held})
	}
	return all
}

func (f Field) location() generated.Field {
	return generated.Field{Object: f.Object, Path: f.Path}
}
