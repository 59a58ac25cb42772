package render_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/render"
)

var _ = Describe("A chart", func() {
	It("is a first install of a release named after the addon", func() {
		out := rendered(fromChart(files{
			"templates/a.yaml":            configMap("a", "release: {{ with .Release }}{{ .Name }} {{ .Namespace }} {{ .Service }} {{ .IsInstall }}{{ end }}"),
			"templates/NOTES.txt":         "Thank you: [",
			"templates/db/more-NOTES.txt": "And again.",
		}))
		Expect(data(out, "a")).To(HaveKeyWithValue("release", "agent team-blue Helm true"))
	})

	It("takes the name of its release from the definition", func() {
		in := fromChart(files{"templates/a.yaml": configMap("{{ .Release.Name }}", "k: v")})
		in.Definition.ReleaseName = "by-hand"
		Expect(ids(rendered(in))).To(ConsistOf("ConfigMap team-blue/by-hand"))
	})

	It("takes the input's values over the definition's over its own, and null removes one", func() {
		in := fromChart(files{
			"values.yaml":      "v: {a: chart, b: chart, c: chart, d: chart}",
			"templates/a.yaml": configMap("a", "{{ toJson .Values.v }}"),
		})
		in.Definition.Values = map[string]any{"v": map[string]any{"b": "definition", "c": "definition", "d": nil}}
		in.Values = map[string]any{"v": map[string]string{"c": "input"}}
		Expect(data(rendered(in), "a")).To(Equal(map[string]any{"a": "chart", "b": "definition", "c": "input"}))
	})

	It("may trim the line break after a document marker, as Helm allows", func() {
		in := fromChart(files{"templates/a.yaml": configMap("a", "k: v") + "---\n{{- /* trims */ -}}\n" + configMap("b", "k: v")})
		Expect(ids(rendered(in))).To(Equal([]string{"ConfigMap team-blue/a", "ConfigMap team-blue/b"}))
	})

	DescribeTable("ends a block scalar as Helm does", func(scalar, want string) {
		Expect(data(rendered(fromChart(files{"templates/a.yaml": configMap("a", scalar) + "{{- /* trims */ -}}"})), "a")).To(HaveKeyWithValue("k", want))
	}, Entry(nil, "k: |\n  line", "line\n"), Entry(nil, "k: >\n  line", "line\n"), Entry(nil, "k: |-\n  line", "line"))

	DescribeTable("is refused",
		func(chart files, message string) {
			Expect(failure(fromChart(chart))).To(MatchError(ContainSubstring(message)))
		},
		Entry("when it renders nothing", files{"templates/a.yaml": "# nothing"}, "no object"),
		Entry("with the line of a failing template", files{"templates/a.yaml": "\n\n{{ fail `stop` }}"}, "demo/templates/a.yaml:3"),
		Entry("with the file of broken YAML", files{"templates/a.yaml": "a: [b"}, "demo/templates/a.yaml"),
		Entry("for an older cluster", files{"Chart.yaml": chartYAML + "kubeVersion: '>=1.35.0'"}, "needs Kubernetes >=1.35.0"),
	)

	DescribeTable("draws a warning for an API that only the cluster could know of", func(question string, warnings int) {
		in := fromChart(files{"templates/a.yaml": configMap("a", "k: '{{ $apis := .Capabilities.APIVersions }}{{ "+question+" }}'")})
		in.Definition.APIVersions = []string{"cert-manager.io/v1"}
		Expect(rendered(in).Warnings).To(HaveLen(warnings))
	},
		Entry(nil, `$apis.Has (print "keda.sh/" "v1")`, 1),
		Entry(nil, `or ($apis.Has "keda.sh/v1") ($apis.Has "keda.sh/v1") ($apis.Has "gateway.networking.k8s.io/v1")`, 2),
		Entry(nil, `has "keda.sh/v1" $apis`, 1),
		Entry(nil, `and false ($apis.Has "keda.sh/v1")`, 0),
		Entry(nil, `$apis.Has "cert-manager.io/v1"`, 0),
		Entry(nil, `$apis.Has "networking.k8s.io/v1beta1"`, 0),
		Entry(nil, `$apis.Has "route.openshift.io/v1"`, 1),
	)

	It("can use its capabilities in every way that Helm allows", func() {
		out := rendered(fromChart(files{"templates/a.yaml": configMap("a", `k: {{ with deepCopy .Capabilities }}{{ .KubeVersion }} {{ .KubeVersion.GitVersion }}`+
			` {{ .APIVersions.Has "a.b/v1" }} {{ has "v1" .APIVersions }} {{ last .APIVersions }} {{ has 1 (list 1) }} {{ hasPrefix "v4" .HelmVersion.Version }}{{ end }}`)}))
		Expect(data(out, "a")).To(HaveKeyWithValue("k", "v1.34.3 v1.34.3 false true v1/ServiceAccount true true"))
	})

	DescribeTable("sees the managed cluster's APIs",
		func(version string, openShift bool, api string, served bool) {
			in := fromChart(files{"templates/a.yaml": configMap("a", fmt.Sprintf("has: '{{ .Capabilities.APIVersions.Has %q }}'", api))})
			in.KubeVersion, in.OpenShift = version, openShift
			in.Definition.APIVersions = []string{"cert-manager.io/v1/Issuer"}
			Expect(data(rendered(in), "a")).To(HaveKeyWithValue("has", fmt.Sprint(served)))
		},
		Entry(nil, "v1.34.3-gke.100", false, "policy/v1/PodDisruptionBudget", true),
		Entry(nil, "", false, "apps/v1", true),
		Entry(nil, "v1.34.3", false, "apiregistration.k8s.io/v1", true),
		Entry(nil, "v1.24.0", false, "policy/v1beta1", true),
		Entry(nil, "v1.25.0", false, "policy/v1beta1", false),
		Entry(nil, "v1.29.0", false, "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy", false),
		Entry(nil, "v1.29.0", false, "admissionregistration.k8s.io/v1beta1/ValidatingAdmissionPolicy", false),
		Entry(nil, "v1.30.0", false, "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy", true),
		Entry(nil, "v1.34.3", false, "security.openshift.io/v1", false),
		Entry(nil, "v1.34.3+abc", true, "security.openshift.io/v1", true),
		Entry(nil, "v1.34.3", false, "cert-manager.io/v1", true),
	)
})

