package relocate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// member is an object of the set, or one that the set needs beside its own.
type member struct {
	// id is as the input has it.
	id manifest.ID
	// source is nil for an object that is only implied.
	source *unstructured.Unstructured
	// dest is empty for a cluster-scoped object.
	dest   string
	pinned bool
	// doubt explains a dest that may be wrong.
	doubt string
}

// inventory is the evidence by which references are judged.
type inventory struct {
	Options
	members []*member
	byName  map[string][]*member
	// workloads are the members that have Pods.
	workloads []*member
	// distinctive is true when From is unlikely to appear in the set except as a namespace.
	distinctive bool
	// productInNames is how often a name may have From because the product is called that.
	productInNames int
	// vacated are the namespaces that a reference may have to leave.
	vacated []string
	// worksInFrom is true when the set keeps rights in From on purpose.
	worksInFrom bool
}

func survey(objs []*unstructured.Unstructured, opts Options) *inventory {
	set := &inventory{Options: opts, byName: make(map[string][]*member, len(objs))}
	for _, obj := range objs {
		m := &member{id: manifest.IDOf(obj), source: obj}
		set.members = append(set.members, m)
		set.byName[m.id.Name] = append(set.byName[m.id.Name], m)
		if _, ok := manifest.PodSpec(obj); ok {
			set.workloads = append(set.workloads, m)
		}
	}
	set.place(manifest.KindsOf(objs))
	set.distinctive = set.From != "" && set.From != "default" && !set.isProductName(set.From)
	set.productInNames = set.countProduct()
	set.vacate(set.From)
	for _, m := range set.members {
		set.addImplied(m)
		if m.pinned {
			set.vacate(set.To)
			set.vacate(m.id.Namespace)
		}
	}
	return set
}

func (s *inventory) vacate(namespace string) {
	if namespace != "" && !slices.Contains(s.vacated, namespace) {
		s.vacated = append(s.vacated, namespace)
	}
}

// home reports whether the input means the install namespace by this one.
func (s *inventory) home(namespace string) bool {
	return namespace == "" || namespace == s.From || namespace == s.To
}

// find returns the object that a reference means, or nil. An empty kind matches every kind.
func (s *inventory) find(kind, namespace, name string) *member {
	var near *member
	for _, m := range s.byName[name] {
		switch {
		case m.dest == "" || kind != "" && m.id.Kind != kind:
		case m.id.Namespace == namespace:
			return m
		case near == nil && s.home(namespace) && (s.home(m.id.Namespace) || s.home(m.dest)):
			near = m
		}
	}
	return near
}

// referableKinds are the kinds that NAMESPACE/NAME usually means.
var referableKinds = []string{"Secret", "ConfigMap", "Service", "Certificate"}

// findHinted is find for a reference whose key may tell the kind, as --publish-service does.
func (s *inventory) findHinted(key, namespace, name string) *member {
	key = strings.Join(words(key), "")
	for _, kind := range referableKinds {
		if m := s.find(kind, namespace, name); m != nil && strings.Contains(key, strings.ToLower(kind)) {
			return m
		}
	}
	for _, kind := range referableKinds {
		if m := s.find(kind, namespace, name); m != nil {
			return m
		}
	}
	return s.find("", namespace, name)
}
