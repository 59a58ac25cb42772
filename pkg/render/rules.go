package render

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// pinnedBy answers with the namespace of the last rule that pins the object.
func pinnedBy(rules []addon.Rule) func(manifest.ID) (string, bool) {
	return func(id manifest.ID) (string, bool) {
		for _, rule := range slices.Backward(rules) {
			if rule.PinTo != "" && rule.Matches(id) {
				return rule.PinTo, true
			}
		}
		return "", false
	}
}

// withCopies follows each object with its copies. A namespace that has the object already gets none.
func withCopies(rules []addon.Rule, objs []*unstructured.Unstructured) []*unstructured.Unstructured {
	present := map[manifest.ID]bool{}
	for _, obj := range objs {
		present[manifest.IDOf(obj)] = true
	}
	var all []*unstructured.Unstructured
	for _, obj := range objs {
		all = append(all, obj)
		id := manifest.IDOf(obj)
		for _, namespace := range copyTargets(rules, id) {
			if id.Namespace = namespace; !present[id] {
				present[id] = true
				duplicate := obj.DeepCopy()
				duplicate.SetNamespace(namespace)
				all = append(all, duplicate)
			}
		}
	}
	return all
}

func copyTargets(rules []addon.Rule, id manifest.ID) []string {
	var namespaces []string
	for _, rule := range rules {
		if id.Namespace != "" && rule.Matches(id) {
			namespaces = append(namespaces, rule.CopyTo...)
		}
	}
	return namespaces
}

// treat says how the object is to be handled, from its own annotations and every rule that matches.
func treat(rules []addon.Rule, obj *unstructured.Unstructured) addon.Object {
	treated := addon.Object{Unstructured: obj, Keep: asksToBeKept(obj)}
	for _, rule := range rules {
		if rule.Matches(manifest.IDOf(obj)) {
			treated.Keep = treated.Keep || rule.Keep
			treated.Optional = treated.Optional || rule.Optional
			treated.AgentWrites = append(treated.AgentWrites, rule.AgentWrites...)
			treated.Healthy = cmp.Or(rule.Healthy, treated.Healthy)
		}
	}
	slices.Sort(treated.AgentWrites)
	treated.AgentWrites = slices.Compact(treated.AgentWrites)
	// Kubernetes ignores it beside a name, but a hub refuses a ManifestWork that has it.
	unstructured.RemoveNestedField(obj.Object, "metadata", "generateName")
	markHook(&treated)
	return treated
}

func unusedRules(rules []addon.Rule, objs []*unstructured.Unstructured) []addon.Rule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule addon.Rule) bool {
		return slices.ContainsFunc(objs, func(obj *unstructured.Unstructured) bool { return rule.Matches(manifest.IDOf(obj)) })
	})
}
