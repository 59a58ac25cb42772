package emulator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Files holds the hub objects of some files, in the order in which they came.
type Files struct {
	// Warnings name what the hub would drop.
	Warnings []string

	objects []*unstructured.Unstructured
	// read also counts the objects that were ignored.
	read int
}

// Add reads a file. It ignores kinds that do not bear on addons, and fails on what the hub would refuse.
func (f *Files) Add(name string, data []byte) error {
	var objs []*unstructured.Unstructured
	documents, err := manifest.Documents(data)
	if err == nil {
		objs, err = manifest.Objects(documents)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	f.read += len(objs)
	for _, document := range documents {
		if err := document.RepeatedKey(); err != nil {
			f.Warnings = append(f.Warnings, fmt.Sprintf("%s: %v", name, err))
		}
	}
	for _, obj := range objs {
		if err := f.admit(name, obj); err != nil {
			return fmt.Errorf("%s: the hub would refuse %s: %w", name, manifest.IDOf(obj), err)
		}
	}
	return nil
}

// Count returns how many objects the files held, and how many of those bear on an addon.
func (f *Files) Count() (all, relevant int) {
	return f.read, len(f.objects)
}

// Addons names those that the files have objects of.
func (f *Files) Addons() (names []string) {
	for _, obj := range f.objects {
		switch obj.GetKind() {
		case cmaKind, mcaKind:
			names = append(names, obj.GetName())
		case addon.Kind:
			r, _ := revision.Of(obj) // It has been admitted.
			names = append(names, r.Addon)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *Files) admit(file string, obj *unstructured.Unstructured) error {
	kind := obj.GroupVersionKind()
	if hubKinds[kind] == nil {
		if slices.Contains([]string{configKind, mcaKind, cmaKind}, kind.Kind) || kind.Group == addonv1.GroupName && kind.Kind != "AddOnTemplate" {
			return fmt.Errorf("%s has no kind %s; the addon API is %s or v1alpha1, with %s, %s and %s",
				obj.GetAPIVersion(), kind.Kind, addonv1.GroupVersion, configKind, mcaKind, cmaKind)
		}
		return otherVersion(kind)
	}
	if slices.Contains(clusterScoped, kind.Kind) {
		obj.SetNamespace("")
	}
	unknown, err := validate(obj)
	if kind.Kind == "Secret" && obj.GetLabels()[addon.ValuesLabel] == "" && (err != nil || len(unknown) > 0) {
		// A folder may hold others' Secrets, encrypted ones among them.
		return nil
	}
	id := manifest.IDOf(obj)
	for _, field := range unknown {
		f.Warnings = append(f.Warnings, fmt.Sprintf("%s: %s: %v is ignored.", file, id, field))
	}
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(f.objects, func(other *unstructured.Unstructured) bool { return manifest.IDOf(other) == id }); i >= 0 {
		f.Warnings = append(f.Warnings, fmt.Sprintf("%s: %s is given twice, and the last one counts.", file, id))
		f.objects = slices.Delete(f.objects, i, i+1)
	}
	f.objects = append(f.objects, obj)
	return nil
}

func validate(obj *unstructured.Unstructured) (unknown []error, err error) {
	typed, unknown, err := typedOf(obj)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, describeMismatch(mismatch)
	}
	if err != nil {
		return nil, err
	}
	written := &metav1.ObjectMeta{
		Name: typed.GetName(), Namespace: typed.GetNamespace(), Labels: typed.GetLabels(), Annotations: typed.GetAnnotations(),
		ManagedFields: typed.GetManagedFields(),
	}
	if faults := apivalidation.ValidateObjectMeta(written, written.Namespace != "", apivalidation.NameIsDNSSubdomain, field.NewPath("metadata")); len(faults) > 0 {
		return unknown, errors.New(faults[0].Error())
	}
	if obj.GetKind() == addon.Kind {
		return unknown, validateDefinition(obj)
	}
	for _, r := range rules[obj.GetKind()] {
		if r.version != "" && r.version != obj.GroupVersionKind().Version {
			continue
		}
		if err := r.walk(obj.Object, "", r.steps()); err != nil {
			return unknown, err
		}
	}
	return unknown, nil
}

func describeMismatch(e *json.UnmarshalTypeError) error {
	want := map[reflect.Kind]string{
		reflect.String: "text; put it in quotes", reflect.Slice: "a list", reflect.Map: "a mapping", reflect.Struct: "a mapping", reflect.Bool: "true or false",
	}[e.Type.Kind()]
	return fmt.Errorf("%s holds a value of type %s, and must hold %s", e.Field, e.Value, cmp.Or(want, "a whole number"))
}

// Survey takes the files for a whole hub. Nothing is filled in, so that a config without a UID
// stays as its author wrote it.
func (f *Files) Survey() (*Store, error) {
	s := NewStore()
	for _, obj := range f.objects {
		obj = obj.DeepCopy()
		dropNulls(obj.Object)
		if err := s.AddUnstructured(obj); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// dropNulls does as the API server does. A node selector without a value selects nothing there.
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if field == nil {
				delete(value, key)
			}
			dropNulls(field)
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}
