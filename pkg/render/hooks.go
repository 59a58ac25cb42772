package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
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

var (
	preEvents    = []helmrelease.HookEvent{helmrelease.HookPreInstall, helmrelease.HookPreUpgrade}
	postEvents   = []helmrelease.HookEvent{helmrelease.HookPostInstall, helmrelease.HookPostUpgrade}
	deleteEvents = []helmrelease.HookEvent{helmrelease.HookPreDelete, helmrelease.HookPostDelete}
)

// hook says when Helm would create and delete an object. It is zero for an ordinary one.
type hook struct {
	events   string
	weight   int
	policies []string
}

func hookOf(obj *unstructured.Unstructured) hook {
	// GetAnnotations returns nothing when one value is not text, and an uninstaller would then be installed.
	annotations := mapAt(obj.Object, "metadata", "annotations")
	h := hook{events: textAt(annotations, helmrelease.HookAnnotation), policies: words(textAt(annotations, helmrelease.HookDeleteAnnotation))}
	h.weight, _ = strconv.Atoi(textAt(annotations, helmrelease.HookWeightAnnotation)) // As for Helm, it is 0 unless it is a number.
	if isUninstaller(obj) {
		h.events = helmrelease.HookPreDelete.String()
	}
	return h
}

func words(list string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " "))
}

// among returns those of the events at which the hook runs.
func (h hook) among(events ...helmrelease.HookEvent) []helmrelease.HookEvent {
	own := words(h.events)
	return slices.DeleteFunc(slices.Clone(events), func(event helmrelease.HookEvent) bool { return !slices.Contains(own, event.String()) })
}

func (h hook) has(events ...helmrelease.HookEvent) bool {
	return len(h.among(events...)) > 0
}

// installed reports whether an install or an upgrade creates the object.
func (h hook) installed() bool {
	return h.events == "" || h.has(preEvents...) || h.has(postEvents...)
}

func installed(obj *unstructured.Unstructured) bool {
	return hookOf(obj).installed()
}

func (h hook) deletedOn(policy helmrelease.HookDeletePolicy) bool {
	return h.events != "" && slices.Contains(h.policies, policy.String())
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

// skipHooks leaves out tests and the hooks of Helm's rollback, and names a hook that would have got its name from the cluster.
func skipHooks(objs []*unstructured.Unstructured) (kept []*unstructured.Unstructured, skipped []Hook) {
	for _, obj := range objs {
		h := hookOf(obj)
		if !h.installed() && !h.has(deleteEvents...) {
			skipped = append(skipped, describeHook(obj))
			continue
		}
		if h.events != "" && obj.GetName() == "" {
			obj = obj.DeepCopy()
			obj.SetName(strings.TrimRight(obj.GetGenerateName(), "-."))
		}
		kept = append(kept, obj)
	}
	return kept, skipped
}

// markHook marks a hook Job or Pod as one that runs once, and takes Helm's annotations off any hook.
func markHook(obj *addon.Object) {
	if obj.GroupVersionKind().GroupKind() == jobKind {
		// The work agent would recreate the Job each time its TTL removed it.
		unstructured.RemoveNestedField(obj.Object, "spec", "ttlSecondsAfterFinished")
	}
	h := hookOf(obj.Unstructured)
	if h.events == "" {
		return
	}
	if obj.Once = runsToCompletion(obj.Unstructured); obj.Once {
		// One that is kept could not be deleted for its next run.
		obj.Keep, obj.UpgradeOnly = false, !h.has(helmrelease.HookPreInstall, helmrelease.HookPostInstall)
	}
	removeHookAnnotations(obj.Unstructured)
}

// markLifetimes says of each other hook whether it comes late, and whether it stays. All copies of an object must agree.
func markLifetimes(objs []addon.Object, specs []hook) {
	lasting, early := map[manifest.ID]bool{}, map[manifest.ID]bool{}
	for i, h := range specs {
		if id := manifest.IDOf(objs[i].Unstructured); h.installed() {
			lasting[id] = lasting[id] || !h.deletedOn(helmrelease.HookSucceeded)
			early[id] = early[id] || h.events == "" || h.has(preEvents...)
		}
	}
	for i, obj := range objs {
		if id := manifest.IDOf(obj.Unstructured); !obj.Once {
			objs[i].Transient, objs[i].Late = !lasting[id], lasting[id] && !early[id]
		}
	}
}

// hooksOf orders the hooks as Helm does: by weight, then by name, then by kind.
func hooksOf(objs []addon.Object, specs []hook) []addon.Hook {
	var order []int
	for i, h := range specs {
		if h.events != "" {
			order = append(order, i)
		}
	}
	// As an unsigned number, a kind that Helm does not list comes last.
	rank := func(i int) uint { return uint(slices.Index(releaseutil.InstallOrder, objs[i].GetKind())) }
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(specs[a].weight, specs[b].weight), cmp.Compare(objs[a].GetName(), objs[b].GetName()), cmp.Compare(rank(a), rank(b)))
	})
	var hooks []addon.Hook
	for _, i := range order {
		h := specs[i]
		hooks = append(hooks, addon.Hook{
			Object: objs[i], Events: h.among(slices.Concat(preEvents, postEvents, deleteEvents)...),
			DeleteOnSuccess: h.deletedOn(helmrelease.HookSucceeded), DeleteOnFailure: h.deletedOn(helmrelease.HookFailed),
		})
	}
	return hooks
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
