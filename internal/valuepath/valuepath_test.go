package valuepath_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/internal/valuepath"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestWhatIsNoPathIsRefused(t *testing.T) {
	for _, text := range []string{"", ".a", "a.", "a..b", "[0]", "a[", "a[x]", "a[-1]", "a[0]b", "a.[0]", `a\`, "a[99999999999999999999]"} {
		NewWithT(t).Expect(valuepath.Parse(text)).Error().To(MatchError(ContainSubstring("is not a path")), text)
	}
}

func TestWith(t *testing.T) {
	g := NewWithT(t)
	decode := func(text string) (document any) {
		g.Expect(yaml.Unmarshal([]byte(text), &document)).To(Succeed())
		return document
	}
	const defaults = "{list: [{a: 1, b: 2}, c], other: 1}"
	for _, c := range []struct{ document, path, want string }{
		{"{}", `a.example\.com/b`, "{a: {example.com/b: X}}"},
		{"{a: text, b: 1}", "a.c", "{a: {c: X}, b: 1}"},
		{"{}", "list[0].a", "{list: [{a: X, b: 2}, c]}"},
		{"{}", "list[2]", "{list: [{a: 1, b: 2}, c, X]}"},
		{"{list: [own]}", "list[1]", "{list: [own, X]}"},
		{"{list: null}", "list[0]", "{list: [X]}"},
		{"{}", "new[0][0]", "{new: [[X]]}"},
		{"{}", "list[3]", ""},
	} {
		path, err := valuepath.Parse(c.path)
		g.Expect(err).NotTo(HaveOccurred())
		document, given := decode(c.document), decode(defaults)
		got, err := path.With(document, given, "X")
		if c.want == "" {
			g.Expect(err).To(MatchError(ContainSubstring("gap")))
			continue
		}
		g.Expect(json.Marshal(got)).To(MatchYAML(c.want), c.path)
		g.Expect([]any{document, given}).To(Equal([]any{decode(c.document), decode(defaults)}), "its arguments stay as they were")
	}
}

func TestEveryLeafHasAPathThatFindsIt(t *testing.T) {
	keys := rapid.StringMatching(`[ab./\\\[\]0 é]{1,4}`)
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		if depth == 0 {
			return rapid.Int().AsAny()
		}
		return rapid.OneOf(value(0), rapid.MapOfN(keys, value(depth-1), 0, 3).AsAny(), rapid.SliceOfN(value(depth-1), 0, 3).AsAny())
	}
	rapid.Check(t, func(t *rapid.T) {
		g, document := NewWithT(t), rapid.MapOfN(keys, value(3), 1, 3).Draw(t, "document")
		var rebuilt any
		valuepath.Leaves(document, func(at valuepath.Path, leaf any) {
			path, err := valuepath.Parse(at.String())
			g.Expect(path, err).To(Equal(at))
			found, _, err := path.Get(document)
			g.Expect(found, err).To(Equal(leaf))
			rebuilt, err = path.With(rebuilt, nil, leaf)
			g.Expect(err).NotTo(HaveOccurred())
		})
		g.Expect(rebuilt).To(Equal(document))
	})
}
