package render

import (
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

var (
	jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}
	podKind = schema.GroupKind{Kind: "Pod"}
)

// Hook is a Helm hook, as the source wrote it.
type Hook struct {
	Object manifest.ID
	// Events is the hook's annotation, such as "pre-delete".
	Events string
	// Weight is empty when the hook has none.
	Weight string
}

func describeHook(obj *unstructured.Unstructured) Hook {
	weight := textAt(mapAt(obj.Object, "metadata", "annotations"), helmrelease.HookWeightAnnotation)
	return Hook{Object: manifest.IDOf(obj), Events: hookOf(obj).events, Weight: weight}
}

// hook says when Helm would create an object. It is zero for an ordinary one.
type hook struct {
	events                        string
	install, postInstall, upgrade bool
}

func hookOf(obj *unstructured.Unstructured) hook {
	// GetAnnotations returns nothing when one value is not text, and an uninstaller would then be installed.
	events, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", helmrelease.HookAnnotation)
	if isUninstaller(obj) {
		events = helmrelease.HookPreDelete.String()
	}
	h := hook{events: events}
	for event := range strings.SplitSeq(strings.ToLower(events), ",") {
		switch helmrelease.HookEvent(strings.TrimSpace(event)) {
		case helmrelease.HookPreInstall:
			h.install = true
		case helmrelease.HookPostInstall:
			h.install, h.postInstall = true, true
		case helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade:
			h.upgrade = true
		}
	}
	return h
}

// isUninstaller reports whether OCM would run the object before an addon is deleted. It installs any other kind.
func isUninstaller(obj *unstructured.Unstructured) bool {
	// Older releases of OCM had this label, and the present one takes its annotation as a label too.
	const formerKey = "open-cluster-management.io/addon-pre-delete"
	_, annotated := mapAt(obj.Object, "metadata", "annotations")[addonv1.AddonPreDeleteHookAnnotationKey]
	_, labelled := mapAt(obj.Object, "metadata", "labels")[addonv1.AddonPreDeleteHookAnnotationKey]
	_, formerly := mapAt(obj.Object, "metadata", "labels")[formerKey]
	return runsToCompletion(obj) && (annotated || labelled || formerly)
}

func runsToCompletion(obj *unstructured.Unstructured) bool {
	kind := obj.GroupVersionKind().GroupKind()
	return kind == jobKind || kind == podKind
}

func skipHooks(objs []*unstructured.Unstructured) (kept []*unstructured.Unstructured, skipped []Hook) {
	kept = slices.DeleteFunc(objs, func(obj *unstructured.Unstructured) bool {
		h := hookOf(obj)
		skip := h.events != "" && !h.install && !h.upgrade
		if skip {
			skipped = append(skipped, describeHook(obj))
		}
		return skip
	})
	return kept, skipped
}

// runsOnce reports whether the object is a hook that Helm would wait for.
func runsOnce(obj *unstructured.Unstructured) bool {
	return hookOf(obj).events != "" && runsToCompletion(obj)
}

// markHook makes a hook Job or Pod run once, and any other hook an ordinary object.
func markHook(obj *addon.Object) {
	if obj.GroupVersionKind().GroupKind() == jobKind {
		// The work agent would recreate the Job each time its TTL removed it.
		unstructured.RemoveNestedField(obj.Object, "spec", "ttlSecondsAfterFinished")
	}
	h := hookOf(obj.Unstructured)
	if h.events == "" {
		return
	}
	obj.Once = runsOnce(obj.Unstructured)
	obj.UpgradeOnly = obj.Once && !h.install
	if !obj.Once {
		removeHookAnnotations(obj.Unstructured)
	}
}

// nameHooks gives each upgrade hook a name that is new with every change, which is what makes it run again.
func nameHooks(objs []addon.Object, revision string) error {
	for _, obj := range objs {
		if !obj.Once {
			continue
		}
		if hookOf(obj.Unstructured).upgrade {
			sum, err := digest([]any{revision, obj.Object})
			if err != nil {
				return err
			}
			obj.SetName(withSuffix(obj.GetName(), sum[:8]))
		}
		removeHookAnnotations(obj.Unstructured)
	}
	return nil
}

// withSuffix stays within a label's length, because a Job's name becomes a label of its Pods.
func withSuffix(name, suffix string) string {
	room := content.LabelValueMaxLength - len(suffix) - 1
	return strings.TrimRight(name[:min(len(name), room)], "-.") + "-" + suffix
}

func removeHookAnnotations(obj *unstructured.Unstructured) {
	annotations := mapAt(obj.Object, "metadata", "annotations")
	for key := range annotations {
		if strings.HasPrefix(key, helmrelease.HookAnnotation) {
			delete(annotations, key)
		}
	}
	if len(annotations) == 0 {
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations")
	}
}
