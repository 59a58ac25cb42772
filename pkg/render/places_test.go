package render_test

import (
	"encoding/base64"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/render"
)

func secret(name, stringData string) string {
	return "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: " + name + "\nstringData:\n  " + strings.ReplaceAll(stringData, "\n", "\n  ") + "\n---\n"
}

func template(text string) render.Input { return fromChart(files{"templates/a.yaml": text}) }

// secretData returns the decoded values of all Secrets by their keys.
func secretData(g Gomega, out render.Output) map[string]string {
	values := map[string]string{}
	for _, obj := range out.Objects {
		for _, section := range []string{"data", "stringData"} {
			fields, _ := obj.Object[section].(map[string]any)
			for key := range fields {
				if text, ok := render.TextAt(obj.Unstructured, ".data."+strings.ReplaceAll(key, ".", `\.`)); ok && obj.GetKind() == "Secret" {
					value, err := base64.StdEncoding.DecodeString(text)
					g.Expect(err).NotTo(HaveOccurred())
					values[key] = string(value)
				}
			}
		}
	}
	return values
}

func secrets(out render.Output) map[string]string { return secretData(Default, out) }

// remember renders as the planner does, and checks that the merged record then changes neither the objects nor itself.
func remember(g Gomega, in render.Input) (render.Output, render.Generated) {
	out, err := render.Render(in)
	g.Expect(err).NotTo(HaveOccurred())
	known, err := stored.MergeGenerated(string(in.Generated), string(out.Generated))
	g.Expect(err).NotTo(HaveOccurred())
	in.Generated = render.Generated(known)
	for _, in.Existing = range slices.CompactFunc([][]render.Field{in.Existing, nil}, slices.Equal) {
		again, err := render.Render(in)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(again.Objects).To(Equal(out.Objects))
		g.Expect(stored.MergeGenerated(known, string(again.Generated))).To(Equal(known))
	}
	return out, in.Generated
}

var _ = Describe("A generated value", func() {
	DescribeTable("stays in its field when the chart changes around it", func(before, after string) {
		first, known := remember(Default, template(secret("s", "kept: "+before)))
		in := fromChart(files{"templates/renamed.yaml": secret("s", "new: "+after+"\nkept: "+after)})
		in.Generated = known
		second, _ := remember(Default, in)
		Expect(secrets(second)).To(And(HaveKeyWithValue("kept", secrets(first)["kept"]), HaveKeyWithValue("new", Not(Equal(secrets(first)["kept"])))))
	},
		Entry("and its length", `{{ randAlphaNum 16 }}`, `{{ randAlphaNum 32 }}`),
		Entry("if it is short", `{{ randAlpha 5 | quote }}`, `{{ randAlpha 6 | quote }}`),
		Entry("if it is short and in a text", `pin={{ randAlpha 5 }}`, `pin={{ randAlpha 5 }}`),
		Entry("if it is hashed", `x{{ randAlpha 16 | sha256sum }}`, `x{{ randAlpha 16 | sha256sum }}`),
		Entry("if it is cut and in capitals", `{{ uuidv4 | upper | trunc 13 }}`, `{{ uuidv4 | upper | trunc 13 }}`),
		Entry("if it is shuffled", `{{ randAlpha 16 | shuffle }}`, `{{ randAlpha 17 | shuffle }}`),
		Entry("if it is a number", `"{{ randInt 0 1000000000000 }}"`, `"{{ randInt 0 1000000000000 }}"`),
		Entry("under base64", `{{ print "u:" (randAlpha 16) | b64enc | print "Basic " | b64enc }}`, `{{ print "u:" (randAlpha 9) | b64enc | print "Basic " | b64enc }}`),
		Entry("if it is a key", `{{ genPrivateKey "ecdsa" | quote }}`, `{{ genPrivateKey "ecdsa" | quote }}`),
	)

	It("stays when the text around it is reworded", func() {
		first, known := remember(Default, template(secret("s", "url: db://ann:{{ randAlpha 16 }}@host")))
		in := template(secret("s", "url: db://bob:{{ randAlpha 16 }}@host"))
		in.Generated = known
		Expect(secrets(rendered(in))["url"]).To(Equal(strings.Replace(secrets(first)["url"], "db://ann", "db://bob", 1)))
	})

	It("does not pass to another Secret through a setting that both fill in turn", func() {
		in := template(`{{ $p := randAlpha 16 }}` + secret("s", "{{ .Values.key }}: {{ $p }}") + configMap("c", "password: {{ $p }}"))
		in.Values = map[string]any{"key": "a"}
		first := rendered(in)
		in.Generated, in.Values = first.Generated, map[string]any{"key": "b"}
		Expect(secrets(rendered(in))["b"]).NotTo(Equal(secrets(first)["a"]))
	})

	It("is taken from a record of version 1 by its site", func() {
		in := template(secret("s", "a: {{ randAlpha 16 }}\nb: {{ randAlpha 16 }}"))
		first := rendered(in)
		in.Generated = legacy(first.Generated)
		second, known := remember(Default, in)
		Expect(second.Objects).To(Equal(first.Objects))
		Expect(stored.UnpackGenerated(string(in.Generated))).To(HaveField("Legacy", true))
		Expect(known).To(Equal(first.Generated))
	})

	It("goes by its site if the chart refuses a stand-in", func() {
		in := template(secret("s", `a: {{ encryptAES "key" (randAlpha 16) | decryptAES "key" | len | eq 16 | ternary (uuidv4) "" | required "bad" }}`))
		out, _ := remember(Default, in)
		Expect(secrets(out)["a"]).To(HaveLen(36))
	})

	It("is among the secret texts of the record, unless it is a time or a certificate", func() {
		out := rendered(template(`{{ $key := genPrivateKey "ecdsa" }}` +
			secret("s", "a: {{ randAlpha 16 }}\nb: {{ now | quote }}\nc: {{ (genCAWithKey `ca` 1 $key).Cert | quote }}\nd: {{ quote $key }}")))
		for _, record := range []render.Generated{out.Generated, legacy(out.Generated)} {
			Expect(stored.GeneratedTexts(string(record))).To(ConsistOf(secrets(out)["a"], secrets(out)["d"]))
		}
	})
})

