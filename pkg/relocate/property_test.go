package relocate_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/relocate"
)

// someRules draws the agent with a few other fixtures, in any order.
func someRules(t *rapid.T) string {
	parts := []string{agent}
	for _, rule := range rapid.SliceOfNDistinct(rapid.SampledFrom(rules), 1, 6, func(r rule) string { return r.name }).Draw(t, "rules") {
		parts = append(parts, rule.fixture)
	}
	return strings.Join(rapid.Permutation(parts).Draw(t, "order"), "")
}

func TestThereAndBackRestoresTheSet(t *testing.T) {
	name := rapid.StringMatching(`z[a-z]{1,4}(-[a-z0-9]{1,3})?`)
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(name, 2, 2, rapid.ID).Draw(t, "namespaces")
		a, b := names[0], names[1]
		objs := written(someRules(t), a, a, b)

		there := relocate.Relocate(objs, relocate.Options{From: a, To: b}).Objects
		back := relocate.Relocate(there, relocate.Options{From: b, To: a}).Objects

		g := NewWithT(t)
		g.Expect(there).NotTo(Equal(objs))
		g.Expect(back).To(BeComparableTo(objs))
	})
}

func TestRelocatingAMixedSetTwiceChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		opts := from(rapid.SampledFrom([]string{"sea", "tide", "kube-system"}).Draw(t, "from"))
		anywhere := rapid.SampledFrom([]string{opts.From, opts.From, opts.To, "edge"})
		pinned, pin := rapid.SampledFrom([]string{"", "Service", "ServiceAccount", "Role", "Deployment"}).Draw(t, "pinned"), anywhere.Draw(t, "pin")
		opts.Pinned = func(id manifest.ID) (string, bool) { return pin, id.Kind == pinned }
		fixture := someRules(t)
		for strings.Contains(fixture, "@MOVE") {
			fixture = strings.Replace(fixture, "@MOVE", anywhere.Draw(t, "namespace"), 1)
		}

		once := relocate.Relocate(written(fixture, "", opts.From, ""), opts).Objects

		NewWithT(t).Expect(relocate.Relocate(once, opts).Objects).To(BeComparableTo(once))
	})
}

func FuzzRelocate(f *testing.F) {
	for _, rule := range rules {
		f.Add(strings.NewReplacer("@MOVE", "sea", "@STAY", "sea").Replace(rule.fixture))
	}
	f.Fuzz(func(t *testing.T, text string) {
		objs, err := manifest.Decode([]byte(text))
		if err != nil {
			return
		}
		objs = append(objs, written(agent, "sea", "", "")...)
		relocate.Infer(objs)
		relocate.InferStale(objs, blue)

		once := relocate.Relocate(objs, from("sea")).Objects

		g := NewWithT(t)
		g.Expect(once).To(HaveLen(len(objs)))
		g.Expect(relocate.Relocate(once, from("sea")).Objects).To(BeComparableTo(once))
	})
}

// BenchmarkRelocate has every fixture, and ten CRDs of a thousand fields each.
func BenchmarkRelocate(b *testing.B) {
	fixture := agent
	for _, rule := range rules {
		fixture += rule.fixture
	}
	var schema strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&schema, "field%d: {type: string, description: A field of the sea.}, ", i)
	}
	fixture += strings.Repeat(strings.Replace(conversion("@MOVE"), "default:", "properties: {"+schema.String()+"}, default:", 1), 10)
	objs := written(fixture, "sea", "sea", blue)
	b.ReportAllocs()
	for b.Loop() {
		relocate.Relocate(objs, from("sea"))
	}
}
