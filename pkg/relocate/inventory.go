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
	}
	set.place(manifest.KindsOf(objs))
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

// need is an object that must be in the same namespace as the one that names it.
type need struct{ kind, name string }

// addImplied adds what m needs and the set does not ship, such as a Secret made at run time.
func (s *inventory) addImplied(m *member) {
	origin := m.id.Namespace
	if !s.home(origin) {
		// A pin moves m alone, so nothing that it needs leaves a namespace elsewhere with it.
		origin = m.dest
	}
	for _, n := range slices.Concat(podNeeds(m.source), runTimeObjects(m)) {
		if m.dest == "" || s.find(n.kind, origin, n.name) != nil {
			continue
		}
		id := manifest.ID{Kind: n.kind, Namespace: origin, Name: n.name}
		s.byName[n.name] = append(s.byName[n.name], &member{id: id, dest: m.dest, pinned: m.pinned})
	}
}

func podNeeds(obj *unstructured.Unstructured) []need {
	spec, ok := manifest.PodSpec(obj)
	if !ok {
		return nil
	}
	account := "default"
	for _, key := range []string{"serviceAccount", "serviceAccountName"} {
		if name := textAt(spec, key); name != "" {
			account = name
		}
	}
	needs := []need{{"ServiceAccount", account}}
	visit("", spec, func(key string, value any) {
		ref, ok := value.(fields)
		if !ok {
			return
		}
		switch key {
		case "secret", "secretRef", "secretKeyRef":
			needs = append(needs, need{"Secret", textAt(ref, "name") + textAt(ref, "secretName")})
		case "configMap", "configMapRef", "configMapKeyRef":
			needs = append(needs, need{"ConfigMap", textAt(ref, "name")})
		}
	})
	return needs
}

var kindOfResource = map[string]string{"secrets": "Secret", "configmaps": "ConfigMap", "leases": "Lease", "services": "Service"}

// runTimeObjects are those that appear beside m once it is installed.
func runTimeObjects(m *member) []need {
	var needs []need
	switch m.id.Kind {
	case "Certificate":
		needs = append(needs, need{"Secret", textAt(m.source.Object, "spec", "secretName")})
	case "StatefulSet":
		needs = append(needs, need{"Service", textAt(m.source.Object, "spec", "serviceName")})
	case "Role":
		for rule := range itemsAt[fields](m.source.Object, "rules") {
			for resource := range itemsAt[string](rule, "resources") {
				for name := range itemsAt[string](rule, "resourceNames") {
					if kind, ok := kindOfResource[resource]; ok {
						needs = append(needs, need{kind, name})
					}
				}
			}
		}
	}
	return needs
}

// selectsOwn reports whether a label selector matches a Pod or Service that goes to To.
func (s *inventory) selectsOwn(selector fields) bool {
	return slices.ContainsFunc(s.members, func(m *member) bool {
		return m.dest == s.To && (selectsPods(selector, m.source) ||
			m.id.Kind == "Service" && selects(selector, mappingAt(m.source.Object, "metadata", "labels")))
	})
}

func selectsPods(selector fields, obj *unstructured.Unstructured) bool {
	if _, ok := manifest.PodSpec(obj); !ok {
		return false
	}
	pod := obj.Object
	for _, key := range []string{"jobTemplate", "template"} {
		if template := mappingAt(pod, "spec", key); template != nil {
			pod = template
		}
	}
	return selects(selector, mappingAt(pod, "metadata", "labels"))
}
