package render

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

const hookAnnotation = "helm.sh/hook"

var (
	jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}
	podKind = schema.GroupKind{Kind: "Pod"}
)

// SkippedHook is a hook that runs on neither install nor upgrade.
type SkippedHook struct {
	Object manifest.ID
	// Events is the hook's annotation, such as "pre-delete".
	Events string
}

// hook says when Helm would create an object. It is zero for an ordinary one.
type hook struct {
	events           string
	install, upgrade bool
}

func hookOf(obj *unstructured.Unstructured) hook {
	// GetAnnotations returns nothing when one value is not text, and an uninstaller would then be installed.
	events, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", hookAnnotation)
	h := hook{events: events}
	for event := range strings.SplitSeq(strings.ToLower(events), ",") {
		switch strings.TrimSpace(event) {
		case "pre-install", "post-install":
			h.install = true
		case "pre-upgrade", "post-upgrade":
			h.upgrade = true
		}
	}
	return h
}

func skipHooks(objs []*unstructured.Unstructured) (kept []*unstructured.Unstructured, skipped []SkippedHook) {
	kept = slices.DeleteFunc(objs, func(obj *unstructured.Unstructured) bool {
		h := hookOf(obj)
		skip := h.events != "" && !h.install && !h.upgrade
		if skip {
			skipped = append(skipped, SkippedHook{Object: manifest.IDOf(obj), Events: h.events})
		}
		return skip
	})
	return kept, skipped
}

// markHook makes a hook Job or Pod run once, and any other hook an ordinary object.
func markHook(obj *addon.Object) {
	kind := obj.GroupVersionKind().GroupKind()
	if kind == jobKind {
		// The work agent would recreate the Job each time its TTL removed it.
		unstructured.RemoveNestedField(obj.Object, "spec", "ttlSecondsAfterFinished")
	}
	h := hookOf(obj.Unstructured)
	if h.events == "" {
		return
	}
	obj.Once = kind == jobKind || kind == podKind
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
		if strings.HasPrefix(key, hookAnnotation) {
			delete(annotations, key)
		}
	}
	if len(annotations) == 0 {
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations")
	}
}
