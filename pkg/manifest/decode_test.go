package manifest_test

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	header  = "apiVersion: v1\nkind: ConfigMap\n"
	oneYAML = header + "metadata:\n  name: one\ndata:\n  text: |\n    grüß\n    dich\n"
	twoYAML = header + "metadata:\n  name: two\n  generation: 2\n"
	pair    = oneYAML + "---\n" + twoYAML
	oneBody = `"metadata": {"name": "one"}, "data": {"text": "gr\u00fcß\ndich\n"}}`
	twoBody = `"metadata": {"name": "two", "generation": 2}}`
	oneJSON = `{"apiVersion": "v1", "kind": "ConfigMap", ` + oneBody
	twoJSON = `{"apiVersion": "v1", "kind": "ConfigMap", ` + twoBody
)

func utf16(order unicode.Endianness, text string) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return encoded
}

func aliasBomb() string {
	text := header + "a0: &a0 []\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

var _ = DescribeTable("Decode gives the same objects",
	func(text string) {
		Expect(manifest.Decode([]byte(text))).To(Equal([]*unstructured.Unstructured{
			{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "one"}, "data": map[string]any{"text": "grüß\ndich\n"}}},
			{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "two", "generation": int64(2)}}},
		}))
	},
	Entry("for plain YAML", pair),
	Entry("with CRLF", strings.ReplaceAll(pair, "\n", "\r\n")),
	Entry("with CR alone", strings.ReplaceAll(pair, "\n", "\r")),
	Entry("with a line separator in a comment", "#\u2028#\u0085#\n"+pair),
	Entry("with directives", "%YAML 1.1\n---\n"+oneYAML+"...\n%YAML 1.1\n--- "+twoJSON),
	Entry("with a byte order mark", "\ufeff"+pair),
	Entry("in little-endian UTF-16", utf16(unicode.LittleEndian, pair)),
	Entry("in big-endian UTF-16", utf16(unicode.BigEndian, oneJSON+twoJSON)),
	Entry("with empty documents", "---\n# nothing\n---\n"+oneYAML+"--- # next\n{}\n---\nnull\n---\n"+twoYAML+"...\n---\n"),
	Entry("for concatenated JSON", oneJSON+"\n\t"+twoJSON),
	Entry("for JSON between separators", oneJSON+"\n---\n"+twoJSON),
	Entry("for an array", "["+oneJSON+","+twoJSON+"]"),
	Entry("for a List", "apiVersion: v1\nkind: List\nitems:\n- "+oneJSON+"\n- "+twoJSON),
	Entry("for a typed list", `{"apiVersion": "v1", "kind": "ConfigMapList", "items": [{`+oneBody+",{"+twoBody+"]}"),
	Entry("with an empty List", pair+"---\napiVersion: v1\nkind: List\n"),
)

var _ = DescribeTable("Decode reads a value as Kubernetes does",
	func(value string) {
		text := []byte(header + "base: &base {a: 1, b: 2}\nvalue: " + value + "\n")
		want := map[string]any{}
		Expect(utilyaml.Unmarshal(text, &want)).To(Succeed())

		Expect(manifest.Decode(text)).To(ConsistOf(HaveField("Object", want)))
	},
	EntryDescription("%s"),
	Entry(nil, `[yes, No, on, OFF, y, true, "yes", 'on', !!str yes, !!bool yes]`),
	Entry(nil, `[0644, 0o17, 0x1F, 0b11, 1_000, -7, 09, 9223372036854775807, 18446744073709551615]`),
	Entry(nil, `[1.0, 1.5, 1e3, .5, 1e30, 1.2.3, 1:30]`),
	Entry(nil, `[2001-12-14, 2001-12-14T21:59:43Z, ~, null, "", =, !!binary aGk=]`),
	Entry(nil, `{1: a, on: b, 1.5: c}`),
	Entry(nil, `{a: 1, a: 2}`),
	Entry(nil, `{<<: *base, b: 3}`),
	Entry(nil, `{<<: [{a: 0}, *base]}`),
)

