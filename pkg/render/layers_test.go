package render_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/pkg/render"
)

func layered(in render.Input, layers ...render.Layer) render.Input {
	in.Layers = layers
	return in
}

func valuesIn(text string) render.Layer {
	layer := render.Layer{Name: "document"}
	Expect(yaml.Unmarshal([]byte(text), &layer.Values)).To(Succeed())
	return layer
}

func fact(path, text string) render.Layer {
	return render.Layer{Name: "fact", Path: path, Text: text}
}

func verbatim(path, text string) render.Layer {
	return render.Layer{Name: "key", Path: path, Text: text, Verbatim: true}
}

func traced(path string, value any, by render.Setter, index int) render.Value {
	return render.Value{Path: path, Value: value, By: by, Index: index}
}

var _ = Describe("Layers of values", func() {
	It("are merged in order, as Helm merges values files, and traced to what set them", func() {
		in := fromChart(widget("{{ toJson .Values }}"))
		in.Definition.Values = map[string]any{"table": map[string]any{"b": "definition", "c": "definition"}, "port": "81"}
		in = layered(in,
			valuesIn("{table: {c: first, d: first}, list: [x, z], enabled: null}"), fact("table.d", "fact"), fact("text", "fact"), fact("open", "true"),
			valuesIn("{text: second}"), verbatim("count", "3\n"), verbatim(`table.example\.com/e`, "key"))
		in = with(with(in, "list[1]", "variable"), "table", `{"a": null, "f": [1]}`)
		before, _ := json.Marshal(in)

		Expect(json.Marshal(rendered(in).Objects[0].Object["spec"])).To(MatchYAML(`{text: second, port: "81", count: 3, open: "true", list: [x, variable],
  table: {b: definition, c: first, d: fact, example.com/e: key, f: [1]}}`))
		Expect(render.Trace(in)).To(HaveExactElements(
			traced("count", 3.0, render.ByLayer, 5), traced("list[0]", "x", render.ByLayer, 0), traced("list[1]", "variable", render.ByVariable, 0),
			traced("open", "true", render.ByLayer, 3), traced("port", "81", render.ByDefinition, 0), traced("table.b", "definition", render.ByDefinition, 0),
			traced("table.c", "first", render.ByLayer, 0), traced("table.d", "fact", render.ByLayer, 1), traced(`table.example\.com/e`, "key", render.ByLayer, 6),
			traced("table.f[0]", 1.0, render.ByVariable, 1), traced("text", "second", render.ByLayer, 4),
		))
		Expect(json.Marshal(in)).To(Equal(before))
	})

	DescribeTable("refuse by name", func(spec string, layer render.Layer, message string) {
		err := failure(layered(fromChart(widget(spec)), layer))
		Expect(err).To(MatchError(And(HavePrefix(layer.Name+": "), ContainSubstring(message), Not(ContainSubstring("sesame")))))
	},
		Entry("a template in a fact", "{{ tpl .Values.text . }}", fact("text", "{{ .Release.Name }}"), "template"),
		Entry("a line break in a fact", "\n  k: {{ .Values.text }}", fact("text", "a\n  j: b"), "line break"),
		Entry("a fact that YAML would misread", "{{ .Values.text }}", fact("text", "{j: b}"), "plain text"),
		Entry("a fact for a whole map", "{{ toJson .Values.table }}", fact("table", "{j: b}"), "single value"),
		Entry("a key that the chart would run, even if it encodes the result", "{{ tpl .Values.text . | b64enc }}", verbatim("text", "sesame{{ 1 }}"), "{{"),
		Entry("a key that would add a field", "\n  k: {{ .Values.text }}", verbatim("text", "sesame\n  j: b"), "plain text"),
		Entry("a key that would end a string", `["{{ .Values.text }}"]`, verbatim("text", `sesame", "b`), "plain text"),
		Entry("a key that would be cut short", "\n  k: {{ .Values.text }}", verbatim("text", "sesame #1"), "plain text"),
		Entry("a key of the wrong shape", "{{ toJson .Values.list }}", verbatim("list", "a: [sesame"), "a list, such as"),
		Entry("a key that is not text", "{{ b64enc .Values.text }}", verbatim("text", "sesame\xff"), "UTF-8"),
		Entry("a gap in a list", "{{ toJson .Values.list }}", fact("list[2]", "a"), "gap"),
	)

	const awkward = "-----BEGIN X-----\nit's \"a\" \\n {{ b }}: <c> & #d\n-----END X-----\n"
	DescribeTable("deliver a key's text", func(spec string, want any) {
		Expect(rendered(layered(fromChart(widget(spec)), verbatim("text", awkward))).Objects[0].Object["spec"]).To(Equal(want))
	},
		Entry(nil, "{{ quote .Values.text }}", awkward),
		Entry(nil, "{{ toYaml .Values.text | indent 2 }}", awkward),
		Entry(nil, "|{{ nindent 2 .Values.text }}", awkward),
		Entry(nil, "{{ b64enc .Values.text }}", base64.StdEncoding.EncodeToString([]byte(awkward))),
		Entry(nil, "|\n  k = {{ toJson .Values.text }}", `k = "-----BEGIN X-----\nit's \"a\" \\n {{ b }}: \u003cc\u003e \u0026 #d\n-----END X-----\n"`+"\n"),
	)

	DescribeTable("hold each text in a variable's list or map to a variable's rules", func(path, value, message string) {
		in := fromChart(widget("\n{{- range .Values.list }}\n- {{ tpl . $ }}\n{{- end }}\n{{- range $k, $v := .Values.table }}\n- {{ $k }}: {{ $v }}\n{{- end }}"))
		Expect(failure(with(with(in, "list", `["b", c d]`), "table", "{example.com/b: c}"))).To(Succeed())
		Expect(failure(with(in, path, value))).To(MatchError(And(HavePrefix("variable "), ContainSubstring(message))))
	},
		Entry(nil, "list", `["a\nb"]`, "line break"), Entry(nil, "list", `["\x7b\x7b now }}"]`, "template"), Entry(nil, "table", `{"a\n- b": c}`, "line break"),
		Entry(nil, "list", `["a: b"]`, "plain text"), Entry(nil, "list", `["010"]`, "plain text"), Entry(nil, "table", `{"[a]": c}`, ""), Entry(nil, "list", "{a: b}", "a list"),
	)
})

