package execute

import (
	"context"
	"time"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// DryRun returns the plan of the pass that the controller would make next. No hub hears of it.
func DryRun(planner *plan.Planner, s plan.Snapshot, now time.Time) plan.Plan {
	done, _ := Executor{Planner: planner, Hub: nowhere{}, Now: func() time.Time { return now }}.Pass(context.Background(), s, Memory{}) // It refuses nothing.
	return done.Plan
}

// nowhere is a hub that holds just the snapshot, and takes every write to no effect.
type nowhere struct{}

func (nowhere) Live(_ context.Context, s plan.Snapshot) (live Live, _ error) {
	if s.MCA != nil {
		live.MCA = &s.MCA.ObjectMeta
	}
	for _, seen := range s.Works {
		live.Works = append(live.Works, seen.ObjectMeta)
	}
	return live, nil
}

func (nowhere) FindWorks(context.Context, string, []string) ([]*work.Seen, []string, error) {
	return nil, nil, nil
}

func (nowhere) RolloutUnderWay() bool                                           { return false }
func (nowhere) Apply(context.Context, work.Write) error                         { return nil }
func (nowhere) Record(context.Context, plan.Snapshot, plan.Event, string) error { return nil }
func (nowhere) SetInstalledIn(context.Context, *addonv1.ManagedClusterAddOn, string) error {
	return nil
}

func (nowhere) SetStatus(context.Context, *addonv1.ManagedClusterAddOn, *addonv1.ManagedClusterAddOnStatus) error {
	return nil
}
