package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-addon/berth/pkg/manifest"
)

// validateKinds refuses a kind that no cluster takes, because it is a slip for one that Kubernetes or the source defines.
// Any other unknown kind may be a custom one, or newer than Berth.
func validateKinds(objs []*unstructured.Unstructured) error {
	kinds := manifest.KindsOf(objs)
	for _, obj := range objs {
		gvk := obj.GroupVersionKind()
		if version := obj.GetAPIVersion(); version != strings.ToLower(version) {
			return fmt.Errorf("%s: no cluster has the apiVersion %s: write it in lower case", manifest.IDOf(obj), version)
		}
		if _, known := kinds.Namespaced(gvk.GroupKind()); known || builtIn().Recognizes(gvk) {
			continue
		}
		if meant := meantBy(gvk, objs); !meant.Empty() {
			return fmt.Errorf("%s: no cluster has the kind %s in %s: write kind %s and apiVersion %s",
				manifest.IDOf(obj), gvk.Kind, gvk.GroupVersion(), meant.Kind, meant.GroupVersion())
		}
	}
	return nil
}

// meantBy returns the kind that differs only in letter case or by a plural, or that is in another of Kubernetes' groups.
func meantBy(written schema.GroupVersionKind, objs []*unstructured.Unstructured) schema.GroupVersionKind {
	var candidates []schema.GroupVersionKind
	for _, obj := range objs {
		if manifest.IDOf(obj).GroupKind() == crdKind && textAt(mapAt(obj.Object, "spec"), "group") == written.Group {
			candidates = append(candidates, written.GroupVersion().WithKind(textAt(mapAt(obj.Object, "spec", "names"), "kind")))
		}
	}
	if builtIn().IsGroupRegistered(written.Group) {
		stable := slices.DeleteFunc(slices.Collect(maps.Keys(builtIn().AllKnownTypes())), func(gvk schema.GroupVersionKind) bool {
			// The groups with a dot gain kinds, and one of those may be named like another group's.
			return gvk.Version != "v1" || gvk.Group != written.Group && strings.Contains(written.Group, ".")
		})
		slices.SortFunc(stable, func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
		candidates = append(candidates, stable...)
	}
	for _, gvk := range candidates {
		if plural, _ := (manifest.Kinds{}).Resource(gvk.GroupKind()); strings.EqualFold(written.Kind, gvk.Kind) || strings.EqualFold(written.Kind, plural) {
			return gvk
		}
	}
	return schema.GroupVersionKind{}
}
