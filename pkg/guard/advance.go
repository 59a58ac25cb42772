package guard

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

// retryClaim is how long an applied claim may go without a namespace before it is made again.
// The work agent would otherwise retry only after minutes.
const retryClaim = 15 * time.Second

// Demand says whether the addon wants a namespace. The zero value starts no cleanup.
type Demand int

// The kinds of demand.
const (
	// Unknown stands while the addon's configuration is unsettled or wrong.
	Unknown Demand = iota
	Wanted
	Unwanted
)

// Situation is everything that bears on one namespace of one addon.
type Situation struct {
	Namespace string
	// Work is nil before the first claim.
	Work   *work.Seen
	Demand Demand
	// Wish replaces the remembered one, unless it is nil.
	Wish *Wish
	// Policy replaces the remembered one, unless it is empty.
	Policy addon.CleanupPolicy
	// Items are the agent's objects, while the namespace is Wanted.
	Items []work.Item
	// Payload holds the works of the agents of every addon, of which this one is Addon.
	Payload []*work.Seen
	Addon   string
	// Used is true while one of the addon's works, even a terminating one, has objects there.
	Used bool
	// SharedWith names another addon that uses the namespace.
	SharedWith string
	// Abandoned says why no Job may run at all: Detaching, AddonRemoved or HandedBack.
	Abandoned Reason

	SweepImage string
	// SweepCommand is the program in it, if that is not its entry point.
	SweepCommand string
	// SweepTimeout is how long a cleanup Job may take.
	SweepTimeout time.Duration
	Leftovers    []addon.Leftover

	Now time.Time
	// Nonce is random, and becomes the marker if one is needed.
	Nonce string
}

// Step is what to do next.
type Step struct {
	// Record is what the work should hold.
	Record Record
	// Verdict is set when the guard has finished, and the work is to be deleted.
	Verdict *Verdict
	// RecheckAt is set when the passing of time alone can change the step.
	RecheckAt time.Time
}

// Advance takes a namespace one step through the guard's phases.
func Advance(s Situation) Step {
	record := Record{Version: stored.NamespaceVersion, Namespace: s.Namespace, Round: 1, Marker: s.Nonce}.in(Claiming, s.Now)
	if s.Work != nil {
		record = RecordOf(s.Work)
	}
	if s.Wish != nil && !record.Phase.Dangerous() {
		record.Wish = *s.Wish
	}
	if !record.Phase.Dangerous() {
		record.Filled = s.filled(record.Filled)
	}
	if s.Policy != "" {
		record.Wish.Policy = s.Policy
	}
	if s.Work == nil {
		return Step{Record: record}
	}
	g := progress{Situation: s, record: record, sight: record.Sight(s.Work)}
	if s.Demand == Unwanted && s.Abandoned != "" {
		return g.finish(Verdict{Reason: s.Abandoned})
	}
	return phases[record.Phase](g)
}

// phases holds, for each phase, what ends it and which comes next.
var phases = map[Phase]func(progress) Step{
	Claiming: progress.claiming, Holding: progress.holding, Releasing: progress.releasing, Sweeping: progress.sweeping, Cancelling: progress.cancelling,
}

type progress struct {
	Situation
	record Record
	sight  Sighting
}

func (g progress) stay() Step {
	return Step{Record: g.record}
}

func (g progress) finish(verdict Verdict) Step {
	return Step{Record: g.record, Verdict: &verdict}
}

func (g progress) claiming() Step {
	switch {
	case g.sight.Active && g.sight.Acknowledged:
		if g.sight.createdBy(g.record.Marker) {
			g.record.Pinned = g.sight.Claim
		} else if g.sight.Claim != g.record.Pinned {
			g.record.Pinned = Claim{}
		}
		return g.hold()
	case g.Demand == Unwanted:
		if !g.Used && (!g.Work.Noticed() || g.sight.Failure != "" || g.sight.Terminating || g.sight.Missing && g.sight.Acknowledged) {
			return g.finish(Verdict{Reason: Gone})
		}
	case g.Demand == Wanted && g.vanished():
		return g.claimAgain()
	case g.Demand == Wanted && g.sight.Missing && g.sight.Acknowledged:
		// Just after a late apply, Missing is an old reading. A new marker would disown the new namespace.
		latest := slices.MaxFunc([]time.Time{g.record.Since, g.sight.AppliedAt}, time.Time.Compare)
		if due := latest.Add(retryClaim); g.Now.Before(due) {
			return Step{Record: g.record, RecheckAt: due}
		}
		return g.claimAgain()
	}
	return g.stay()
}

