// Package plan decides, from what the hub holds for one addon on one cluster, what to write next.
// It keeps no state of its own, so the manager can be killed between any two writes.
package plan

import (
	"time"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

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
	SweepImage   string
	SweepTimeout time.Duration
	// Patience is how long a wait may last before it is Degraded.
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
	// RecheckAt is when to plan again even if nothing has changed, or zero.
	RecheckAt time.Time

	// Intent is nil when the addon is going or its configuration cannot be used.
	Intent *Intent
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

// pass holds a plan while it is being made.
type pass struct {
	Snapshot
	planner  *Planner
	now      time.Time
	plan     Plan
	troubles []*Trouble
}

// Plan returns what to do next.
func (p *Planner) Plan(s Snapshot, now time.Time) Plan {
	c := &pass{Snapshot: s, planner: p, now: now}
	if s.Installed() && (s.ManagedCluster == nil || s.ManagedCluster.DeletionTimestamp == nil) {
		if intent, t := p.Intend(s); t != nil {
			c.troubles = append(c.troubles, t)
		} else {
			c.plan.Intent = &intent
		}
	}
	if c.protect() {
		c.guardNamespaces()
		switch {
		case !s.Installed():
			c.uninstall()
		case c.plan.Intent != nil:
			c.install(c.plan.Intent)
		}
	}
	if s.Installed() {
		if value, known := s.installedIn(); known && value != s.MCA.Annotations[InstalledInAnnotation] {
			c.plan.InstalledIn = &value
		}
	}
	c.report()
	return c.plan
}

// Refused returns the plan to follow when the hub has refused one of a plan's writes: a status that says so.
func (p *Planner) Refused(s Snapshot, now time.Time, err error) Plan {
	c := &pass{Snapshot: s, planner: p, now: now}
	c.note(WriteFailed, "The hub refused a write. %s Berth keeps trying; check its rights and the hub's admission rules.", sentence(err.Error()))
	c.report()
	return c.plan
}

func (c *pass) note(reason Reason, format string, args ...any) {
	c.troubles = append(c.troubles, trouble(reason, format, args...))
}

// write adds the step that makes the work as desired, and reports whether one was needed.
func (c *pass) write(desired work.Desired, seen *work.Seen, events ...Event) bool {
	write, needed := desired.WriteOver(seen)
	if needed {
		c.plan.Steps = append(c.plan.Steps, Step{Write: write, Events: events})
	}
	return needed
}

func (c *pass) remove(seen *work.Seen, verdict *guard.Verdict, events ...Event) {
	c.plan.Steps = append(c.plan.Steps, Step{Write: work.Remove(seen), Verdict: verdict, Events: events})
	c.plan.Confirm = true
}

func (c *pass) recheck(at time.Time) {
	if at.After(c.now) && (c.plan.RecheckAt.IsZero() || at.Before(c.plan.RecheckAt)) {
		c.plan.RecheckAt = at
	}
}

// protect makes sure that no work owns an object which must outlive it, and reports whether the work
// agent has acknowledged that. Until then nothing else may change, whatever the configuration says.
func (c *pass) protect() bool {
	var items []work.Item
	if c.plan.Intent != nil {
		items = c.plan.Intent.Items
	}
	safe := true
	for _, seen := range living(c.own(work.Namespace, work.CRDs, work.Agent, work.Optional)) {
		if write, needed := work.Shield(seen, items); needed {
			c.plan.Steps, safe = append(c.plan.Steps, Step{Write: write}), false
		}
		for _, entry := range seen.Unprotected() {
			safe = false
			if entry.ID.GroupKind() == work.NamespaceKind {
				c.plan.Report.Unprotected++
			}
			c.note(ProtectionPending, "Nothing changes until the work agent has given up its ownership of %s, in ManifestWork %s%s. Do not delete that work.",
				entry.ID, seen.Name, clause(entry.Failure))
		}
	}
	return safe
}

func clause(detail string) string {
	if detail == "" {
		return ""
	}
	return ": " + detail
}
