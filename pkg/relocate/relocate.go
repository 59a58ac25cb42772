// Package relocate moves a set of Kubernetes objects, and their references to each other, to
// another namespace.
//
// That a value equals the old namespace is no evidence, since labels, images and API groups often
// do. A value changes when it refers to one of the set's own objects, or when its key says that it
// is a namespace. What is left in doubt becomes a warning.
package relocate

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Options says where a set is, and where it is to go.
type Options struct {
	// From is the namespace that the set was written for. It may be empty or equal To.
	// Parts of the set may already name To.
	From string
	To   string
	// Pinned, when not nil, gives the namespace of an object that does not go to To.
	// It is asked about namespaced objects only, as the input identifies them.
	Pinned func(manifest.ID) (namespace string, ok bool)
}

// Result is a relocated set.
type Result struct {
	// Objects are copies of the input, in its order.
	Objects []*unstructured.Unstructured
	// Relocated are those of them that left From, or in which a reference did. Filling in an
	// absent namespace is no relocation.
	Relocated []manifest.ID
	Warnings  []Warning
}

// Warning is a field that may be wrong in the result.
type Warning struct {
	// Object identifies the object in the result.
	Object  manifest.ID
	Path    string
	Message string
}

// String names the object, the field and the doubt.
func (w Warning) String() string {
	return w.Object.String() + ": " + w.Path + ": " + w.Message
}

// Relocate moves objs from opts.From to opts.To. Every namespaced object in the result has a
// namespace, and no cluster-scoped one has. Relocating the result again changes nothing.
func Relocate(objs []*unstructured.Unstructured, opts Options) Result {
	if opts.From == opts.To {
		opts.From = ""
	}
	set := survey(objs, opts)
	result := Result{Objects: make([]*unstructured.Unstructured, len(objs))}
	for i, member := range set.members {
		obj := member.source.DeepCopy()
		edit := editor{inventory: set, holder: member}
		edit.object(obj)
		slices.SortFunc(edit.warnings, func(a, b Warning) int {
			return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
		})
		for _, warning := range slices.Compact(edit.warnings) {
			warning.Object = manifest.IDOf(obj)
			result.Warnings = append(result.Warnings, warning)
		}
		if edit.relocated {
			result.Relocated = append(result.Relocated, manifest.IDOf(obj))
		}
		result.Objects[i] = obj
	}
	return result
}
