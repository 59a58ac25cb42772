package plan

import (
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

// hook is an addon.Hook, encoded. Each has a work of its own, which is the proof that it has run.
type hook struct {
	item   work.Item
	events []helmrelease.HookEvent
	// onSuccess and onFailure say when it is deleted.
	onSuccess, onFailure bool
}

// hooksOf gives a hook that is also an ordinary object that object's manifest, so that their two works agree.
func hooksOf(hooks []addon.Hook, encoded, items []work.Item) (found []hook) {
	for i, h := range hooks {
		item := encoded[i]
		if j := slices.IndexFunc(items, func(other work.Item) bool { return other.ID == item.ID && other.Role != work.Hook }); j >= 0 {
			item = items[j]
		}
		if item.Role != work.CRDs {
			found = append(found, hook{item, h.Events, h.DeleteOnSuccess, h.DeleteOnFailure})
		}
	}
	return found
}

// waits reports whether the next hook has to wait for this one to finish.
func (h hook) waits() bool {
	return h.item.Role == work.Hook && work.RunsToCompletion(h.item.ID)
}

// side is that of the release's objects on which a hook runs.
type side int

const (
	before side = iota
	after
)

var hookEvents = map[stored.ChangeKind][2]helmrelease.HookEvent{
	stored.Install: {helmrelease.HookPreInstall, helmrelease.HookPostInstall},
	stored.Move:    {helmrelease.HookPreInstall, helmrelease.HookPostInstall},
	stored.Upgrade: {helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade},
}

// event returns the hooks' event for the change, or "" if it runs none.
func (in installation) event(when side) helmrelease.HookEvent {
	if change := in.next.Progress.Change; change != nil && !change.In(stored.RollingBack) && in.intent != nil {
		return hookEvents[change.Kind][when]
	}
	return ""
}

func isDelete(event helmrelease.HookEvent) bool {
	return event == helmrelease.HookPreDelete || event == helmrelease.HookPostDelete
}

// turn is one run of one hook.
type turn struct {
	hook
	name string
	run  stored.Run
	// seen is the hook's work, which may be nil or that of an earlier run.
	seen *work.Seen
}

// turns returns the runs of the change's hooks for the event, in order.
func (in installation) turns(event helmrelease.HookEvent) []turn {
	if event == "" {
		return nil
	}
	progress := in.next.Progress
	run := stored.Run{Event: event, Number: progress.Change.Number, Attempt: hash(progress.Change.Input, progress.Retry)}
	return in.turnsOf(in.intent.rendered.hooks, run, string(in.MCA.UID))
}

func (s Snapshot) turnsOf(hooks []hook, run stored.Run, occasion string) (turns []turn) {
	for _, h := range hooks {
		name := work.Name(s.Addon.Name, work.Hook, hash(h.item.ID))
		if slices.Contains(h.events, run.Event) && !slices.ContainsFunc(turns, func(t turn) bool { return t.name == name }) {
			run.ID = hash(occasion, run.Event, run.Number, string(h.item.Raw))
			turns = append(turns, turn{h, name, run, s.work(name)})
		}
	}
	return turns
}

// runOf returns what a hook work was written for, and its one object.
func runOf(seen *work.Seen) (run stored.Run, entry work.Entry) {
	if len(seen.Entries) > 0 {
		entry = seen.Entries[0]
	}
	return ptr.Deref(seen.Records().Run, stored.Run{}), entry
}

func hasFailed(cause stored.Cause) bool {
	return cause.Problem == stored.Failed || cause.Problem == stored.Preexisting
}

// started reports whether the work is that of this run.
func (t turn) started() bool {
	if t.seen == nil || t.seen.Terminating() {
		return false
	}
	run, entry := runOf(t.seen)
	if run.Leftover && entry.Outcome().Problem == stored.Preexisting && entry.Acknowledged {
		return false
	}
	return run.ID == t.run.ID && (run.Attempt == t.run.Attempt || !hasFailed(entry.Outcome()))
}

// cause returns why the hook has not succeeded.
func (t turn) cause() stored.Cause {
	cause := stored.Cause{Object: t.item.ID, Problem: stored.Unobserved}
	if !t.started() {
		return cause
	}
	switch _, entry := runOf(t.seen); {
	case entry.Failure != "" && t.item.Role != work.Optional:
		cause.Problem, cause.Detail = stored.Refused, entry.Failure
	case !t.seen.Answered:
	case t.waits():
		return entry.Outcome()
	default:
		return stored.Cause{}
	}
	return cause
}

// due returns the hooks to run now: a Job or a Pod alone, or else all that come before the next of those.
func due(turns []turn) (now []turn) {
	for _, t := range turns {
		switch {
		case t.cause().Problem == "":
		case t.waits() && len(now) == 0:
			return []turn{t}
		case t.waits():
			return now
		default:
			now = append(now, t)
		}
	}
	return now
}

func failureOf(turns []turn) stored.Cause {
	if now := due(turns); len(now) > 0 && hasFailed(now[0].cause()) {
		return now[0].cause()
	}
	return stored.Cause{}
}

// start writes the works of the hooks that are due.
func (in installation) start(turns []turn) (o outcome) {
	for _, t := range due(turns) {
		item, found := t.item, in.inquiry().clear(t.item)
		t.run.Leftover = t.waits() && found.Presence == look.Present && len(found.owner.References) == 0
		switch {
		case t.started() || t.seen != nil && t.seen.Terminating() || !found.verdict.Writes():
			continue
		case t.waits() && t.seen != nil:
			o = o.and(removing(t.seen))
			continue
		case t.waits() && t.run.Event != helmrelease.HookPreInstall && t.run.Event != helmrelease.HookPostInstall:
			// The work would adopt a completed Job of that name. For an install, that shows that it has run before.
			item = item.Stamp(t.run.ID)
		case !t.waits() && slices.Contains(in.next.Progress.Adopted, item.ID):
			// This work goes if the change is called off, and the object is not yet the addon's to delete.
			item = item.Orphaning()
		}
		desired := in.desired(t.name, work.Hook, []work.Item{item})
		desired.Annotations[stored.RunKey] = stored.Text(t.run)
		o = o.and(writing(desired, t.seen))
	}
	return o
}

// awaited says which hook has yet to succeed.
func (in installation) awaited(turns []turn) []*Trouble {
	now := due(turns)
	if len(now) == 0 {
		return nil
	}
	reason, cause := HookRunning, now[0].cause()
	switch {
	case hasFailed(cause):
		reason = HookFailed
	case cause.Problem == stored.Refused:
		reason = ApplyFailed
	}
	return []*Trouble{trouble(reason, "The %s hook %s", now[0].run.Event, sentence(in.quoteCause(cause).String()))}
}

// hookStage runs the change's hooks on one side of its objects. A change that has failed runs none.
func hookStage(when side) stage {
	return stage{
		write: func(in installation) outcome {
			if in.next.Progress.Change.Failed() {
				return outcome{}
			}
			return in.start(in.turns(in.event(when)))
		},
		wait: func(in installation) []*Trouble {
			if in.next.Progress.Change.Failed() {
				return nil
			}
			return in.awaited(in.turns(in.event(when)))
		},
	}
}
