package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// steered returns the installation with the state that its works are to hold next, and the timers behind that.
// The state is stored in the same write as the objects that it describes.
func (in installation) steered() (installation, outcome) {
	in.was = resolve.Running(in.states(), "")
	if in.next = in.was; in.intent != nil {
		in.was = in.intent.From.state
		in.next = in.begun()
	}
	in.backup = in.storedBackup()
	var clock outcome
	switch change := in.next.Progress.Change; {
	case in.askedToGoBack():
		in = in.failed(stored.Cause{Problem: stored.Requested})
	case change == nil:
		in.next.Release.Healthy = in.next.Release.Healthy || in.examine().healthy()
	case change.In(stored.Preparing):
		in = in.preparing()
	case change.In(stored.Deploying):
		in, clock = in.deploying()
	case !change.Failed() && in.arrived(in.examine()):
		in = in.settled()
	}
	in.next.Progress.Rollback = cmp.Or(in.MCA.Annotations[RollbackAnnotation], in.next.Progress.Rollback)
	in = in.replacing()
	in.next.Progress.Left = in.leftBehind()
	if in.next.Progress.Serial = in.was.Progress.Serial; !in.next.Equal(in.was) {
		in.next.Progress.Serial++
	}
	return in, clock
}

// begun starts, continues or calls off the change that the intent asks for.
func (in installation) begun() stored.State {
	was, to, change, next := in.was, in.intent.To.state, in.intent.change, in.was
	progress := was.Progress
	if len(in.states()) == 0 {
		// Nothing shows whether a restored installation is older than Berth's running delete hooks.
		progress = stored.Progress{DeleteHooks: !in.restored(was, was.Namespace) && !in.intent.adoption.running, Rollback: in.MCA.Annotations[RollbackAnnotation]}
	}
	progress.Answers, progress.AskedFor = in.intent.questions.packed, in.intent.questions.occasion
	if progress.Change, progress.Retry = change, in.retry(was); change == nil {
		to.Release.Healthy, to.Release.OldHooks = was.Release.Healthy, was.Release.OldHooks || was.Release.Input == ""
		to.Progress = progress
		return to
	}
	if change.Since.IsZero() && was.Namespace != to.Namespace {
		// What Helm has left in another namespace is not of the release that was adopted.
		progress.HelmRelease = ""
	}
	progress = in.intent.adoption.noted(progress)
	if progress.Change = new(*change); change.Since.IsZero() {
		progress.Change.Scheduled, progress.Left = in.scheduled(), nil
		progress.Latest, progress.Migrated = max(progress.Latest, change.Number), progress.Migrated || in.migrating(was)
	}
	if change.Since.IsZero() || in.retried(was) {
		progress.Change.Since, progress.Change.Overdue, progress.Change.Replaced = in.storedNow(), time.Time{}, nil
	}
	if in.retried(was) {
		progress.Change.Scheduled = nil
	}
	switch {
	case change.In(stored.Deploying):
		next = in.unproven(change)
	case len(in.states()) == 0 || was.Release.Installing && was.Release.Source == "":
		// Nothing is installed yet.
		next = to
		next.Claims, next.Revision, next.Release = false, "", stored.Release{Installing: true, Hooks: to.Release.Hooks}
	}
	// Going back needs the generated values of the last healthy release, and a hook those of the new one.
	next.Progress, next.Generated = progress, cmp.Or(string(in.intent.rendered.known), was.Generated)
	return next
}

// unproven returns the state of the intent's objects while they have yet to prove healthy.
func (in installation) unproven(change *stored.Change) stored.State {
	state := in.intent.To.state
	state.Release.Installing = change.Kind == stored.Install || change.Kind == stored.Move
	return state
}

// storedNow is the time as a state holds it.
func (in installation) storedNow() time.Time {
	return in.now.UTC().Truncate(time.Second)
}

// changed returns the installation with an edited copy of its change.
func (in installation) changed(edit func(*stored.Change)) installation {
	in.next.Progress.Change = new(*in.next.Progress.Change)
	edit(in.next.Progress.Change)
	return in
}

// preparing ends when the hooks before the change have succeeded. The last healthy objects are then backed up.
func (in installation) preparing() installation {
	if in.intent == nil || in.next.Progress.Change.Failed() {
		return in
	}
	in.next.Progress.Migrated = in.next.Progress.Migrated || in.migrated(in.was)
	turns := in.turns(in.event(before))
	if cause := failureOf(turns); cause.Problem != "" {
		return in.failed(cause)
	} else if len(due(turns)) > 0 {
		return in
	}
	progress, generated := in.next.Progress, in.next.Generated
	repair := progress.Change.Kind == stored.Refresh && in.was.Revision == in.intent.To.Revision && in.was.Revision != ""
	if progress.Previous == nil && len(in.states()) > 0 && !in.was.Release.Installing && !repair && (in.was.Release.Healthy || in.examineAll().healthy()) {
		previous := in.was
		previous.Progress, previous.Release.Healthy = stored.Progress{}, true
		in.backup = in.packHeld()
		progress.Previous, progress.Backup = &previous, hash(in.backup)
	}
	in.next = in.unproven(progress.Change)
	in.next.Progress, in.next.Generated = progress, generated
	return in.changed(func(c *stored.Change) { c.Phase, c.Since = stored.Deploying, in.storedNow() })
}

// deploying ends when the objects are healthy and the hooks after them have succeeded, or when either has failed.
func (in installation) deploying() (installation, outcome) {
	if in.starting() || in.next.Progress.Change.Failed() {
		return in, outcome{}
	}
	in.next.Progress.Migrated = in.next.Progress.Migrated || in.migrated(in.was)
	found := in.examine()
	switch {
	case found.cause.Problem != "" && (found.unanswered || in.whyStay() != ""):
	case found.cause.Problem == stored.Failed:
		return in.failed(found.cause), outcome{}
	case found.cause.Problem != "":
		return in.timed(found.cause)
	case in.arrived(found):
		turns := in.turns(in.event(after))
		if cause := failureOf(turns); cause.Problem != "" {
			return in.failed(cause), outcome{}
		} else if len(due(turns)) == 0 {
			return in.settled(), outcome{}
		}
	}
	return in, outcome{}
}

// starting reports whether this pass writes the change's objects for the first time, or again on request.
func (in installation) starting() bool {
	was, next := in.was.Progress.Change, in.next.Progress.Change
	return next != nil && (was == nil || was.Phase != next.Phase || was.Input != next.Input || in.was.Progress.Retry != in.next.Progress.Retry)
}

// arrived reports whether the works hold the release, and it is healthy.
func (in installation) arrived(found checkup) bool {
	return in.intent != nil && !in.starting() && found.healthy() && len(in.undelivered()) == 0
}

// settled ends the change. The write that says so also prunes, and lets OCM's rollout go on.
func (in installation) settled() installation {
	progress := in.next.Progress
	progress.Change, progress.Previous, progress.Backup, progress.Migrated, progress.Adopted = nil, nil, "", false, nil
	in.next, in.backup = in.intent.To.state, ""
	in.next.Progress, in.next.Release.Healthy = progress, true
	return in
}

// scheduled lists the DaemonSets that have Pods, or had before an earlier change that this one replaces.
func (in installation) scheduled() (found []manifest.ID) {
	if earlier := in.was.Progress.Change; earlier != nil {
		found = slices.Clone(earlier.Scheduled)
	}
	for _, entry := range in.entries(work.Agent) {
		if entry.Scheduled() && !slices.Contains(found, entry.ID) {
			found = append(found, entry.ID)
		}
	}
	return found
}
