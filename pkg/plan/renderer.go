package plan

import "github.com/berth-addon/berth/pkg/render"

// Renderer runs a chart's templates for a Planner. A render that it stops, or does not start, fails with a *render.UnfinishedError.
type Renderer interface {
	Render(render.Input) (render.Output, error)
	UsesClusterName(render.Input) (bool, error)
	// Await waits until done closes, at the end of another pass's render of the same input, or gives up.
	Await(in render.Input, done <-chan struct{}) error
}

// SetRenderer must come before the first plan. Without it, a Planner renders in this process, with no limits.
func (p *Planner) SetRenderer(r Renderer) {
	p.renders.renderer = r
}

type inProcess struct{}

func (inProcess) Render(in render.Input) (render.Output, error) { return render.Render(in) }

func (inProcess) Await(_ render.Input, done <-chan struct{}) error {
	<-done
	return nil
}

func (inProcess) UsesClusterName(in render.Input) (bool, error) {
	return render.UsesClusterName(in), nil
}
