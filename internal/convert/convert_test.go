package convert_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/internal/convert"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestConvert(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Convert")
}

// beacon returns the fixture, with each old text replaced by the new one that follows it.
func beacon(replacements ...string) []*unstructured.Unstructured {
	GinkgoHelper()
	text, err := os.ReadFile("testdata/beacon.yaml")
	Expect(err).NotTo(HaveOccurred())
	objs, err := manifest.Decode([]byte(strings.NewReplacer(replacements...).Replace(string(text))))
	Expect(err).NotTo(HaveOccurred())
	return objs
}

func converted(objs []*unstructured.Unstructured) (convert.Result, *addon.Addon) {
	GinkgoHelper()
	result, err := convert.Convert(objs)
	Expect(err).NotTo(HaveOccurred())
	files, dir := fstest.MapFS{}, GinkgoT().TempDir()
	for name, data := range result.Files {
		files[name] = &fstest.MapFile{Data: data}
	}
	Expect(os.CopyFS(dir, files)).To(Succeed())
	a, err := source.Load(context.Background(), dir)
	Expect(err).NotTo(HaveOccurred())
	return result, a
}

// rendered returns one field of the object of a kind, and the notices.
func rendered(a *addon.Addon, in render.Input, kind string, path ...string) (any, []string) {
	GinkgoHelper()
	in.Definition, in.Content, in.ClusterName = &a.Definition, a.Content, "north"
	out, err := render.Render(in)
	Expect(err).NotTo(HaveOccurred())
	i := slices.IndexFunc(out.Objects, func(obj addon.Object) bool { return obj.GetKind() == kind })
	field, _, _ := unstructured.NestedFieldNoCopy(out.Objects[i].Object, path...)
	return field, out.Notices
}

func asYAML(value any, _ []string) []byte {
	text, _ := yaml.Marshal(value)
	return text
}

