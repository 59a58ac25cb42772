package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
)

// validateObject refuses what the managed cluster could not even decode. Of a custom kind it knows only the metadata.
func validateObject(obj *unstructured.Unstructured) error {
	id := manifest.IDOf(obj)
	typed, err := builtIn().New(obj.GroupVersionKind())
	if err != nil {
		typed = &metav1.PartialObjectMetadata{}
	}
	text, err := json.Marshal(obj.Object)
	if err == nil {
		err = utiljson.Unmarshal(text, typed)
	}
	if err != nil {
		return fmt.Errorf("%s has a field of the wrong type: %w", id, err)
	}
	if id.Name == "" {
		return fmt.Errorf("a %s has no metadata.name, which a ManifestWork needs: give it one", id.Kind)
	}
	if problems := content.IsPathSegmentName(id.Name); len(problems) > 0 {
		return fmt.Errorf("%s: its name %s", id, problems[0])
	}
	var problems []string
	for _, problem := range metav1validation.ValidateLabels(obj.GetLabels(), field.NewPath("metadata", "labels")) {
		problems = append(problems, problem.Error())
	}
	if len(problems) > 0 {
		return fmt.Errorf("%s: %s", id, slices.Min(problems))
	}
	return nil
}

// takeNamespace removes the install Namespace, which has a work of its own, and keeps its labels and annotations.
func (o *Output) takeNamespace(objs []*unstructured.Unstructured, namespace string) []*unstructured.Unstructured {
	objs = slices.DeleteFunc(objs, func(obj *unstructured.Unstructured) bool {
		if manifest.IDOf(obj) != (manifest.ID{Kind: "Namespace", Name: namespace}) {
			return false
		}
		o.NamespaceLabels = merged(o.NamespaceLabels, obj.GetLabels())
		o.NamespaceAnnotations = merged(o.NamespaceAnnotations, obj.GetAnnotations())
		return true
	})
	// The API server sets this one itself.
	delete(o.NamespaceLabels, corev1.LabelMetadataName)
	// These speak to whoever installs the chart. On the Namespace they would overrule Berth's own records.
	maps.DeleteFunc(o.NamespaceAnnotations, func(key, _ string) bool {
		return strings.HasPrefix(key, helmrelease.HookAnnotation) || strings.HasPrefix(key, stored.Prefix)
	})
	return objs
}

func merged(into, from map[string]string) map[string]string {
	if len(into) == 0 && len(from) > 0 {
		return from
	}
	maps.Copy(into, from)
	return into
}

func asksToBeKept(obj *unstructured.Unstructured) bool {
	annotations := mapAt(obj.Object, "metadata", "annotations")
	_, orphan := annotations[addonv1.DeletionOrphanAnnotationKey]
	return orphan || strings.EqualFold(strings.TrimSpace(textAt(annotations, "helm.sh/resource-policy")), "keep")
}
