package plan_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/render"
)

// stopping is a renderer that finishes no render.
type stopping struct {
	plan.Renderer
	err     render.UnfinishedError
	renders int
}

func (*stopping) UsesClusterName(render.Input) (bool, error) { return false, nil }

func (r *stopping) Render(render.Input) (render.Output, error) {
	r.renders++
	return render.Output{}, &r.err
}

var _ = Describe("A render that does not finish", func() {
	planTwice := func(err render.UnfinishedError) (plan.Plan, int, time.Time) {
		s, r := running().configured("team-blue"), &stopping{err: err}
		s.planner.SetRenderer(r)
		s.planner.Plan(s.snapshot(), s.now)
		return s.planner.Plan(s.snapshot(), s.now), r.renders, s.now
	}

	It("is Degraded, changes nothing and is not tried again once it has passed a limit", func() {
		next, renders, _ := planTwice(render.UnfinishedError{Message: "stopped"})
		Expect(next).To(And(HaveField("Steps", BeEmpty()), HaveField("Report.State", plan.Degraded), HaveField("Report.Reason", plan.RenderFailed)))
		Expect(renders).To(Equal(1))
	})

	It("is tried again later when its input may be sound", func() {
		next, renders, now := planTwice(render.UnfinishedError{Message: "lost", RetryAfter: time.Second})
		Expect(next).To(And(HaveField("Report.Reason", plan.RenderFailed), HaveField("RecheckAt", now.Add(time.Second))))
		Expect(renders).To(Equal(2))
	})

	It("leaves even the status alone while it only waits its turn", func() {
		next, _, now := planTwice(render.UnfinishedError{RetryAfter: time.Second, Queued: true})
		Expect(next).To(Equal(plan.Plan{Queued: true, RecheckAt: now.Add(time.Second)}))
	})
})
