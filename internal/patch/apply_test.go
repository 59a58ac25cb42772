package patch_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/internal/patch"
	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	web = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: sea, labels: {tier: front}},
  spec: {template: {spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}}}`
	buoy   = `{apiVersion: sea.example/v1, kind: Buoy, metadata: {name: web, namespace: sea, annotations: {lit: "yes"}}, spec: {depth: "2", lamps: [{name: a}, {name: b}]}}`
	pinned = `{apiVersion: v1, kind: ConfigMap, metadata: {name: web.conf, namespace: edge}}`
	role   = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}`
)

var options = patch.Options{Namespace: "sea", WrittenFor: "kube-system", Validate: func(*unstructured.Unstructured) error { return nil }}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func objects(texts ...string) []*unstructured.Unstructured {
	return must(manifest.Decode([]byte(strings.Join(texts, "\n---\n"))))
}

func apply(p patch.Patch, objs []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	objs, _, err := patch.Apply([]patch.Patch{p}, objs, options)
	return objs, err
}

func onAll(text string) patch.Patch { return patch.Patch{Patch: text, Target: &patch.Target{}} }

var _ = DescribeTable("A patch",
	func(before, text, old, replacement string) {
		objs := objects(before)
		Expect(before).To(ContainSubstring(old))
		Expect(apply(onAll(text), objs)).To(Equal(objects(strings.Replace(before, old, replacement, 1))))
		Expect(objs).To(Equal(objects(before)), "the input is shared")
	},
	Entry("merges containers by name", web, "spec: {template: {spec: {containers: [{name: a, image: c}]}}}", "image: a", "image: c"),
	Entry("adds a container", web, "spec: {template: {spec: {containers: [{name: c, image: c}]}}}", "[", "[{name: c, image: c}, "),
	Entry("deletes a container", web, "spec: {template: {spec: {containers: [{name: b, $patch: delete}]}}}", ", {name: b, image: b}", ""),
	Entry("replaces the containers on request", web, "spec: {template: {spec: {containers: [{$patch: replace}, {name: b, image: b}]}}}", "{name: a, image: a}, ", ""),
	Entry("leaves other lists as they are", strings.Replace(web, "image: a", "image: a, ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]", 1),
		"spec: {template: {spec: {containers: [{name: a, image: c}]}}}", "image: a", "image: c"),
	Entry("removes a field with null", web, "metadata: {labels: null}", ", labels: {tier: front}", ""),
	Entry("keeps the identity of its target", web, "{apiVersion: v1, kind: Any, metadata: {name: any, namespace: any, labels: {tier: back}}}", "front", "back"),
	Entry("replaces a custom resource's list", buoy, "spec: {lamps: [{name: c}]}", "{name: a}, {name: b}", "{name: c}"),
	Entry("replaces a mapping on request", buoy, "spec: {$patch: replace, depth: '2'}", ", lamps: [{name: a}, {name: b}]", ""),
	Entry("puts a number in the place of text", buoy, "spec: {depth: 3}", `"2"`, "3"),
	Entry("is a JSON patch in YAML", buoy, "- {op: remove, path: /spec/lamps/0}", "{name: a}, ", ""),
	Entry("is a JSON patch in JSON", buoy, `[{"op": "add", "path": "/spec/lamps/-", "value": {"name": "c"}}]`, "{name: b}", "{name: b}, {name: c}"),
	Entry("names the install namespace", buoy, "spec: {depth: a.$(INSTALL_NAMESPACE).svc, $(INSTALL_NAMESPACE): $(POD)}", `"2"`, "a.sea.svc, sea: $(POD)"),
)

var _ = DescribeTable("A patch deletes what it selects",
	func(text string, target *patch.Target, left ...string) {
		Expect(apply(patch.Patch{Patch: text + "\n$patch: delete", Target: target}, objects(web, buoy, pinned, role))).To(Equal(objects(left...)))
	},
	Entry("by its own name", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}", nil, buoy, pinned, role),
	Entry("by the names of several documents", "kind: Buoy\nmetadata: {name: web}\n$patch: delete\n---\nkind: ClusterRole\nmetadata: {name: reader}", nil, web, pinned),
	Entry("by its own name, which is no pattern", "kind: Buoy\nmetadata: {name: w.b}", nil, web, buoy, pinned, role),
	Entry("by a whole name", "", &patch.Target{Name: "web"}, pinned, role),
	Entry("by a pattern", "", &patch.Target{Kind: "Buoy|Config.*"}, web, role),
	Entry("by group and version", "", &patch.Target{Group: "apps", Version: "v1"}, buoy, pinned, role),
	Entry("by label", "", &patch.Target{LabelSelector: "tier in (front)"}, buoy, pinned, role),
	Entry("by annotation", "", &patch.Target{AnnotationSelector: "lit=yes"}, web, pinned, role),
	Entry("in the install namespace", "", &patch.Target{Namespace: "$(INSTALL_NAMESPACE)"}, pinned, role),
	Entry("in the namespace that the source was written for", "kind: Buoy\nmetadata: {name: web, namespace: kube-system}", nil, web, pinned, role),
	Entry("in another namespace", "", &patch.Target{Namespace: "edge"}, web, buoy, role),
)