var _ = Describe("A converted template", func() {
	podOf := func(a *addon.Addon, in render.Input) []byte {
		return asYAML(rendered(a, in, "Deployment", "spec", "template", "spec"))
	}

	It("has OCM's Pod without a config", func() {
		result, a := converted(beacon())
		Expect(result.Warnings).To(BeEmpty())
		Expect(a.Namespace.Default).To(Equal("beacon-system"))
		Expect(podOf(a, render.Input{Namespace: "beacon-system"})).To(MatchYAML(`
serviceAccountName: beacon
nodeSelector: {kubernetes.io/os: linux}
volumes: [{name: hub-kubeconfig, secret: {secretName: beacon-hub-kubeconfig}}]
containers:
  - name: agent
    image: registry.test/beacon:1
    args: [--cluster=north, --hub=/managed/hub-kubeconfig/kubeconfig, --interval=]
    env: [{name: OWN, value: ""}, {name: HUB_KUBECONFIG, value: /managed/hub-kubeconfig/kubeconfig}, {name: CLUSTER_NAME, value: north}]
    volumeMounts: [{name: hub-kubeconfig, mountPath: /managed/hub-kubeconfig}]`))
	})

	It("has OCM's Pod with a config's settings and a custom signer", func() {
		_, a := converted(beacon("  agentSpec:", "    - {type: CustomSigner, customSigner: {signerName: example.com/a, signingCA: {name: ca}}}\n  agentSpec:"))
		in := render.Input{
			Namespace: "team", Variables: []addon.Variable{{Name: "INTERVAL", Path: a.Variables["INTERVAL"], Value: `1: [\n #`}},
			Workloads: render.Workloads{
				Template: render.TemplateFacts{NamespaceNamed: true}, NodePlacement: &addonv1.NodePlacement{NodeSelector: map[string]string{"infra": "yes"}},
				Registries: []addonv1.ImageMirror{{Source: "registry.test", Mirror: "mirror.test"}}, Proxy: addonv1.ProxyConfig{HTTPSProxy: "http://proxy.test", NoProxy: "a"},
			},
		}
		Expect(podOf(a, in)).To(MatchYAML(`
serviceAccountName: beacon
nodeSelector: {infra: "yes"}
volumes: [{name: hub-kubeconfig, secret: {secretName: beacon-hub-kubeconfig}}, {name: cert-example-com-a, secret: {secretName: beacon-example.com-a-client-cert}}]
containers:
  - name: agent
    image: mirror.test/beacon:1
    args: [--cluster=north, --hub=/managed/hub-kubeconfig/kubeconfig, '--interval=1: [\n #']
    env: [{name: OWN, value: team}, {name: HUB_KUBECONFIG, value: /managed/hub-kubeconfig/kubeconfig}, {name: CLUSTER_NAME, value: north}, {name: INSTALL_NAMESPACE, value: team},
      {name: HTTPS_PROXY, value: "http://proxy.test"}, {name: https_proxy, value: "http://proxy.test"}, {name: NO_PROXY, value: a}, {name: no_proxy, value: a}]
    volumeMounts: [{name: hub-kubeconfig, mountPath: /managed/hub-kubeconfig}, {name: cert-example-com-a, mountPath: /managed/example.com-a}]`))
		Expect(asYAML(rendered(a, in, "ClusterRoleBinding", "subjects"))).To(MatchYAML("[{kind: ServiceAccount, name: beacon, namespace: team}]"))
	})

	It("says which settings OCM's way leaves out", func() {
		_, a := converted(beacon("kind: Deployment", "kind: StatefulSet"))
		in := render.Input{Namespace: "team", Workloads: render.Workloads{NodePlacement: &addonv1.NodePlacement{NodeSelector: map[string]string{"infra": "yes"}}}}
		selector, notices := rendered(a, in, "StatefulSet", "spec", "template", "spec", "nodeSelector")
		Expect(selector).NotTo(HaveKey("infra"))
		Expect(notices).To(ConsistOf(ContainSubstring("gets no node placement")))
	})

	It("keeps its permissions and its agent's name, and has a ClusterManagementAddOn without the template", func() {
		result, a := converted(beacon())
		Expect(a.Registration).To(Equal(&addon.Registration{AgentName: "beacon-agent", KubeClient: &addon.KubeClient{
			Permissions: []addon.Permission{{ClusterRole: "beacon-reports"}, {Namespace: "beacon-shared", Role: "reader"}},
		}}))
		Expect(string(result.Files[convert.ManagementFile])).To(And(ContainSubstring("addondeploymentconfigs"), Not(ContainSubstring("addontemplates"))))
	})

	It("keeps what the template orphans or leaves to the agent", func() {
		_, a := converted(beacon("  agentSpec:", `  agentSpec:
    deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{resource: serviceaccounts, name: beacon}]}}
    manifestConfigs:
      - resourceIdentifier: {group: apps, resource: deployments, name: beacon}
        updateStrategy: {type: ServerSideApply, serverSideApply: {ignoreFields: [{condition: OnSpokeChange, jsonPaths: [.spec.replicas]}]}}`))
		Expect(a.Objects).To(ConsistOf(
			addon.Rule{Kind: "ServiceAccount", Name: "beacon", Keep: true}, addon.Rule{Group: "apps", Kind: "Deployment", Name: "beacon", AgentWrites: []string{".spec.replicas"}}))
	})

	It("finds the fields that others write in a kind with an irregular plural", func() {
		_, a := converted(beacon("{apiVersion: v1, kind: ServiceAccount,", "{apiVersion: example.com/v1, kind: Gateway,", "  agentSpec:", `  agentSpec:
    manifestConfigs:
      - resourceIdentifier: {group: example.com, resource: gateways, name: beacon}
        updateStrategy: {type: ServerSideApply, serverSideApply: {ignoreFields: [{jsonPaths: [.spec.port]}]}}`))
		Expect(a.Objects).To(ConsistOf(HaveField("AgentWrites", ConsistOf(".spec.port"))))
	})

	DescribeTable("keeps its namespace if the template does",
		func(old, replacement string, want addon.CleanupPolicy) {
			_, a := converted(beacon(old, replacement))
			Expect(a.Cleanup.Policy).To(Equal(want))
		},
		Entry(nil, "beacon", "beacon", addon.IfCreatedAndUnused),
		Entry(nil, "{name: beacon-system}", "{name: beacon-system, annotations: {addon.open-cluster-management.io/deletion-orphan: ''}}", addon.Never),
		Entry(nil, "  agentSpec:", "  agentSpec:\n    deleteOption: {propagationPolicy: Orphan}", addon.Never),
	)

	It("keeps any text that is no variable", func() {
		pieces := rapid.SampledFrom([]string{
			"{{ .Values }}", "{{ $labels.a }}", "{{", "}}", "{{- fail `x` }}", "<no value>", "\n", "\n---\n", " ", "\t", "\r", `"`, "'", `\`, "#", ": ", "- ", "<<", "=", "y", "1e3", "null", "é", "\u0085", "\u2028", "\x7f",
		})
		texts := rapid.Map(rapid.SliceOfN(pieces, 1, 4), func(parts []string) string { return strings.Join(parts, "") }).Filter(func(text string) bool {
			return !strings.Contains(text, "{{y") && !strings.Contains(text, "{{null")
		})
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			spec := map[string]any{}
			for key, value := range rapid.MapOfN(texts, texts, 1, 8).Draw(t, "fields") {
				spec[key] = value
			}
			objs := beacon()
			_ = unstructured.SetNestedSlice(objs[0].Object, []any{map[string]any{
				"apiVersion": "example.com/v1", "kind": "Note", "metadata": map[string]any{"name": "a"}, "spec": spec,
			}}, "spec", "agentSpec", "workload", "manifests")
			_, a := converted(objs)
			got, _ := rendered(a, render.Input{Namespace: "team"}, "Note", "spec")
			Expect(got).To(Equal(spec))
		})
	})
})

var _ = DescribeTable("Convert warns",
	func(old, replacement, want string) {
		result, _ := converted(beacon(old, replacement))
		Expect(result.Warnings).To(ContainElement(ContainSubstring(want)))
	},
	Entry(nil, "- {apiVersion: v1, kind: ServiceAccount, metadata: {", "- {apiVersion: v1, kind: Pod, metadata: {annotations: {addon.open-cluster-management.io/addon-pre-delete: ''}, ", "no hub credentials"),
	Entry(nil, "{{INTERVAL}}", "{{ INTERVAL }}", "which OCM erases"),
	Entry(nil, "{{INTERVAL}}", "a.beacon-system.svc", "mentions namespace beacon-system"),
	Entry(nil, "namespace: beacon-system}]", "namespace: monitoring}]", "names namespace monitoring"),
)

var _ = DescribeTable("Convert refuses",
	func(old, replacement, want string) {
		Expect(convert.Convert(beacon(old, replacement))).Error().To(MatchError(ContainSubstring(want)))
	},
	Entry(nil, "kind: AddOnTemplate", "kind: Other", "no AddOnTemplate"),
	Entry(nil, "addonName: beacon", "addonName: other", "is not that of AddOnTemplate"),
	Entry(nil, "hubPermissions:", "hubPermission:", "unknown field"),
	Entry(nil, "type: CurrentCluster", "type: Everywhere", "hubPermissions[0]"),
	Entry(nil, "type: KubeClient", "type: Other", "spec.registration[0]"),
	Entry(nil, "  agentSpec:", "  agentSpec:\n    executor: {subject: {type: ServiceAccount}}", "executor"),
	Entry(nil, "  agentSpec:", "  agentSpec:\n    manifestConfigs: [{resourceIdentifier: {resource: secrets, name: a}, updateStrategy: {type: CreateOnly}}]", "CreateOnly"),
	Entry(nil, "  agentSpec:", "    - {type: CustomSigner, customSigner: {signerName: kubernetes.io/kubelet-serving, signingCA: {name: a}}}\n  agentSpec:", "Kubernetes itself"),
	Entry(nil, "name: beacon, namespace: beacon-system}}", "name: beacon, namespace: '{{WHERE}}'}}", "takes a namespace from {{WHERE}}"),
	Entry(nil, "  agentSpec:", "  agentSpec:\n    manifestConfigs: [{resourceIdentifier: {resource: secrets, name: a}, "+
		"updateStrategy: {type: ServerSideApply, serverSideApply: {ignoreFields: [{jsonPaths: [.data]}]}}}]", "matches no manifest"),
	Entry(nil, "kind: Namespace, metadata: {name: beacon-system}", "kind: Namespace", "manifests[0]"),
	Entry(nil, "defaultConfig: {name: beacon-v1}", "defaultConfig: {name: beacon-v2}", "AddOnTemplate beacon-v2"),
	Entry(nil, "resource: addondeploymentconfigs", "resource: widgets", "widgets"),
)
