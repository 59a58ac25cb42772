package check_test

import (
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/check"
	"github.com/berth-addon/berth/pkg/source"
)

func TestCheck(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Check")
}

// withTemplate returns a sound addon with one more template.
func withTemplate(template string) *addon.Addon {
	GinkgoHelper()
	content, err := source.ChartFS(fstest.MapFS{
		"Chart.yaml":  {Data: []byte("{apiVersion: v2, name: demo, version: 1.0.0}")},
		"values.yaml": {Data: []byte("{size: 1, open: null, table: {a: 1}}")},
		"templates/base.yaml": {Data: []byte(`{{/* no lookup here */}}
{apiVersion: v1, kind: Service, metadata: {name: api, annotations: {note: {{ "lookup" }} }}}`)},
		"templates/more.yaml": {Data: []byte(template)},
	})
	Expect(err).NotTo(HaveOccurred())
	return &addon.Addon{Content: content, Definition: addon.Definition{Name: "demo", Namespace: addon.Namespaces{Default: "home"}}}
}

func finding(severity check.Severity, object, message string) OmegaMatcher {
	return And(HaveField("Severity", severity), HaveField("Object", object),
		HaveField("Message", ContainSubstring(message)), HaveField("Fix", Not(BeEmpty())))
}

var _ = Describe("Check", func() {
	It("finds nothing in a sound chart", func() {
		Expect(check.Check(withTemplate(""))).To(BeEmpty())
	})

	It("finds a patch that matches nothing", func() {
		a := withTemplate("")
		a.Patches = []addon.Patch{{Patch: "{kind: Service, metadata: {name: api}}"}, {Patch: "{kind: Service, metadata: {name: web}}"}}
		Expect(check.Check(a)).To(ConsistOf(finding(check.Warning, "patches[1]", "kind Service, name web")))
	})

	DescribeTable("finds", func(template string, severity check.Severity, object, message string) {
		Expect(check.Check(withTemplate(template))).To(ConsistOf(finding(severity, object, message)))
	},
		Entry("a failed render", `{{ required "set the token" .Values.token }}`, check.Error, "addon demo", "set the token"),
		Entry("a chart tied to one namespace", `{{ if ne .Release.Namespace "home" }}{{ fail "stay home" }}{{ end }}`,
			check.Warning, "addon demo", "stay home"),
		Entry("a lookup that these values do not reach",
			`{{ define "x" }}{{ if .a }}{{ else }}{{ (lookup "v1" "Secret" "" "").data }}{{ end }}{{ end }}`,
			check.Info, "demo/templates/more.yaml", "lookup"),
		Entry("a hard-coded namespace that is the default one",
			`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.a.io}, spec: {service: {name: api, namespace: home}}}`,
			check.Info, "APIService v1.a.io", "hard-codes the namespace home"),
		Entry("an object that stays elsewhere", `{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: other}}`,
			check.Warning, "Secret other/a", "stays in other"),
		Entry("a delete hook", `{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {helm.sh/hook: pre-delete}}}`,
			check.Warning, "Job a", "pre-delete"),
		Entry("a test hook", `{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {helm.sh/hook: test}}}`, check.Info, "Pod a", "test"),
		Entry("a rollback hook", `{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {helm.sh/hook: pre-rollback}}}`,
			check.Warning, "Job a", "never runs"),
		Entry("an object that a hook replaces", `{apiVersion: v1, kind: Service, metadata: {name: api, annotations: {helm.sh/hook: post-install}}}`,
			check.Warning, "Service api", "differing copies"),
		Entry("a question that only a cluster can answer", `{{ if .Capabilities.APIVersions.Has "keda.sh/v1alpha1" }}{{ end }}`,
			check.Info, "API keda.sh/v1alpha1", "asks each cluster"),
		Entry("a claim", `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}}`, check.Warning, "PersistentVolumeClaim a", "move"),
		Entry("a claim template", `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {volumeClaimTemplates: [{}]}}`,
			check.Warning, "StatefulSet a", "move"),
		Entry("a CRD that is too large", `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a},
			spec: {versions: [{schema: {openAPIV3Schema: {description: {{ repeat 500000 "x" }} }}}]}}`,
			check.Warning, "CustomResourceDefinition a", "without descriptions"),
	)

	DescribeTable("warns of a lookup that no cluster will answer", func(arguments, message string) {
		a := withTemplate(`{{ $_ := lookup ` + arguments + ` }}{{ $_ := lookup "v1" "Secret" "other" "allowed" }}`)
		a.LookupSecrets = []string{"other/allowed"}
		Expect(check.Check(a)).To(HaveExactElements(finding(check.Warning, "addon demo", message), HaveField("Severity", check.Info)))
	},
		Entry(nil, `"v1" "Node" "" ""`, "a list of Node"),
		Entry(nil, `"v1" "Secret" "other" "login"`, "Secret other/login"),
	)

	It("finds a mention of the source's namespace that relocation left in doubt", func() {
		a := withTemplate(`{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {watch: old}}`)
		a.Namespace.WrittenFor = "old"
		Expect(check.Check(a)).To(ConsistOf(finding(check.Warning, "ConfigMap a", "data.watch")))
	})

	It("finds rules and variables that have no effect, errors first", func() {
		a := withTemplate("")
		a.Objects = []addon.Rule{{Kind: "Service", Name: "a*", CopyTo: []string{"other"}}, {Kind: "Secret", Name: "tls"}}
		a.Variables = map[string]string{"A": "size", "B": "open", "C": "sise", "D": "size.deeper", "E": "table"}
		Expect(check.Check(a)).To(HaveExactElements(
			finding(check.Error, "variable C", "no value sise"),
			finding(check.Error, "variable D", "not a path"),
			finding(check.Warning, "rule for Secret tls", "matches no object"),
		))
	})

	It("stands in for facts, and finds a misspelt path and an overlay that does not render", func() {
		a := withTemplate(`{{ $_ := required "no region" .Values.open }}{{ if eq .Values.size 2.0 }}{{ fail "too large" }}{{ end }}`)
		a.Facts = []addon.Fact{{Path: "open", From: addon.LabelFact, Key: "region"}, {Path: "opne", From: addon.NameFact}}
		a.Overlays = []addon.Overlay{{Values: map[string]any{"size": 3}}, {Values: map[string]any{"size": 2}}}
		Expect(check.Check(a)).To(ConsistOf(finding(check.Warning, "facts[1]", "no value opne"), finding(check.Warning, "addon demo", "with overlays[1] alone")))
	})

	It("has only information on the greeter example", func(ctx SpecContext) {
		greeter, err := source.Load(ctx, "../../manifests/examples/greeter/addon.yaml")
		Expect(err).NotTo(HaveOccurred())
		const crd = "CustomResourceDefinition greetings.greeter.berth.dev"
		Expect(check.Check(greeter)).To(ConsistOf(
			finding(check.Info, "ValidatingWebhookConfiguration greeter", "kube-system"),
			finding(check.Info, crd, "kube-system"),
			finding(check.Info, crd, "conversion webhook"),
		))
	})
})