var _ = DescribeTable("A patch fails by name",
	func(obj, text, want string) {
		Expect(apply(onAll(text), objects(obj))).Error().To(MatchError(And(ContainSubstring("patches[0] fails on "), ContainSubstring(want))))
	},
	Entry("on a missing field", web, "- {op: replace, path: /spec/strategy/type, value: a}", "Deployment sea/web: replace operation does not apply"),
	Entry("on a test", web, "- {op: test, path: /kind, value: Pod}", "test failed"),
	Entry("on a list for a mapping", web, "spec: [a]", "wrong node kind"),
	Entry("on an unknown directive", web, "spec: {$patch: remove}", "unknown patch strategy"),
	Entry("on a directive that would reach the cluster", buoy, "spec: {lamps: [{name: a, $patch: delete}]}", "$patch has no effect"),
	Entry("on a container without a name", web, "spec: {template: {spec: {containers: [{image: c}]}}}", "an item of containers has no name"),
	Entry("on a move", web, "- {op: replace, path: /metadata/namespace, value: edge}", "use a rule with pinTo"),
	Entry("on copies that double the object", buoy, strings.Repeat("- {op: copy, from: /spec, path: /spec/lamps/-}\n", 40), "exceeding the limit"),
)

var _ = Describe("Apply", func() {
	It("applies patches in order, and reports each document that matches nothing", func() {
		objs, unused, err := patch.Apply([]patch.Patch{
			{Patch: "$patch: delete", Target: &patch.Target{Kind: "Buoy"}},
			{Patch: "{kind: Deployment, metadata: {name: web}}\n---\n{apiVersion: sea.example/v1, kind: Buoy, metadata: {name: web}}"},
		}, objects(web, buoy), options)

		Expect(objs, err).To(Equal(objects(web)))
		Expect(unused).To(ConsistOf(patch.Unused{Name: "patches[1]", Target: "group sea.example, version v1, kind Buoy, name web"}))
	})

	It("keeps a namespace that looks like a number as text", func() {
		opts := options
		opts.Namespace = "123"
		objs, _, err := patch.Apply([]patch.Patch{onAll("home: $(INSTALL_NAMESPACE)")}, objects(role), opts)
		Expect(objs, err).To(ConsistOf(HaveField("Object", HaveKeyWithValue("home", "123"))))
	})
})

func TestValuesKeepTheirType(t *testing.T) {
	text := rapid.OneOf(rapid.SampledFrom([]string{"yes", "1e3", "0777", "null", "~", "1:30", "2001-12-14", "a\n b\n", "\n\ta"}),
		rapid.StringOf(rapid.RuneFrom([]rune("ay01.e-:#=|'\" \t\r\n\x7f\u0085\u2028"))))
	value := rapid.OneOf(text.AsAny(), rapid.SampledFrom([]any{true, 0.5, 1e30, int64(1000000), int64(math.MaxInt64)}))
	rapid.Check(t, func(t *rapid.T) {
		key := text.Filter(func(key string) bool { return key != "" }).Draw(t, "key")
		kept, old, added := value.Draw(t, "kept"), value.Draw(t, "old"), value.Draw(t, "added")
		holding := func(spec map[string]any) []*unstructured.Unstructured {
			objs := objects(buoy)
			objs[0].Object["spec"], objs[0].Object["kept"] = spec, map[string]any{key: kept, "list": []any{kept, nil}, "none": nil}
			return objs
		}
		spec := map[string]any{"changed": added, key: added}
		for _, p := range []any{map[string]any{"spec": spec}, []any{map[string]any{"op": "add", "path": "/spec", "value": spec}}} {
			NewWithT(t).Expect(apply(onAll(string(must(json.Marshal(p)))), holding(map[string]any{"changed": old}))).To(Equal(holding(spec)))
		}
	})
}
