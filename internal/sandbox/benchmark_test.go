package sandbox

import (
	"os"
	"testing"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
)

// BenchmarkRender shows what a worker adds to the render for a cluster with values of its own.
func BenchmarkRender(b *testing.B) {
	content, err := source.ChartFS(os.DirFS("../../manifests/volsync/chart"))
	if err != nil {
		b.Fatal(err)
	}
	in := render.Input{Definition: &addon.Definition{Name: "volsync"}, Content: content, Namespace: "home"}
	for name, run := range map[string]func(render.Input) (render.Output, error){"here": render.Render, "worker": ForManager(b.Context()).Render} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := run(in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
