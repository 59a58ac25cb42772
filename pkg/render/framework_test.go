package render_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

var _ = Describe("The addon-framework's values", func() {
	writing := func(values, text string) render.Input {
		in := fromChart(files{
			"values.yaml":      values,
			"templates/_h.tpl": `{{ define "name" }}{{ .clusterName }}{{ end }}`,
			"templates/a.yaml": configMap("a", "k: |-\n  <"+text+">"),
		})
		in.ClusterName = "north"
		return in
	}

	DescribeTable("are given to a chart that needs them", func(values, text, want string) {
		in := writing(values, text)
		Expect(data(rendered(in), "a")).To(HaveKeyWithValue("k", "<"+want+">"))
		Expect(render.UsesClusterName(in)).To(BeTrue())
	},
		Entry("all four", "", "{{ with .Values }}{{ .clusterName }} {{ .addonInstallNamespace }} {{ .installMode }} {{ .managedKubeConfigSecret }}{{ end }}",
			"north team-blue Default agent-managed-kubeconfig"),
		Entry("over its placeholders", "{clusterName: cluster1, hubKubeConfigSecret: hub}", "{{ .Values.clusterName }}", "north"),
		Entry("for a null", "clusterName:", "{{ required `name` $.Values.clusterName }}", "north"),
		Entry("by index", "", `{{ index .Values "clusterName" }}`, "north"),
		Entry("through a variable", "", "{{ $v := .Values }}{{ range list 1 }}{{ ($v).clusterName }}{{ end }}", "north"),
		Entry("in a named template", "", `{{ include "name" .Values }}`, "north"),
		Entry("in a value that is a template", "id: '{{ .Values.clusterName }}'", "{{ tpl .Values.id . }}", "north"),
		Entry("as another value's default", "", "{{ .Values.id | default .Values.clusterName }}", "north"),
		Entry("in a comparison", "", `{{ if and true (eq .Values.clusterName "north") }}yes{{ end }}`, "yes"),
	)

	DescribeTable("change nothing in a chart that does not", func(values, text, want string) {
		in := writing(values, text)
		Expect(data(rendered(in), "a")).To(HaveKeyWithValue("k", "<"+want+">"))
		Expect(render.UsesClusterName(in)).To(BeFalse())
	},
		Entry("with its own", "{clusterName: mine, installMode: ''}", "{{ .Values.clusterName }}{{ .Values.installMode }}", "mine"),
		Entry("with a default", "", `{{ .Values.clusterName | default "any" }}`, "any"),
		Entry("with a test", "", "{{ if .Values.clusterName }}--name={{ .Values.clusterName }}{{ end }}", ""),
		Entry("that dumps its values", "db: {clusterName: pg}", "{{ with .Values.db }}{{ .clusterName }}{{ end }} {{ toJson .Values }}", `pg {"db":{"clusterName":"pg"}}`),
		Entry("that only mentions one", "", "{{/* .Values.clusterName */}}clusterName {{ len .Values }}", "clusterName 0"),
	)

	It("give way to the definition and to a variable", func() {
		in := writing("", "{{ .Values.clusterName }} {{ .Values.addonInstallNamespace }}")
		in.Definition.Values = map[string]any{"addonInstallNamespace": "there"}
		in.Variables = []addon.Variable{{Name: "NAME", Path: "clusterName", Value: "mine"}}
		Expect(data(rendered(in), "a")).To(HaveKeyWithValue("k", "<mine there>"))
		Expect(render.UsesClusterName(in)).To(BeFalse())
	})

	DescribeTable("satisfy a schema", func(schema string) {
		in := writing("", "{{ .Values.clusterName }}")
		in.Content.Chart.Schema = []byte(schema)
		Expect(data(rendered(in), "a")).To(HaveKeyWithValue("k", "<north>"))
	}, Entry(nil, `{"additionalProperties": false}`), Entry(nil, `{"required": ["clusterName"]}`))
})
