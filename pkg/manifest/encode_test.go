package manifest_test

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/manifest"
)

func holding(value any) []*unstructured.Unstructured {
	return []*unstructured.Unstructured{{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "value": value}}}
}

var _ = Describe("Encode", func() {
	It("writes a stream as kubectl lays it out", func() {
		var out strings.Builder
		Expect(manifest.Encode(&out, append(holding([]any{"100m", "a\nb\n", nil}), holding(1e21)...))).To(Succeed())
		Expect(out.String()).To(Equal(header + "value:\n- 100m\n- |\n  a\n  b\n- null\n---\n" + header + "value: 1.0e+21\n"))
	})

	It("quotes what any reader would take for something else", func() {
		for _, text := range []string{"", "y", "NO", "off", "true", "null", "~", "=", "<<", "1", "0o17", "0x1F", "1_000", "1:30", "1e3", "1e999",
			".inf", "2001-12-14", "2001-12-14 21:59:43.10 -5", "0xFFFFFFFFFFFFFFFFFF"} {
			var out strings.Builder
			Expect(manifest.Encode(&out, holding(text))).To(Succeed())
			Expect(out.String()).To(HaveSuffix("value: " + strconv.Quote(text) + "\n"))
		}
	})
})

func TestEncodedTextReadsBack(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("ay01.e-:#<=|'\" \t\r\n\u0085\u2028\ufeff"))))
	rapid.Check(t, func(t *rapid.T) {
		objs := holding(map[string]any{text.Draw(t, "key"): []any{text.Draw(t, "item"), map[string]any{"k": text.Draw(t, "value")}}})
		var out bytes.Buffer
		g := NewWithT(t)
		g.Expect(manifest.Encode(&out, objs)).To(Succeed())

		g.Expect(manifest.Decode(out.Bytes())).To(Equal(objs))
		asKubernetes := map[string]any{}
		g.Expect(utilyaml.Unmarshal(out.Bytes(), &asKubernetes)).To(Succeed())
		g.Expect(asKubernetes).To(Equal(objs[0].Object))
	})
}
