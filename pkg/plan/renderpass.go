package plan

import (
	"time"

	"github.com/berth-addon/berth/pkg/render"
)

// renderPass makes the renders of one intent.
type renderPass struct {
	*Planner
	// stopped is the first that did not run to its end.
	stopped *rendered
}

// intend gives no intent once any render is unfinished. Some are only tried, and their failure
// would pass for the chart's verdict: an object could be dropped for it, or an answer forgotten.
func (p *Planner) intend(s Snapshot, now time.Time) (Intent, *Trouble) {
	pass := &renderPass{Planner: p}
	intent, t := pass.intend(s, now)
	if pass.stopped == nil {
		return intent, t
	}
	choice, _ := Choose(s) // Nothing is rendered without one.
	return Intent{questions: intent.questions, unfinished: *pass.stopped.unfinished()}, s.renderFailed(choice.resolved, pass.stopped.err)
}

func (p *renderPass) render(input render.Input) *rendered {
	switch {
	case input.Content == nil:
		return &rendered{}
	case p.stopped != nil:
		return p.stopped
	}
	out := p.renders.get(input)
	if out.unfinished() != nil {
		p.stopped = out
	}
	return out
}
