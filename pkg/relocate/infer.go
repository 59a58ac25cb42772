package relocate

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Infer returns the namespace that a set of plain manifests was written for.
// ok is false when the set does not say, or says two things equally.
func Infer(objs []*unstructured.Unstructured) (namespace string, ok bool) {
	kinds := manifest.KindsOf(objs)
	references, others, namespaces := votes{}, votes{}, votes{}
	for _, ref := range ownReferences(objs) {
		if ref.targetNamespace == "" || ref.targetNamespace == ref.namespace {
			references.add(ref.namespace)
		}
	}
	for _, obj := range objs {
		id := manifest.IDOf(obj)
		namespaced, _ := kinds.Namespaced(id.GroupKind())
		switch {
		case id.Group == "" && id.Kind == "Namespace":
			namespaces.add(id.Name)
		case namespaced && id.Kind != "Role" && id.Kind != "RoleBinding":
			// Rights are often granted in another namespace, so they are no evidence.
			others.add(id.Namespace)
		}
	}
	workloads := workloadNamespaces(objs)
	if len(workloads) == 1 && workloads[""] > 0 {
		// The agent goes wherever it is applied, so an object that names a shared namespace is there on purpose.
		for namespace := range others {
			if shared(namespace) {
				delete(others, namespace)
			}
		}
	}
	delete(workloads, "")
	return elect(workloads, references, others, namespaces)
}

// InferStale returns the namespace that parts of a chart still name, although it was rendered
// for another.
func InferStale(objs []*unstructured.Unstructured, renderedFor string) (namespace string, ok bool) {
	workloads := workloadNamespaces(objs)
	if len(workloads) > 0 && workloads[""]+workloads[renderedFor] == 0 {
		// The chart ignores its release namespace.
		return Infer(objs)
	}
	stale := votes{}
	for _, ref := range ownReferences(objs) {
		atHome := ref.targetNamespace == "" || ref.targetNamespace == renderedFor
		// Where the chart has Pods in a second namespace, it is there on purpose.
		stranded := ref.targetNamespace == ref.namespace && workloads[ref.namespace] == 0 && ref.servesPods(objs)
		if ref.namespace != renderedFor && (atHome || stranded) {
			stale.add(ref.namespace)
		}
	}
	return elect(stale)
}

// votes counts the evidence for each namespace.
type votes map[string]int

func (v votes) add(namespace string) {
	// A placeholder such as $(NAMESPACE) is no candidate.
	if len(validation.IsDNS1123Label(namespace)) == 0 {
		v[namespace]++
	}
}

// elect returns the leader of the first round with votes. Later rounds break a tie.
func elect(rounds ...votes) (string, bool) {
	var tied []string
	for _, round := range rounds {
		var leaders []string
		most := 0
		for namespace, count := range round {
			switch {
			case tied != nil && !slices.Contains(tied, namespace):
			case count > most:
				leaders, most = []string{namespace}, count
			case count == most:
				leaders = append(leaders, namespace)
			}
		}
		if len(leaders) == 1 {
			return leaders[0], true
		}
		if leaders != nil {
			tied = leaders
		}
	}
	return "", false
}

// workloadNamespaces counts those without a namespace under "".
func workloadNamespaces(objs []*unstructured.Unstructured) votes {
	found := votes{}
	for _, obj := range objs {
		if _, ok := manifest.PodSpec(obj); ok {
			found[obj.GetNamespace()]++
		}
	}
	return found
}

// ownReference names a Service or ServiceAccount that the set has, in some namespace.
type ownReference struct {
	namespace       string
	target          *unstructured.Unstructured
	targetNamespace string
}

// servesPods reports whether the target is of use only beside the set's Pods.
func (r ownReference) servesPods(objs []*unstructured.Unstructured) bool {
	selector := mappingAt(r.target.Object, "spec", "selector")
	return slices.ContainsFunc(objs, func(obj *unstructured.Unstructured) bool {
		if r.target.GetKind() == "Service" {
			return len(selector) == 0 || selectsPods(selector, obj)
		}
		return slices.Contains(podNeeds(obj), need{"ServiceAccount", r.target.GetName()})
	})
}

func ownReferences(objs []*unstructured.Unstructured) []ownReference {
	own := map[need][]*unstructured.Unstructured{}
	for _, obj := range objs {
		if kind := obj.GetKind(); kind == "Service" || kind == "ServiceAccount" {
			key := need{kind, obj.GetName()}
			own[key] = append(own[key], obj)
		}
	}
	var refs []ownReference
	for _, obj := range objs {
		visit("", searchable(obj), func(key string, value any) {
			for _, id := range referencesIn(key, value) {
				if targets := own[need{id.Kind, id.Name}]; targets != nil {
					target := targets[max(0, slices.IndexFunc(targets, func(t *unstructured.Unstructured) bool { return t.GetNamespace() == id.Namespace }))]
					refs = append(refs, ownReference{namespace: id.Namespace, target: target, targetNamespace: target.GetNamespace()})
				}
			}
		})
	}
	return refs
}

var (
	serviceHost = regexp.MustCompile(`([a-z0-9-]+)\.([a-z0-9-]+)\.svc\b`)
	accountUser = regexp.MustCompile(`system:serviceaccount:([a-z0-9-]+):([a-z0-9.-]+)`)
)

// referencesIn returns the Services and ServiceAccounts that a value names beyond doubt.
func referencesIn(key string, value any) []manifest.ID {
	var ids []manifest.ID
	switch value := value.(type) {
	case fields:
		if namespace, ok := value["namespace"].(string); ok && key != "metadata" {
			kind := textAt(value, "kind")
			if kind == "" {
				kind = kindOfKey(key)
			}
			ids = append(ids, manifest.ID{Kind: kind, Namespace: namespace, Name: textAt(value, "name")})
		}
	case string:
		if strings.Contains(value, ".svc") {
			for _, match := range serviceHost.FindAllStringSubmatch(value, -1) {
				ids = append(ids, manifest.ID{Kind: "Service", Namespace: match[2], Name: match[1]})
			}
		}
		if strings.Contains(value, "system:serviceaccount:") {
			for _, match := range accountUser.FindAllStringSubmatch(value, -1) {
				ids = append(ids, manifest.ID{Kind: "ServiceAccount", Namespace: match[1], Name: match[2]})
			}
		}
	}
	return ids
}
