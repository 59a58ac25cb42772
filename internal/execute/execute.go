// Package execute makes one plan and carries it out. The controller, the simulation and berth plan
// differ only in the hub and the clock that they give it.
package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	// refusalGrace rides out the errors of an API server that is starting.
	refusalGrace = 3 * time.Second
	// longestPostponement bounds how long a status gives way to OCM's pass over the addons.
	longestPostponement = 5 * time.Minute
)

// ErrStale says that a snapshot was behind the hub. That is routine, and the next pass is the answer.
var ErrStale = errors.New("the snapshot is stale")

// Executor runs passes. Addons may share a namespace, so of two passes at once for one cluster only one may write works.
type Executor struct {
	Planner *plan.Planner
	Hub     Hub
	Now     func() time.Time
}

// Memory is what one pass hands to the next. It serves timers and metrics, so it may be lost at any time.
type Memory struct {
	Report plan.Report
	// postponed and failing are when the current run of postponed or refused writes began.
	postponed, failing time.Time
}

// Result is what a pass did, also when it ended in an error.
type Result struct {
	Plan   plan.Plan
	Memory Memory
	// Done are the plan's steps that were written. Annotated and Reported are the two writes to the MCA.
	Done                []plan.Step
	Annotated, Reported bool
	// Idle is true when there was nothing to write, and Postponed when that gave way to OCM.
	Idle, Postponed bool
	// RecheckAt is when to run again even if nothing has changed, or zero.
	RecheckAt time.Time
}

// Pass plans from the snapshot, and makes the writes that are due.
func (e Executor) Pass(ctx context.Context, s plan.Snapshot, memory Memory) (r Result, err error) {
	r.Memory, s.Since = memory, memory.Report.Since
	if r.Done, err = e.restore(ctx, s); err != nil {
		return e.refused(ctx, s, r, err)
	} else if len(r.Done) > 0 {
		r.RecheckAt = e.Now().Add(restoreRecheck)
		return r, nil
	}
	if s.OwnerWorks, s.AbsentWorks, err = e.Hub.FindWorks(ctx, s.Cluster, s.NamespaceOwners()); err != nil {
		return r, err
	}
	now := e.Now()
	r.Plan = e.Planner.Plan(s, now)
	if r.RecheckAt = r.Plan.RecheckAt; r.Plan.Queued {
		return r, nil
	}
	r.Memory.Report = r.Plan.Report
	ctx = quoting(ctx, s, r.Plan)

	e.announce(ctx, s, r.Plan.Events, s.Nonce)

	// A plan's status describes the works as they were. The pass that their watch events start writes it.
	pressing := slices.DeleteFunc(slices.Clone(r.Plan.Steps), func(step plan.Step) bool { return step.Deferrable })
	postponed := cmp.Or(memory.postponed, now)
	switch limit := postponed.Add(longestPostponement); {
	case len(pressing) > 0:
		r.Done, err = e.write(ctx, s, pressing, r.Plan.Confirm)
	case len(r.Plan.Steps) == 0 && r.Plan.InstalledIn == nil && r.Plan.Status == nil:
		r.Idle = true
	case !r.Plan.StatusAwaited && e.Hub.RolloutUnderWay() && now.Before(limit):
		r.Postponed, r.Memory.postponed = true, postponed
		r.RecheckAt = slices.MinFunc([]time.Time{cmp.Or(r.RecheckAt, limit), limit}, time.Time.Compare)
		return r, nil
	default:
		r, err = e.tidy(ctx, s, r)
	}
	if err != nil {
		return e.refused(ctx, s, r, err)
	}
	r.Memory = Memory{Report: r.Plan.Report}
	return r, nil
}

// write carries out the steps in order, and returns those before the first that fails.
func (e Executor) write(ctx context.Context, s plan.Snapshot, steps []plan.Step, confirm bool) ([]plan.Step, error) {
	if confirm {
		if live, err := e.Hub.Live(ctx, s); err != nil || !live.Matches(s) {
			return nil, cmp.Or(err, ErrStale)
		}
	}
	for i, step := range steps {
		// Nothing remembers what became of a namespace once its work is gone, so that is told first.
		if step.Verb == work.Delete {
			e.announce(ctx, s, step.Events, string(step.Work.UID))
		}
		if err := e.Hub.Apply(ctx, step.Write); err != nil {
			return steps[:i], orStale(e.nameTaken(ctx, step.Write, err), step.Verb != work.Create)
		}
		logr.FromContextOrDiscard(ctx).V(1).Info("Wrote a work", "verb", step.Verb, "work", step.Work.Name)
		if step.Verb != work.Delete {
			e.announce(ctx, s, step.Events, s.Nonce)
		}
	}
	return steps, nil
}

// announce lets no failure stop a plan: a cluster's namespace takes no events while it is deleted.
func (e Executor) announce(ctx context.Context, s plan.Snapshot, events []plan.Event, occasion string) {
	for _, event := range events {
		logr.FromContextOrDiscard(ctx).Info(event.Message, "reason", event.Reason)
		if err := e.Hub.Record(ctx, s, event, occasion); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot record an event")
		}
	}
}

// tidy makes the writes that no cluster waits for.
func (e Executor) tidy(ctx context.Context, s plan.Snapshot, r Result) (_ Result, err error) {
	if r.Done, err = e.write(ctx, s, r.Plan.Steps, false); err != nil {
		return r, err
	}
	switch {
	case r.Plan.InstalledIn != nil:
		err = e.Hub.SetInstalledIn(ctx, s.MCA, *r.Plan.InstalledIn)
		r.Annotated = err == nil
	case r.Plan.Status != nil:
		err = e.Hub.SetStatus(ctx, s.MCA, r.Plan.Status)
		r.Reported = err == nil
	}
	return r, orStale(err, true)
}

// orStale returns ErrStale for an error which shows that someone else was quicker.
func orStale(err error, existed bool) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || existed && apierrors.IsNotFound(err) {
		return ErrStale
	}
	return err
}

// refused shows a write that the hub keeps refusing in the status, and returns the error for the retry.
func (e Executor) refused(ctx context.Context, s plan.Snapshot, r Result, err error) (Result, error) {
	if errors.Is(err, ErrStale) {
		return r, err
	}
	err = quotedError{text: Quote(ctx, err.Error()), cause: err}
	if answered := apierrors.ReasonForError(err) != "" && !apierrors.IsTooManyRequests(err) || apierrors.IsInternalError(err); !answered {
		return r, err
	}
	now := e.Now()
	if r.Memory.failing = cmp.Or(r.Memory.failing, now); now.Sub(r.Memory.failing) < refusalGrace {
		return r, err
	}
	next := e.Planner.Refused(s, now, err)
	if r.Memory.Report = next.Report; next.Status == nil {
		return r, err
	}
	statusErr := orStale(e.Hub.SetStatus(ctx, s.MCA, next.Status), true)
	if r.Reported = statusErr == nil; r.Reported || errors.Is(statusErr, ErrStale) {
		return r, err
	}
	return r, fmt.Errorf("%w; %w", err, statusErr)
}
