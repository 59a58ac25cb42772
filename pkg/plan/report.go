package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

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

func stateOf(conditions []metav1.Condition) (State, Reason) {
	state, cause := Shown(conditions)
	if cause == nil {
		cause = meta.FindStatusCondition(conditions, addonv1.ManagedClusterAddOnConditionAvailable)
	}
	if cause == nil {
		return state, Applying
	}
	return state, Reason(cause.Reason)
}

func (c *pass) reportTransitions() {
	report := &c.plan.Report
	began := func(at time.Time) {
		if report.Transition.IsZero() || at.Before(report.Transition) {
			report.Transition = at
		}
	}
	for _, t := range c.troubles {
		if report.Since == nil {
			report.Since = map[Reason]time.Time{}
		}
		report.Since[t.Reason] = c.since(t.Reason)
		if t.Reason == ProtectionPending || t.Reason == NamespaceUnusable || t.Reason == WorksTerminating {
			began(c.since(t.Reason))
		}
	}
	for _, seen := range c.own(work.Namespace) {
		if record := guard.RecordOf(seen); record.Phase != guard.Holding {
			began(record.Since)
		}
	}
	for _, seen := range c.payload() {
		if seen.Terminating() {
			began(seen.DeletionTimestamp.Time)
		}
	}
}
