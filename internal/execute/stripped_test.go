package execute_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("A pass beside another addon's stripped work", func() {
	var hub *recorder
	var s plan.Snapshot
	pass := func(ctx context.Context) (execute.Result, error) {
		return execute.Executor{Planner: &plan.Planner{}, Hub: unrecorded{hub}, Now: time.Now}.Pass(ctx, s, execute.Memory{})
	}

	BeforeEach(func() {
		left := metav1.ObjectMeta{Name: "left", UID: "left", Labels: map[string]string{work.AddonLabel: "agent", work.RoleLabel: "agent"}}
		stripped := metav1.ObjectMeta{Name: "berth.other.agent.0", UID: "stripped", Annotations: map[string]string{stored.DigestKey: "1f"}}
		hub = &recorder{live: execute.Live{Works: []metav1.ObjectMeta{left, stripped}}}
		s = plan.Snapshot{Addon: &addon.Addon{Definition: addon.Definition{Name: "agent"}}, Works: []*work.Seen{{ObjectMeta: left}}}
	})

	It("removes nothing, even if the caches have no doubt", func(ctx context.Context) {
		_, err := pass(ctx)
		Expect(err).To(MatchError(execute.ErrStale))
		Expect(hub.requests).To(Equal([]string{"confirm"}))
	})

	It("only restores its labels once they have", func(ctx context.Context) {
		s.MayLackWorks = true
		Expect(pass(ctx)).To(HaveField("Done", ConsistOf(HaveField("Work.Labels", HaveKeyWithValue(work.AddonLabel, "other")))))
		Expect(hub.requests).To(Equal([]string{"confirm", "annotate"}))
	})
})

type unrecorded struct{ *recorder }

func (unrecorded) Record(context.Context, plan.Snapshot, plan.Event, string) error { return nil }
