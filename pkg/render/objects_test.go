package render_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

func widgets(schema string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: ` + schema + `}}]
`
}

var _ = Describe("Plain manifests", func() {
	var in render.Input
	BeforeEach(func() {
		in = fromManifests(
			`{apiVersion: v1, kind: Namespace, metadata: {name: old, labels: {tier: infra, kubernetes.io/metadata.name: old},
			  annotations: {openshift.io/node-selector: "", helm.sh/hook: pre-install, berth.dev/marker: copied}}}`,
			"{apiVersion: v1, kind: ServiceAccount, metadata: {name: agent, namespace: old}}",
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: old}}",
			`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: agent},
			  subjects: [{kind: ServiceAccount, name: agent, namespace: old}]}`)
	})

	It("move from the inferred namespace, whose labels and annotations are handed over", func() {
		out := rendered(in)
		Expect(ids(out)).To(Equal([]string{"ServiceAccount team-blue/agent", "ConfigMap team-blue/settings", "ClusterRoleBinding agent"}))
		Expect(typed[rbacv1.ClusterRoleBinding](out.Objects[2]).Subjects[0].Namespace).To(Equal("team-blue"))
		Expect(out.NamespaceLabels).To(Equal(map[string]string{"tier": "infra"}))
		Expect(out.NamespaceAnnotations).To(Equal(map[string]string{"openshift.io/node-selector": ""}))
		Expect(in.Content.Manifests[1].GetNamespace()).To(Equal("old"), "the shared source must not change")
	})

	It("follow every rule that matches", func() {
		in.Definition.Objects = []addon.Rule{
			{Kind: "ConfigMap", Name: "set*", PinTo: "kube-system", Keep: true, AgentWrites: []string{".data"}},
			{Kind: "ConfigMap", CopyTo: []string{"kube-public", "kube-system"}, Optional: true},
			{Kind: "ClusterRoleBinding", CopyTo: []string{"kube-public"}},
		}
		out := rendered(in)
		Expect(ids(out)).To(Equal([]string{
			"ServiceAccount team-blue/agent", "ConfigMap kube-system/settings", "ConfigMap kube-public/settings", "ClusterRoleBinding agent",
		}))
		Expect(out.Objects[1:3]).To(HaveEach(And(HaveField("Keep", true), HaveField("Optional", true), HaveField("AgentWrites", []string{".data"}))))
		Expect(out.Objects[0]).To(And(HaveField("Keep", false), HaveField("Optional", false)))
	})

	It("say that a variable has no effect", func() {
		in.Variables = []addon.Variable{{Name: "SIZE", Path: "size", Value: "1"}}
		Expect(rendered(in).Notices).To(ConsistOf(ContainSubstring("SIZE")))
	})
})

var _ = Describe("An object", func() {
	DescribeTable("is kept when its annotation asks", func(annotation string, keep bool) {
		out := rendered(fromManifests("{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {" + annotation + "}}}"))
		Expect(out.Objects[0].Keep).To(Equal(keep))
	},
		Entry(nil, "helm.sh/resource-policy: keep", true),
		Entry(nil, "helm.sh/resource-policy: delete", false),
		Entry(nil, "addon.open-cluster-management.io/deletion-orphan: ''", true),
	)

	It("loses a generateName beside its name", func() {
		out := rendered(fromManifests("{apiVersion: v1, kind: Secret, metadata: {name: a, generateName: a-}}"))
		Expect(out.Objects[0].Object["metadata"]).To(Equal(map[string]any{"name": "a", "namespace": "team-blue"}))
	})

	It("may be of a kind that is custom, or newer than Berth", func() {
		Expect(rendered(fromManifests("{apiVersion: example.com/v1, kind: secret, metadata: {name: a}}",
			"{apiVersion: apps/v1, kind: Flock, metadata: {name: a}}", "{apiVersion: node.k8s.io/v1, kind: Lease, metadata: {name: a}}")).Objects).To(HaveLen(3))
	})

	It("may be repeated exactly", func() {
		Expect(rendered(fromManifests(configMap("a", "k: v"), configMap("a", "k: v"))).Objects).To(HaveLen(1))
	})

	DescribeTable("is refused", func(text, message string) {
		Expect(failure(fromManifests(text))).To(MatchError(ContainSubstring(message)))
	},
		Entry("without a name", "{apiVersion: v1, kind: Secret, metadata: {generateName: a-}}", "no metadata.name"),
		Entry("when it is repeated with a difference", configMap("a", "k: v")+"---\n"+configMap("a", "k: w"), "ConfigMap team-blue/a appears twice"),
		Entry("with its kind in lower case", "{apiVersion: v1, kind: secret, metadata: {name: a}}", "write kind Secret and apiVersion v1"),
		Entry("with a plural for its kind", "{apiVersion: networking.k8s.io/v1, kind: Ingresses, metadata: {name: a}}", "write kind Ingress and"),
		Entry("without its group", "{apiVersion: v1, kind: Deployment, metadata: {name: a}}", "apiVersion apps/v1"),
		Entry("with capitals in its version", "{apiVersion: V1, kind: Secret, metadata: {name: a}}", "lower case"),
		Entry("with a slip in the source's own kind", widgets("{}")+"---\n{apiVersion: example.com/v1, kind: widget, metadata: {name: a}}", "write kind Widget"),
		Entry("with a number for a string", configMap("a", "k: 1"), "ConfigMap a has a field of the wrong type"),
		Entry("with a bad label", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a, labels: {k: a b}}}", "metadata.labels"),
		Entry("when it is too large", configMap("a", "k: "+strings.Repeat("x", render.MaxObjectBytes)), "ConfigMap team-blue/a has 450 KiB"),
		Entry("when it is only the Namespace", "{apiVersion: v1, kind: Namespace, metadata: {name: team-blue}}", "no object"),
	)
})

var _ = Describe("A CRD's descriptions", func() {
	const described = `{description: %s, properties: {
		description: {type: string, description: a},
		list: {items: {description: a, default: {description: mine}}},
		table: {additionalProperties: {description: a, anyOf: [{description: a}]}}}}`
	const bare = `{properties: {description: {type: string}, list: {items: {default: {description: mine}}}, table: {additionalProperties: {anyOf: [{}]}}}}`
	input := func(description string) render.Input {
		return fromManifests(widgets(fmt.Sprintf(described, description)))
	}

	It("stay when they fit", func() {
		in := input("short")
		Expect(rendered(in).Objects[0].Object).To(Equal(in.Content.Manifests[0].Object))
	})

	It("go on request, leaving what is only named description", func() {
		in := input("short")
		in.Definition.DropCRDDescriptions = true
		Expect(rendered(in)).To(Equal(rendered(fromManifests(widgets(bare)))))
	})

	It("go with a notice when they do not fit", func() {
		out := rendered(input(strings.Repeat("x", render.MaxObjectBytes)))
		Expect(out.Objects).To(Equal(rendered(fromManifests(widgets(bare))).Objects))
		Expect(out.Notices).To(ConsistOf(ContainSubstring("widgets.example.com")))
	})
})

var _ = DescribeTable("An object uses a Secret", func(text string, used bool) {
	obj := rendered(fromManifests(configMap("a", fmt.Sprintf("k: %q", text)))).Objects[0]
	Expect(render.UsesSecret(obj, "pull-keys")).To(Equal(used))
},
	Entry(nil, "pull-keys", true),
	Entry(nil, "--secrets=other,pull-keys", true),
	Entry(nil, "run --secret pull-keys now", true),
	Entry(nil, "secrets:\n- name: pull-keys # ours\n", true),
	Entry(nil, "secrets:\n  - pull-keys\n", true),
	Entry(nil, `{"secrets": ["pull-keys"]}`, true),
	Entry(nil, "set -e\nkubectl get secret pull-keys | tee", true),
	Entry(nil, "Nothing here reads pull-keys at all.", false),
	Entry(nil, "Note: pull-keys is not needed", false),
	Entry(nil, `It does without "pull-keys"`, false),
	Entry(nil, "# name: pull-keys\n", false),
	Entry(nil, "pull-keys-old", false),
)