func legacy(packed render.Generated) render.Generated {
	GinkgoHelper()
	record, err := stored.UnpackGenerated(string(packed))
	Expect(err).NotTo(HaveOccurred())
	record.Legacy = true
	text, err := record.Pack()
	Expect(err).NotTo(HaveOccurred())
	return render.Generated(text)
}

// passwordChart draws a version of a chart that has the passwords in any order, file and length.
func passwordChart(t *rapid.T) files {
	parts := map[string]string{
		"plain":  secret("plain", "plain: {{ randAlpha LENGTH | quote }}"),
		"second": secret("second", "second: {{ randAlpha LENGTH | quote }}"),
		"hashed": secret("hashed", "hashed: {{ randAlpha LENGTH | sha256sum | quote }}"),
		"named":  secret("{{ .Release.Namespace }}-named", "named: {{ randAlpha LENGTH | quote }}"),
		"once":   "{{ if .Release.IsInstall }}" + secret("once", "once: {{ randAlpha LENGTH | quote }}") + "{{ end }}",
	}
	lines := "config: |\n  always={{ randAlpha LENGTH }}"
	for _, key := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"left", "right"}), rapid.ID).Draw(t, "lines") {
		lines = strings.Replace(lines, "\n", "\n  "+key+"={{ randAlpha LENGTH }}\n", 1)
	}
	chart := files{"templates/a.yaml": secret("config", lines)}
	for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(parts))), rapid.ID).Draw(t, "parts") {
		chart[rapid.SampledFrom([]string{"templates/a.yaml", "templates/b.yaml"}).Draw(t, "file")] += parts[name]
	}
	length := fmt.Sprint(rapid.SampledFrom([]int{12, 20}).Draw(t, "length"))
	for name := range chart {
		chart[name] = strings.ReplaceAll(chart[name], "LENGTH", length)
	}
	return chart
}

func TestEachFieldKeepsItsOwnValue(t *testing.T) {
	// Each case takes dozens of renders. -rapid.checks still asks for more.
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		NewWithT(t).Expect(checks.Value.Set("30")).To(Succeed())
		t.Cleanup(func() { _ = checks.Value.Set(checks.DefValue) })
	}
	rapid.Check(t, func(t *rapid.T) {
		g, values := NewWithT(t), map[string]string{}
		var known render.Generated
		for range 3 {
			in := chartInput(g, passwordChart(t))
			in.Namespace = rapid.SampledFrom([]string{"team-blue", "team-red"}).Draw(t, "namespace")
			in.Generated, in.Release = known, rapid.IntRange(1, 2).Draw(t, "release")
			var out render.Output
			out, known = remember(g, in)
			now := secretData(g, out)
			for line := range strings.FieldsSeq(now["config"]) {
				key, value, _ := strings.Cut(line, "=")
				now[key] = value
			}
			delete(now, "config")
			for key, value := range values {
				g.Expect(now).To(Or(Not(HaveKey(key)), HaveKeyWithValue(key, value)))
			}
			maps.Copy(values, now)
			g.Expect(slices.Compact(slices.Sorted(maps.Values(values)))).To(HaveLen(len(values)), "two fields share a value")
		}
	})
}
