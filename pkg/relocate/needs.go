package relocate

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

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
		if m.dest == "" || n.name == "" || s.ofCluster(s.From, n.name) || s.find(n.kind, origin, n.name) != nil {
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