// vanished reports that a namespace object has gone which the record does not yet know to be gone.
func (g progress) vanished() bool {
	return g.sight.Missing && g.sight.UID != "" && g.sight.UID != g.record.Gone
}

func (g progress) claimAgain() Step {
	next := g.record.in(Claiming, g.Now)
	next.Round++
	if g.vanished() {
		next.Gone, next.Pinned = g.sight.UID, Claim{}
	}
	// The old marker may have been on a namespace, even one that was never reported, and a user may hold a copy.
	next.Marker = g.Nonce
	return Step{Record: next}
}

func (g progress) hold() Step {
	if g.record.Phase != Holding {
		g.record = g.record.in(Holding, g.Now)
	}
	if g.sight.UID != "" {
		g.record.Replaced = g.record.Pinned != Claim{} && g.sight.UID != g.record.Pinned.UID
	}
	labels, annotations := g.record.metadata()
	g.record.Labelled = g.record.Labelled || len(labels)+len(annotations) > 0
	return g.stay()
}

func (g progress) holding() Step {
	switch {
	case g.Demand == Wanted && g.vanished():
		// Left to Holding, the work agent would create it again without a marker.
		return g.claimAgain()
	case g.Demand != Unwanted || g.Used || g.waitsForOthers():
		return g.hold()
	case g.record.Labelled && !g.sight.Missing && !g.sight.Terminating:
		return Step{Record: g.record.in(Releasing, g.Now)}
	}
	return g.leave()
}

// waitsForOthers reports that the namespace would be swept but for another addon in it. Only this
// work knows that Berth created it, so it stays until that addon has left too.
func (g progress) waitsForOthers() bool {
	return g.SharedWith != "" && g.obstacle() == ""
}

func (g progress) releasing() Step {
	switch {
	case g.Demand == Wanted || g.Used || g.waitsForOthers():
		return g.hold()
	case g.Demand == Unknown || !g.Work.Answered:
		return g.stay()
	}
	return g.leave()
}

func (g progress) leave() Step {
	if reason := g.obstacle(); reason != "" {
		return g.finish(Verdict{Reason: reason})
	}
	next := g.record.in(Sweeping, g.Now)
	next.Round++
	next.Sweep = Sweep{Image: g.SweepImage, Command: g.SweepCommand, Expires: next.Since.Add(g.SweepTimeout), Leftovers: g.Leftovers}
	return Step{Record: next, RecheckAt: next.deadline()}
}

// obstacle returns why no Job may run for the namespace, or "".
func (g progress) obstacle() Reason {
	switch {
	case g.sight.Missing || g.sight.Terminating:
		return Gone
	case g.record.Pinned == Claim{}:
		return NotCreatedByAddon
	case g.sight.Claim != g.record.Pinned:
		return Replaced
	case Reserved(g.record.Namespace):
		return SystemNamespace
	case g.record.Wish.Policy != addon.IfCreatedAndUnused:
		return PolicyNever
	case g.SweepImage == "":
		return NoSweepImage
	}
	return g.Abandoned
}

// Forecast returns why the namespace would be kept if the agent left it now, or "" if it would be
// swept. A claim that is still open gives Unclaimed.
func Forecast(s Situation) Reason {
	if s.Work == nil {
		return NotCreatedByAddon
	}
	g := progress{Situation: s, record: RecordOf(s.Work)}
	if g.record.Phase == Claiming {
		return Unclaimed
	}
	g.sight, g.record.Wish.Policy = g.record.Sight(s.Work), cmp.Or(s.Policy, g.record.Wish.Policy)
	return g.obstacle()
}

func (g progress) sweeping() Step {
	verdict, ended := g.outcome()
	switch {
	case ended && (verdict.Delete || g.Demand != Wanted):
		return g.finish(verdict)
	case g.Demand == Wanted || g.record.Wish.Policy != addon.IfCreatedAndUnused:
		return Step{Record: g.record.in(Cancelling, g.Now)}
	}
	return Step{Record: g.record, RecheckAt: g.record.deadline()}
}

// cancelling waits until the work agent has taken the Job's right to delete away. Only a reading taken
// after that shows whether the Job got to the namespace first.
func (g progress) cancelling() Step {
	switch {
	case !g.Work.Answered || g.Demand == Unknown:
		return g.stay()
	case g.Demand == Wanted || g.waitsForOthers():
		return g.claimAgain()
	}
	return g.leave()
}
