package relocate

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

func (s *inventory) hasWorkload(name string) bool {
	return slices.ContainsFunc(s.workloads, func(m *member) bool { return m.id.Name == name })
}

// actsEverywhere reports whether m's Pods run under an account with a ClusterRoleBinding.
func (s *inventory) actsEverywhere(m *member) bool {
	needs := podNeeds(m.source)
	for _, binding := range s.members {
		if binding.id.Kind != "ClusterRoleBinding" {
			continue
		}
		for subject := range itemsAt[fields](binding.source.Object, "subjects") {
			if subject["kind"] == "ServiceAccount" && slices.Contains(needs, need{"ServiceAccount", textAt(subject, "name")}) {
				return true
			}
		}
	}
	return false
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

// selects reports whether labels has every pair of selector.
func selects(selector, labels fields) bool {
	for key := range selector {
		if _, ok := labels[key]; !ok || textAt(labels, key) != textAt(selector, key) {
			return false
		}
	}
	return true
}