var _ = Describe("Subcharts", func() {
	var in render.Input
	BeforeEach(func() {
		in = fromChart(files{
			"Chart.yaml": chartYAML + `dependencies:
- {name: db, version: 1.0.0, alias: store, condition: store.enabled, import-values: [{child: shared, parent: imported}]}
- {name: ui, version: 1.0.0, tags: [extras]}`,
			"values.yaml":                  "{store: {enabled: true}, tags: {extras: false}, imported: {}}",
			"templates/a.yaml":             configMap("parent", "host: '{{ .Values.imported.host }}'"),
			"charts/db/Chart.yaml":         "{apiVersion: v2, name: db, version: 1.0.0}",
			"charts/db/values.yaml":        "{shared: {host: db-0}, size: 1}",
			"charts/db/values.schema.json": `{"properties": {"size": {"type": "integer"}}}`,
			"charts/db/crds/a.yaml":        widgets("{type: object}"),
			"charts/db/templates/a.yaml":   configMap("{{ .Chart.Name }}", "k: v"),
			"charts/ui/Chart.yaml":         "{apiVersion: v2, name: ui, version: 1.0.0}",
			"charts/ui/templates/a.yaml":   configMap("ui", "k: v"),
		})
	})
	byDefault := []string{"CustomResourceDefinition widgets.example.com", "ConfigMap team-blue/store", "ConfigMap team-blue/parent"}
	flipped := map[string]any{"store": map[string]any{"enabled": false}, "tags": map[string]any{"extras": true}}

	It("bring their CRDs, aliases and exported values", func() {
		Expect(ids(rendered(in))).To(Equal(byDefault))
		Expect(data(rendered(in), "parent")).To(HaveKeyWithValue("host", "db-0"))
	})

	It("follow conditions and tags, however many renders share the chart", func() {
		other := in
		other.Values = flipped
		var renders sync.WaitGroup
		for range 8 {
			renders.Go(func() {
				defer GinkgoRecover()
				Expect(ids(rendered(other))).To(Equal([]string{"ConfigMap team-blue/ui", "ConfigMap team-blue/parent"}))
				Expect(ids(rendered(in))).To(Equal(byDefault))
			})
		}
		renders.Wait()
	})

	It("have their values checked against their own schema", func() {
		in.Values = map[string]any{"store": map[string]any{"size": "large"}}
		Expect(failure(in)).To(MatchError(And(ContainSubstring("schema of chart store"), ContainSubstring("/size"))))
	})
})

var _ = It("checks a values schema without fetching what it refers to", func() {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	DeferCleanup(server.Close)
	in := fromChart(files{
		"values.yaml":      "{remote: 1, local: 1}",
		"templates/a.yaml": configMap("a", "k: v"),
		"values.schema.json": `{"$defs": {"count": {"type": "integer"}}, "properties": {
			"remote": {"$ref": "` + server.URL + `/k8s.json#/definitions/x"}, "local": {"$ref": "#/$defs/count"}}}`,
	})
	Expect(rendered(in).Warnings).To(ConsistOf(ContainSubstring(server.URL)))

	in.Values = map[string]any{"local": "one"}
	Expect(failure(in)).To(MatchError(ContainSubstring("/local")))
	Expect(requests.Load()).To(BeZero())
})
