package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	// RetryAnnotation on the MCA, whenever it gets a new value, tries a failed change again and reapplies every object.
	RetryAnnotation = "berth.dev/retry"
	// RollbackAnnotation takes an unfinished change back to the last healthy objects, whenever it gets a new value.
	RollbackAnnotation = "berth.dev/rollback"

	// promptly is how soon a cluster that is online answers, and lastWord how long it then has for fresh feedback.
	promptly = time.Minute
	lastWord = 10 * time.Second
	// deadline is the key of the timer that runs while an online cluster reports that it is not done.
	deadline = Reason("Deadline")
)

// timeout is how long one stage may take.
func (in installation) timeout() time.Duration {
	patience := cmp.Or(in.planner.Patience, DefaultPatience)
	if in.Addon.StandIn {
		return max(in.Addon.Rollout.Duration(), patience)
	}
	return cmp.Or(in.Addon.Rollout.Duration(), patience)
}

// timed gives the change up at its deadline.
//
// The hub notices an offline cluster only after minutes, and its last report says "not ready" all the while. So at the deadline the
// cluster is first asked a question, by a change of its work. One that is slow to answer has been away, and gets its time anew.
func (in installation) timed(cause stored.Cause) (installation, outcome) {
	if in.unreachable() {
		return in, outcome{}
	}
	change := in.next.Progress.Change
	since, wait := latest(in.since(deadline), change.Since), in.timeout()
	online := !change.Overdue.IsZero() && since.Sub(change.Overdue) <= promptly
	if online {
		since, wait = latest(since, change.Overdue), min(wait, lastWord)
	}
	switch end := since.Add(wait); {
	case in.now.Before(end):
		return in, outcome{timers: []Reason{deadline}, rechecks: []time.Time{end}}
	case !online:
		return in.changed(func(c *stored.Change) { c.Overdue = in.storedNow() }), outcome{}
	}
	return in.failed(cause), outcome{}
}

func latest(times ...time.Time) time.Time {
	return slices.MaxFunc(times, time.Time.Compare)
}

func (in installation) askedToGoBack() bool {
	request, change := in.MCA.Annotations[RollbackAnnotation], in.next.Progress.Change
	return request != "" && request != in.next.Progress.Rollback && change != nil && !change.In(stored.RollingBack) && in.next.Progress.Previous != nil
}

// failed gives the change up, and goes back if that can lose no data or someone has asked.
func (in installation) failed(cause stored.Cause) installation {
	back := cause.Problem == stored.Requested || in.whyStay() == ""
	if in = in.changed(func(c *stored.Change) { c.Failure = in.quoteCause(cause) }); !back {
		return in
	}
	progress, generated := in.next.Progress, in.next.Generated
	in.next = *progress.Previous
	in.next.Progress, in.next.Generated = progress, generated
	return in.changed(func(c *stored.Change) {
		c.Phase, c.Since, c.Overdue, c.Replaced, c.NewSource = stored.RollingBack, in.storedNow(), time.Time{}, nil, false
	})
}

// whyStay completes "Berth does not go back, because ...". It is "" when Berth does.
func (in installation) whyStay() string {
	previous := in.next.Progress.Previous
	switch {
	case previous == nil || in.backup == "":
		return "nothing here was healthy before"
	case in.Addon.StandIn:
		return "the addon's definition is not at hand"
	case in.Addon.Rollout.OnFailure == addon.Stop:
		return "the addon's definition says to stop"
	case in.Dependencies.Ailing(in.Addon.DependsOn) != "":
		// The new objects may be sound. No deadline runs meanwhile.
		return "the addon depends on " + in.Dependencies.Ailing(in.Addon.DependsOn) + ", which is not Available"
	case in.next.Progress.Migrated || in.migrating(in.was):
		return "an upgrade hook may have migrated data"
	case previous.Namespace != in.next.Namespace && previous.Release.Source == in.next.Release.Source:
		// The same version ran elsewhere, and has not touched the data that stayed behind.
		return ""
	case previous.Claims:
		return "the new version may have migrated the data in its volume claims"
	}
	for seen, entry := range in.entries(work.Agent, work.Optional, work.Resources) {
		if in.mayOwnClaims(seen, entry) {
			return fmt.Sprintf("%s may own volume claims, whose data the new version may have migrated", entry.ID)
		}
	}
	return ""
}

// advice says why a change that is not healthy stays, if there is something to go back to.
func (in installation) advice() string {
	if why := in.whyStay(); why != "" && in.next.Progress.Previous != nil && !in.next.Progress.Change.In(stored.RollingBack) {
		return fmt.Sprintf(" Berth does not go back, because %s. To go back all the same, run: %s --rollback", why, in.retryCommand())
	}
	return ""
}

func (s Snapshot) retryCommand() string {
	return fmt.Sprintf("berth retry --addon %s --cluster %s", s.Addon.Name, s.Cluster)
}

// failure says what became of a change that was given up, or is nil.
func (in installation) failure() *Trouble {
	change := in.next.Progress.Change
	if !change.Failed() {
		return nil
	}
	what := map[stored.ChangeKind]string{
		stored.Install: "install", stored.Move: "move to namespace " + change.Namespace, stored.Upgrade: "upgrade", stored.Refresh: "update",
	}[change.Kind]
	fix := "Correct the cause. Berth tries again when the configuration changes, or when you run: " + in.retryCommand()
	if change.In(stored.RollingBack) {
		return trouble(RolledBack, "The %s was given up, and the addon went back to its last healthy objects in namespace %s. %s %s",
			what, in.next.Namespace, sentence(change.Failure.String()), fix)
	}
	effect := ""
	if change.In(stored.Preparing) && in.next.Progress.Previous == nil && !in.next.Release.Installing {
		effect = stillRunning
	}
	return trouble(HookFailed, "The %s has stopped at a hook. %s%s %s.%s", what, sentence(change.Failure.String()), effect, fix, in.advice())
}
