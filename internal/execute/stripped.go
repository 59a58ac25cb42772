package execute

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// restoreRecheck ends the wait for works that have their labels again. It is long, since an admission rule may strip them on every write.
const restoreRecheck = 10 * time.Second

// restore gives the cluster's stripped works their labels again. Without an error or a write, the snapshot lacks no work.
// It serves every addon, since one's works can keep another's namespace.
func (e Executor) restore(ctx context.Context, s plan.Snapshot) ([]plan.Step, error) {
	showsStripped := slices.ContainsFunc(s.Works, func(seen *work.Seen) bool { return work.Stripped(seen.ObjectMeta) })
	if !s.MayLackWorks && !showsStripped {
		return nil, nil
	}
	live, err := e.Hub.Live(ctx, s)
	if err != nil {
		return nil, err
	}
	var steps []plan.Step
	for _, meta := range live.Works {
		if write, stripped := work.RestoreLabels(meta); stripped {
			steps = append(steps, plan.Step{Write: write, Events: []plan.Event{{
				Warning: true, Reason: plan.LabelsRestored, Message: fmt.Sprintf("ManifestWork %s had lost the labels by which Berth finds it, and has them again.", meta.Name),
			}}})
		}
	}
	if len(steps) == 0 && (showsStripped || !live.Matches(s)) {
		return nil, ErrStale
	}
	return e.write(ctx, s, steps, false)
}

// nameTaken turns an AlreadyExists into a refusal if the work is not Berth's, since no watch will ever deliver that one.
func (e Executor) nameTaken(ctx context.Context, write work.Write, err error) error {
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	found, _, _ := e.Hub.FindWorks(ctx, write.Work.Namespace, []string{write.Work.Name}) // After a failure the next pass asks again.
	if len(found) == 0 || !found[0].Inherited() || work.Stripped(found[0].ObjectMeta) {
		return err
	}
	return apierrors.NewBadRequest(fmt.Sprintf("ManifestWork %s exists, and nothing marks it as Berth's; if it is, give it the labels %s=%s and %s=%s",
		write.Work.Name, work.AddonLabel, write.Work.Labels[work.AddonLabel], work.RoleLabel, write.Work.Labels[work.RoleLabel]))
}
