package relocate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

func (s *inventory) hasWorkload(name string) bool {
	return slices.ContainsFunc(s.workloads, func(m *member) bool { return m.id.Name == name })
}

// isProductName reports whether the set has reasons to use the word other than as a namespace.
func (s *inventory) isProductName(word string) bool {
	return slices.ContainsFunc(s.members, func(m *member) bool {
		// Other cluster-scoped names do not count: charts add the namespace to keep them unique.
		return m.dest != "" && hasPart(m.id.Name, word) || isProductOf(m, word)
	})
}

func runsImage(obj *unstructured.Unstructured, word string) bool {
	spec, _ := manifest.PodSpec(obj)
	found := false
	visit("", spec, func(key string, value any) {
		image, _ := value.(string)
		found = found || key == "image" && strings.Contains(image, word)
	})
	return found
}

var separators = strings.NewReplacer("_", "-", ".", "-")

// hasPart reports whether part stands in name between hyphens, underscores or dots.
func hasPart(name, part string) bool {
	return strings.Contains("-"+separators.Replace(name)+"-", "-"+part+"-")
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
