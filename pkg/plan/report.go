package plan

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

// State is how an installation is doing.
type State string

// The states. All but Removing are those that the ACM console shows.
const (
	Degraded    State = "Degraded"
	Progressing State = "Progressing"
	Available   State = "Available"
	Unknown     State = "Unknown"
	// Removing is that of an addon that is gone while its works are not.
	Removing State = "Removing"
)

// Report sums up a pass, for metrics and for the next pass.
type Report struct {
	State  State
	Reason Reason
	// Since says when each current trouble began.
	Since map[Reason]time.Time
	// Transition is when the oldest unfinished install, move, takeover or cleanup began, or zero.
	Transition time.Time
	// Unprotected counts the namespaces that a work would still delete.
	Unprotected int
}

// Shown returns what the ACM console shows for these conditions, and the condition whose message
// goes with it. That is nil when the console shows no message.
func Shown(conditions []metav1.Condition) (State, *metav1.Condition) {
	degraded := meta.FindStatusCondition(conditions, addonv1.ManagedClusterAddOnConditionDegraded)
	progressing := meta.FindStatusCondition(conditions, addonv1.ManagedClusterAddOnConditionProgressing)
	available := meta.FindStatusCondition(conditions, addonv1.ManagedClusterAddOnConditionAvailable)
	is := func(c *metav1.Condition, status metav1.ConditionStatus) bool { return c != nil && c.Status == status }
	switch {
	case is(degraded, metav1.ConditionTrue):
		return Degraded, degraded
	case is(progressing, metav1.ConditionTrue):
		return Progressing, progressing
	case is(available, metav1.ConditionTrue):
		return Available, available
	case is(available, metav1.ConditionUnknown):
		return Unknown, available
	case is(degraded, metav1.ConditionFalse) || is(progressing, metav1.ConditionFalse) || is(available, metav1.ConditionFalse):
		return Progressing, nil
	}
	return Unknown, nil
}

func shownWithReason(conditions []metav1.Condition) (State, Reason) {
	state, cause := Shown(conditions)
	if cause == nil {
		cause = meta.FindStatusCondition(conditions, addonv1.ManagedClusterAddOnConditionAvailable)
	}
	if cause == nil {
		return state, Applying
	}
	return state, Reason(cause.Reason)
}

// report completes the plan with the status and the report, from the stages' outcome and from the works.
func (in installation) report(o outcome) Plan {
	next := Plan{Steps: o.steps, Confirm: o.confirm, Intent: in.intent, Steady: in.steady(), Report: Report{State: Removing, Reason: AsExpected}}
	if in.Installed() {
		var status *addonv1.ManagedClusterAddOnStatus
		status, o = in.status(o)
		next.Report.State, next.Report.Reason = shownWithReason(status.Conditions)
		if in.worthWriting(status, o.troubles) {
			next.Status, next.StatusAwaited = status, in.asksAnew(status)
		}
	} else if len(o.troubles) > 0 {
		events, timer := in.tell(o.troubles[0])
		next.Report.Reason, next.Events, o = o.troubles[0].Reason, events, o.and(timer)
	}
	if !in.Installed() {
		next.Status = in.blockedStatus()
	}
	for _, t := range o.troubles {
		o.timers = append(o.timers, t.Reason)
	}
	for _, reason := range o.timers {
		if next.Report.Since == nil {
			next.Report.Since = map[Reason]time.Time{}
		}
		next.Report.Since[reason] = in.since(reason)
	}
	for _, seen := range in.keepers() {
		next.Report.Unprotected += len(slices.DeleteFunc(seen.Unprotected(), func(e work.Entry) bool { return e.ID.GroupKind() != work.NamespaceKind }))
	}
	next.RecheckAt, next.Report.Transition = firstAfter(in.now, o.rechecks), in.transition(next.Report.Since)
	return in.concealEvents(next)
}

func (in installation) since(reason Reason) time.Time {
	return cmp.Or(in.Since[reason], in.now)
}

// transition returns when the oldest unfinished change began, or zero.
func (s Snapshot) transition(since map[Reason]time.Time) time.Time {
	began := []time.Time{since[ProtectionPending], since[NamespaceUnusable], since[WorksTerminating]}
	for _, seen := range s.own(work.Namespace) {
		if record := guard.RecordOf(seen); record.Phase != guard.Holding {
			began = append(began, record.Since)
		}
	}
	if change := resolve.Running(s.states(), "").Progress.Change; change != nil && !change.Failed() {
		began = append(began, change.Since)
	}
	for _, seen := range s.payload() {
		if seen.Terminating() {
			began = append(began, seen.DeletionTimestamp.Time)
		}
	}
	return firstAfter(time.Time{}, began)
}