func TestAFactOrAKeyArrivesAsTextOrNotAtAll(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "1", "true", " ", ": ", ",", "#", "[", "{", "}", "{{", "}}", "{{ 1 }}", "\n", "\n  j: ", "\n- ", "\n---\n", "\r", "\t", `"`, "'", `\`, "|", "&", "*", "\u2028",
	})
	for spec, want := range map[string]func(string) any{
		"\n  k: {{ .Values.text }}":        func(v string) any { return map[string]any{"k": v} },
		"\n- '{{ .Values.text }}'":         func(v string) any { return []any{v} },
		`["{{ .Values.text }}"]`:           func(v string) any { return []any{v} },
		"{{ tpl .Values.text . | quote }}": func(v string) any { return v },
	} {
		in := chartInput(NewWithT(t), widget(spec))
		NewWithT(t).Expect(failure(layered(in, fact("text", "word")))).To(Succeed())
		rapid.Check(t, func(t *rapid.T) {
			g, text := NewWithT(t), strings.Join(rapid.SliceOfN(pieces, 1, 5).Draw(t, "pieces"), "")
			layer := rapid.SampledFrom([]render.Layer{fact("text", text), verbatim("text", text)}).Draw(t, "layer")
			out, err := render.Render(layered(in, layer))
			if err != nil {
				g.Expect(err).To(MatchError(HavePrefix(layer.Name + ": ")))
				return
			}
			g.Expect(out.Objects).To(HaveLen(1))
			g.Expect(out.Objects[0].Object).To(And(HaveLen(4), HaveKeyWithValue("spec", Or(Equal(want(text)), Equal(want(strings.TrimRight(text, "\n")))))), "in %q", spec)
		})
	}
}
