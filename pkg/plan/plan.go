// Package plan decides, from what the hub holds for one addon on one cluster, what to write next.
// It keeps no state of its own, so the manager can be killed between any two writes.
package plan

import (
	"time"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

// The defaults of a Planner's durations.
const (
	DefaultSweepTimeout = 10 * time.Minute
	DefaultPatience     = 5 * time.Minute
)

// Planner makes plans. It is safe for concurrent use, and must not be copied.
type Planner struct {
	// SweepImage runs the cleanup Job. Without one, every namespace is kept.
	SweepImage string
	// SweepCommand is the program in it, if that is not its entry point.
	SweepCommand string
	SweepTimeout time.Duration
	// Patience is how long a wait may last before it is Degraded, and a change before it goes back, unless the definition says.
	Patience time.Duration

	renders renderCache
}

// Plan is one pass's worth of changes.
type Plan struct {
	// Steps are carried out in order, up to the first that fails.
	Steps []Step
	// Confirm is true when the steps remove something, and so must not rest on a stale snapshot.
	Confirm bool
	// InstalledIn is the MCA's new InstalledInAnnotation; "" removes it, nil leaves it.
	InstalledIn *string
	// Status is the MCA's new status, or nil when it is right. It describes the snapshot, so it is
	// worth writing only when there are no steps.
	Status *addonv1.ManagedClusterAddOnStatus
	// StatusAwaited is true when the agent gets no credentials until Status is written.
	StatusAwaited bool
	// Events belong to no step. They tell of an uninstall that is held up.
	Events []Event
	// RecheckAt is when to plan again even if nothing has changed, or zero.
	RecheckAt time.Time
	// Queued is true when the render has to wait its turn. The plan then holds nothing but RecheckAt.
	Queued bool

	// Intent is nil when the addon is going or its configuration cannot be used.
	Intent *Intent
	// Steady is true when the cluster runs the intent, and no change is under way.
	Steady bool
	Report Report
}

// Step is a write and what is to be said of it.
type Step struct {
	work.Write
	Events []Event
	// Verdict is set on the step that ends the guard of a namespace.
	Verdict *guard.Verdict
	// Deferrable marks a write that only updates what a work remembers, and can wait for others.
	Deferrable bool
}

// Event is something to record on the hub.
type Event struct {
	Warning bool
	Reason  Reason
	Message string
}

// installation is all that the stages read. Nothing changes it.
type installation struct {
	Snapshot
	planner *Planner
	now     time.Time
	// intent is nil when the addon is going or its configuration cannot be used.
	intent *Intent
	// was is the state that the works hold, and next the one that this pass gives them.
	was, next stored.State
	// backup holds the last healthy objects of next, packed.
	backup string
	survey survey
}

// Plan returns what to do next.
func (p *Planner) Plan(s Snapshot, now time.Time) Plan {
	in, o := installation{Snapshot: s, planner: p, now: now}, outcome{}
	if s.Installed() && !s.handsBack() && (s.ManagedCluster == nil || s.ManagedCluster.DeletionTimestamp == nil) {
		intent, t := p.intend(s, now)
		retry := now.Add(intent.unfinished.RetryAfter)
		if intent.unfinished.Queued {
			return Plan{Queued: true, RecheckAt: retry}
		}
		if in.survey.questions = intent.questions; t != nil {
			o = troubled(t)
			o.rechecks = []time.Time{retry}
		} else {
			in.intent, o.rechecks = &intent, []time.Time{intent.rendered.RenewAt}
		}
	}
	var clock outcome
	if s.Installed() {
		in, clock = in.steered()
	}
	in = in.surveyed()
	next := in.report(o.and(in.advance(clock)))
	if s.Installed() {
		next.InstalledIn = s.installedIn()
	}
	return next
}

// Refused returns the plan to follow when the hub has refused one of a plan's writes: a status that says so.
func (p *Planner) Refused(s Snapshot, now time.Time, err error) Plan {
	state := resolve.Running(s.states(), "")
	return installation{Snapshot: s, planner: p, now: now, was: state, next: state}.report(troubled(trouble(WriteFailed,
		"The hub refused a write. %s Berth keeps trying; check its rights and the hub's admission rules.", sentence(s.Secrets(nil).Hide(err.Error())))))
}
