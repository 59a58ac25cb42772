package render_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

func widget(spec string) files {
	return files{
		"values.yaml":      "{text: plain, port: '80', count: 1, enabled: true, open: null, table: {a: 1}, list: [a]}",
		"templates/a.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: " + spec + "\n",
	}
}

func with(in render.Input, path, value string) render.Input {
	in.Variables = append(in.Variables, addon.Variable{Name: strings.ToUpper(path), Path: path, Value: value})
	return in
}

var _ = Describe("A variable", func() {
	DescribeTable("takes the type of the value that it replaces", func(path, value, want string) {
		in := fromChart(widget("{{ kindOf .Values." + path + " }} {{ .Values." + path + " }}"))
		Expect(rendered(with(in, path, value)).Objects[0].Object["spec"]).To(Equal(want))
	},
		Entry(nil, "count", "2", "float64 2"),
		Entry(nil, "count", "20000000", "int64 20000000"),
		Entry(nil, "table.a", "0.5", "float64 0.5"),
		Entry(nil, "enabled", "false", "bool false"),
		Entry(nil, "text", "true", "string true"),
		Entry(nil, "text", "010", "string 010"),
		Entry(nil, "open", "3", "int64 3"),
		Entry(nil, "open", "010", "string 010"),
		Entry(nil, "new.nested", "false", "bool false"),
	)

	DescribeTable("is refused by name", func(path, value, message string) {
		in := fromChart(widget("{{ .Values.text | quote }}"))
		Expect(failure(with(in, path, value))).To(MatchError(And(HavePrefix("variable "+strings.ToUpper(path)+": "), ContainSubstring(message))))
	},
		Entry(nil, "text", `a"b`, "quote"), Entry(nil, "text", "a'b", "quote"),
		Entry(nil, "text", "a\nb", "line break"), Entry(nil, "text", "a\u2028b", "line break"), Entry(nil, "text", "a\x00", "control"),
		Entry(nil, "text", "{{ now }}", "template"),
		Entry(nil, "count", "two", "number"), Entry(nil, "count", "010", "number"), Entry(nil, "count", "NaN", "number"),
		Entry(nil, "enabled", "yes", "boolean"),
		Entry(nil, "table", "a", "map or a list"), Entry(nil, "list", "a", "map or a list"),
		Entry(nil, "text.deeper", "a", "not a path"),
	)

	DescribeTable("is refused where YAML would misread it, and arrives where the chart quotes it", func(value string) {
		Expect(failure(with(fromChart(widget("\n  k: {{ .Values.text }}")), "text", value))).To(MatchError(HavePrefix("variable TEXT: ")))

		out := rendered(with(fromChart(widget("[{{ quote .Values.text }}, {{ toYaml .Values.text }}]")), "text", value))
		Expect(out.Objects[0].Object["spec"]).To(HaveExactElements(value, value))
	},
		Entry(nil, "a: b"), Entry(nil, "[x]"), Entry(nil, "{a: b}"), Entry(nil, "x #y"), Entry(nil, "*a"), Entry(nil, "&a b"),
		Entry(nil, "!!str b"), Entry(nil, "|"), Entry(nil, " x"), Entry(nil, "- x"),
		Entry(nil, "true"), Entry(nil, "no"), Entry(nil, "010"), Entry(nil, "1.10"), Entry(nil, "null"), Entry(nil, "~"),
	)

	It("cannot add an object", func() {
		in := fromChart(files{"values.yaml": "text: ''", "templates/a.yaml": configMap("a", "k: v"), "templates/b.yaml": "{{ .Values.text }}"})
		Expect(failure(in)).To(Succeed())
		Expect(failure(with(in, "text", "--- {apiVersion: v1, kind: Secret, metadata: {name: b}}"))).To(MatchError(HavePrefix("variable TEXT: ")))
	})

	DescribeTable("may be used as the chart intends", func(spec, path, value string, want any) {
		Expect(rendered(with(fromChart(widget(spec)), path, value)).Objects[0].Object["spec"]).To(Equal(want))
	},
		Entry("inside an argument", "--controllers={{ .Values.text }}", "text", "-a,*", "--controllers=-a,*"),
		Entry("as a list", `{{ splitList "," .Values.text | toJson }}`, "text", "a,b", []any{"a", "b"}),
		Entry("in base64", "{{ b64enc .Values.text }}", "text", "a: b", "YTogYg=="),
		Entry("as a switch", `{{ if eq .Values.text "true" }}[a]{{ end }}`, "text", "true", []any{"a"}),
		Entry("as a number that the chart keeps as text", "{{ .Values.port }}", "port", "8080", int64(8080)),
	)

	It("is named when it alone makes an object invalid", func() {
		in := fromChart(files{"values.yaml": "{a: x, b: x, c: x}", "templates/a.yaml": configMap("a", "k: {{ .Values.b }}")})
		Expect(failure(with(with(with(in, "a", "1"), "b", "1"), "c", "1"))).To(MatchError(HavePrefix("variable B: ConfigMap a has a field of the wrong type")))
	})
})

func TestAVariableArrivesAsTextOrNotAtAll(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"a", "b", "1", "0", "true", "null", "~", " ", ":", ": ", ",", "#", "[", "]", "{", "}", "*", "&", "!", "|", ">",
		"-", "- ", "---", "...", "?", "%", "@", "`", `\`, `\x22`, "<<", "=", ".", "é", "\u00a0",
	})
	places := map[string]func(string) any{
		"\n  k: {{ .Values.text }}":               func(v string) any { return map[string]any{"k": v} },
		"\n- {{ .Values.text }}\n- z":             func(v string) any { return []any{v, "z"} },
		"\n- --flag={{ .Values.text }}":           func(v string) any { return []any{"--flag=" + v} },
		"[{{ .Values.text }}, z]":                 func(v string) any { return []any{v, "z"} },
		"{j: &a z, k: {{ .Values.text }} }":       func(v string) any { return map[string]any{"j": "z", "k": v} },
		`"{{ .Values.text }}"`:                    func(v string) any { return v },
		"\n  {{ .Values.text }}: z":               func(v string) any { return map[string]any{v: "z"} },
		"\n  k: {{ .Values.text }}:tag\n  j: z\n": func(v string) any { return map[string]any{"k": v + ":tag", "j": "z"} },
	}
	for spec, want := range places {
		in := chartInput(NewWithT(t), widget(spec))
		NewWithT(t).Expect(failure(with(in, "text", "word"))).To(Succeed())
		rapid.Check(t, func(t *rapid.T) {
			g := NewWithT(t)
			value := strings.Join(rapid.SliceOfN(pieces, 1, 5).Draw(t, "pieces"), "")
			out, err := render.Render(with(in, "text", value))
			if err != nil {
				g.Expect(err).To(MatchError(HavePrefix("variable TEXT: ")))
				return
			}
			g.Expect(out.Objects).To(HaveLen(1))
			g.Expect(out.Objects[0].Object).To(And(HaveLen(4), HaveKeyWithValue("spec", want(value))), "in %q", spec)
		})
	}
}
