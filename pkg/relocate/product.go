package relocate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// isProductName reports whether the set has reasons to use the word other than as a namespace.
func (s *inventory) isProductName(word string) bool {
	return slices.ContainsFunc(s.members, func(m *member) bool {
		// Other cluster-scoped names do not count: charts add the namespace to keep them unique.
		return m.dest != "" && hasPart(m.id.Name, word) || isProductOf(m, word)
	})
}

// countProduct returns how often a name may have From without meaning the namespace: as often as the workloads' do.
func (s *inventory) countProduct() int {
	leads := func(m *member) bool { return strings.HasPrefix(m.id.Name+"-", s.From+"-") }
	product := s.From == "default" || slices.ContainsFunc(s.workloads, leads) ||
		slices.ContainsFunc(s.members, func(m *member) bool { return isProductOf(m, s.From) })
	if s.From == "" || !product || strings.HasSuffix(s.From, "-system") {
		return 0
	}
	most := 1
	for _, m := range s.workloads {
		most = max(most, s.countFrom(m.id.Name))
	}
	return most
}

// isProductOf reports whether the word is in an API group or an image, which no chart builds from its namespace.
func isProductOf(m *member, word string) bool {
	return m.id.Kind == "CustomResourceDefinition" && hasPart(m.id.Name, word) || hasPart(m.id.Group, word) || runsImage(m.source, word)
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
