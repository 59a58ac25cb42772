package render_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
)

// BenchmarkGreeter measures a cluster's first render, which makes two RSA keys, and its later ones.
func BenchmarkGreeter(b *testing.B) {
	g := NewWithT(b)
	content, err := source.Chart(greeterChart)
	g.Expect(err).NotTo(HaveOccurred())
	first := render.Input{Definition: &addon.Definition{Name: "greeter"}, Content: content, Namespace: "team-blue"}
	out, err := render.Render(first)
	g.Expect(err).NotTo(HaveOccurred())
	later := first
	later.Generated = out.Generated

	for name, in := range map[string]render.Input{"generating": first, "replaying": later} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := render.Render(in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
