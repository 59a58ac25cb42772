package fleet

import (
	"fmt"
	"maps"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/pkg/manifest"
)

var _ = DescribeTable("diff of a container", func(before, after string, want ...Field) {
	pod := func(container string) []byte {
		text, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{apiVersion: v1, kind: Pod, spec: {containers: [{name: c, %s}]}}", container))
		Expect(err).NotTo(HaveOccurred())
		return text
	}

	Expect(diff(manifest.ID{Kind: "Pod"}, pod(before), pod(after))).To(HaveExactElements(want))
},
	Entry("ignores empty fields", "image: a", "image: a, resources: {}, args: [], env: null"),
	Entry("ignores how a quantity is spelt", "resources: {limits: {cpu: 1000m}}", "resources: {limits: {cpu: 1}}"),
	Entry("names a changed value", "image: a", "image: b", Field{"spec.containers[c].image", `"a"`, `"b"`}),
	Entry("pairs items by name", "env: [{name: A, value: x}]", "env: [{name: B}, {name: A, value: z}]",
		Field{"spec.containers[c].env[A].value", `"x"`, `"z"`}, Field{"spec.containers[c].env[B]", "", `{"name":"B"}`}),
	Entry("pairs other items by value", "args: [a, b]", "args: [b, c]",
		Field{"spec.containers[c].args[]", `"a"`, ""}, Field{"spec.containers[c].args[]", "", `"c"`}),
	Entry("sees a new order", "args: [a, b]", "args: [b, a]", Field{"spec.containers[c].args (order)", `["a","b"]`, `["b","a"]`}),
	Entry("sees a repeat", "args: [a]", "args: [a, a]", Field{"spec.containers[c].args", `["a"]`, `["a","a"]`}),
)

func TestDiffIsEmptyOnlyForEqualValues(t *testing.T) {
	RegisterTestingT(t)
	values := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b"}), rapid.SliceOfN(rapid.IntRange(0, 2), 1, 3), 0, 2)
	rapid.Check(t, func(t *rapid.T) {
		before, after := asJSON(values.Draw(t, "before")), asJSON(values.Draw(t, "after"))

		NewWithT(t).Expect(len(diff(manifest.ID{Kind: "Custom"}, before, after)) == 0).To(Equal(string(before) == string(after))) //nolint:ginkgolinter // It asserts an equivalence.
	})
}

func TestDiffShowsNoValueOfASecret(t *testing.T) {
	RegisterTestingT(t)
	values := rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "type"}), rapid.StringMatching(`SECRET[a-z]{2}`), 0, 3)
	rapid.Check(t, func(t *rapid.T) {
		g, field := NewWithT(t), rapid.SampledFrom([]string{"data", "stringData"}).Draw(t, "field")
		secret := func(values map[string]string) []byte {
			return asJSON(map[string]any{"apiVersion": "v1", "kind": "Secret", field: values, "metadata": map[string]any{"annotations": values}})
		}
		before, after := values.Draw(t, "before"), values.Draw(t, "after")

		fields := diff(manifest.ID{Kind: "Secret"}, secret(before), secret(after))

		g.Expect(len(fields) == 0).To(Equal(maps.Equal(before, after))) //nolint:ginkgolinter // It asserts an equivalence.
		g.Expect(string(asJSON(fields))).NotTo(ContainSubstring("SECRET"))
	})
}