var _ = DescribeTable("Decode refuses",
	func(text, want string) {
		Expect(manifest.Decode([]byte(text))).Error().To(MatchError(ContainSubstring(want)))
	},
	Entry("broken YAML", twoYAML+"---\na: b\n\tc: d\n", "document 2: line "),
	Entry("tabs", header+"data:\n\ta: b\n", "line 4: found character that cannot start any token; indent with spaces"),
	Entry("a no-break space", "apiVersion: v1\nkind: Pod\nspec:\n  a:\u00a0b\n  c: d\n", "a plain space follows"),
	Entry("broken JSON", oneJSON+"\n\n{\n\"a\" 1}", "document 2: line 4: "),
	Entry("truncated JSON", "{\n\"a\": 1,", "document 1: line 2: "),
	Entry("an object without a kind", twoYAML+"---\napiVersion: v1\n", "document 2: line 7: the object has no kind"),
	Entry("such an item of a JSON list", oneJSON+"\n[\n"+twoJSON+",\n{\"kind\": \"Pod\"}]", "document 2: line 4: the object has no apiVersion"),
	Entry("a namespace that reads as a number", header+"metadata:\n  namespace: 123\n", "line 4: the namespace of this ConfigMap reads as 123"),
	Entry("a malformed apiVersion", "apiVersion: a/b/c\nkind: Pod\n", "neither VERSION nor GROUP/VERSION"),
	Entry("what Kubernetes would drop after a flow mapping", "{apiVersion: v1, kind: Pod}\n"+twoYAML, "document 1: line 1: "),
	Entry("what it would drop after an indented start", "  apiVersion: v1\n  kind: Pod\nspec: {}\n", "document 2: line "),
	Entry("a Markdown fence", "```yaml\n"+twoYAML+"```\n", "line 1: found character that cannot start any token"),
	Entry("JSON below a comment", "// two\n{\n"+twoJSON[1:], "no // comment"),
	Entry("a kind with a period", "apiVersion: v1\nkind: ConfigMap.\n", `line 2: no cluster can have the kind "ConfigMap."`),
	Entry("a kind in full-width letters", "apiVersion: v1\nkind: Ｐｏｄ\n", "plain letters"),
	Entry("prose", "hello\n", "not a Kubernetes object"),
	Entry("a template", header+"data: {{ .Values.data }}\n", "line 3: a key must be text"),
	Entry("infinity", header+"a: .inf\n", "line 3: Kubernetes has no number"),
	Entry("Latin-1", header+"a: \xfc\n", "save it as UTF-8"),
	Entry("deep YAML", header+"a: "+strings.Repeat("[", 300)+strings.Repeat("]", 300), "limit of 200 levels"),
	Entry("deep JSON", strings.Repeat("[", 300)+strings.Repeat("]", 300), "limit of 200 levels"),
	Entry("an alias of itself", header+"a: &a [*a]\n", "limit of 200 levels"),
	Entry("an alias bomb", aliasBomb(), "aliases expand past the limit"),
)

var _ = Describe("Decode", func() {
	It("refuses a stream past the limit of size", func() {
		Expect(manifest.Decode(make([]byte, manifest.MaxSize+1))).Error().To(MatchError(ContainSubstring("limit of 64 MiB")))
	})

	It("keeps a custom kind that is only named like a list", func() {
		Expect(manifest.Decode([]byte("apiVersion: a.example/v1\nkind: AllowList\nspec: {}\n"))).To(HaveLen(1))
	})

	It("reads an emoji as Python escapes it in JSON", func() {
		Expect(manifest.Decode([]byte(`{"apiVersion": "v1", "kind": "Pod", "a": "\ud83d\ude00"}`))).To(
			ConsistOf(HaveField("Object", HaveKeyWithValue("a", "\U0001F600"))))
	})

	It("gives each alias a copy", func() {
		objs, err := manifest.Decode([]byte(header + "a: &a {k: v}\nb: *a\n"))
		Expect(err).NotTo(HaveOccurred())
		objs[0].Object["a"].(map[string]any)["k"] = "changed"
		Expect(objs[0].Object["b"]).To(HaveKeyWithValue("k", "v"))
	})
})

// FuzzDecode checks that whatever is read can be written, and then reads the same from there on.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{pair, oneJSON + twoJSON, aliasBomb(), header + "a: {<<: [{b: 1.5}], c: !!binary aGk=}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		objs, err := manifest.Decode(data)
		if err != nil {
			return
		}
		var first, second bytes.Buffer
		g := NewWithT(t)
		g.Expect(manifest.Encode(&first, objs)).To(Succeed())
		again, err := manifest.Decode(first.Bytes())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(manifest.Encode(&second, again)).To(Succeed())
		if last, err := manifest.Decode(second.Bytes()); err != nil || len(again) != len(objs) || !reflect.DeepEqual(last, again) {
			t.Fatalf("wrote\n%s\nand then\n%s\n%v", &first, &second, err)
		}
	})
}
