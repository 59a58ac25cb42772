package manifest

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kinds answers what a cluster's discovery would. The zero value knows the built-in kinds and
// well-known custom ones.
type Kinds struct {
	defined map[schema.GroupKind]kindInfo
}

type kindInfo struct {
	namespaced bool
	plural     string
}

// KindsOf also knows the kinds that the CRDs among objs define.
func KindsOf(objs []*unstructured.Unstructured) Kinds {
	kinds := Kinds{defined: map[schema.GroupKind]kindInfo{}}
	for _, obj := range objs {
		if obj.GetKind() != "CustomResourceDefinition" || obj.GroupVersionKind().Group != "apiextensions.k8s.io" {
			continue
		}
		group, _, _ := unstructured.NestedString(obj.Object, "spec", "group")
		kind, _, _ := unstructured.NestedString(obj.Object, "spec", "names", "kind")
		plural, _, _ := unstructured.NestedString(obj.Object, "spec", "names", "plural")
		scope, _, _ := unstructured.NestedString(obj.Object, "spec", "scope")
		if plural == "" {
			plural = guessPlural(kind)
		}
		kinds.defined[schema.GroupKind{Group: group, Kind: kind}] = kindInfo{namespaced: scope != "Cluster", plural: plural}
	}
	return kinds
}

var clusterScopedName = regexp.MustCompile(`^Cluster.|.Class$`)

// Namespaced reports whether objects of the kind live in a namespace. An unknown kind is guessed
// to, unless it is named like ClusterIssuer or StorageClass.
func (k Kinds) Namespaced(kind schema.GroupKind) (namespaced, known bool) {
	if info, known := k.lookup(kind); known {
		return info.namespaced, true
	}
	return !clusterScopedName.MatchString(kind.Kind), false
}

// Resource returns the kind's plural, as RBAC and orphan rules name it. For an unknown kind it is a guess.
func (k Kinds) Resource(kind schema.GroupKind) (plural string, known bool) {
	if info, known := k.lookup(kind); known {
		return info.plural, true
	}
	return guessPlural(kind.Kind), false
}

func (k Kinds) lookup(kind schema.GroupKind) (kindInfo, bool) {
	if info, ok := k.defined[kind]; ok {
		return info, true
	}
	info, ok := knownKinds()[kind]
	return info, ok
}

// guessPlural differs from apimachinery's guess, which makes "gatewaies" of Gateway.
func guessPlural(kind string) string {
	name := strings.ToLower(kind)
	endsIn := func(suffixes ...string) bool {
		for _, suffix := range suffixes {
			if strings.HasSuffix(name, suffix) {
				return true
			}
		}
		return false
	}
	switch {
	case endsIn("ss", "us", "x", "ch", "sh"):
		return name + "es"
	case endsIn("s"):
		return name
	case endsIn("y") && !endsIn("ay", "ey", "oy", "uy"):
		return strings.TrimSuffix(name, "y") + "ies"
	default:
		return name + "s"
	}
}
