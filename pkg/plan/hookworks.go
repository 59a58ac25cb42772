package plan

import (
	"slices"
	"time"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// This file is about the works that hooks leave: what they prove, and when they go.

// upgradeHooks returns the Jobs and Pods that upgrades have started since the last healthy state.
func (s Snapshot) upgradeHooks(state stored.State) (started []work.Entry) {
	for _, seen := range s.own(work.Hook) {
		run, entry := runOf(seen)
		upgrade := run.Event == helmrelease.HookPreUpgrade || run.Event == helmrelease.HookPostUpgrade
		if upgrade && run.Number > lastGood(state).Release.Number && work.RunsToCompletion(entry.ID) {
			started = append(started, entry)
		}
	}
	return started
}

// migrated reports whether one of those has succeeded, and migrating whether one has or yet may.
func (s Snapshot) migrated(state stored.State) bool {
	return slices.ContainsFunc(s.upgradeHooks(state), work.Entry.Completed)
}

func (s Snapshot) migrating(state stored.State) bool {
	return slices.ContainsFunc(s.upgradeHooks(state), func(entry work.Entry) bool { return !hasFailed(entry.Outcome()) })
}

// halfUninstalled reports whether the addon is back after a delete hook has started.
func (s Snapshot) halfUninstalled() bool {
	return slices.ContainsFunc(living(s.own(work.Hook)), func(seen *work.Seen) bool {
		run, entry := runOf(seen)
		return isDelete(run.Event) && work.RunsToCompletion(entry.ID)
	})
}

// ahead returns the turns that the change has not put behind it.
func (in installation) ahead() []turn {
	turns := in.turns(in.event(after))
	if in.next.Progress.Change.In(stored.Preparing) {
		turns = append(turns, in.turns(in.event(before))...)
	}
	return turns
}

// busy reports whether the work's hook is at work, and may not be interrupted yet.
func (in installation) busy(seen *work.Seen) bool {
	run, entry := runOf(seen)
	return work.RunsToCompletion(entry.ID) && (entry.Working() || isDelete(run.Event) && entry.Outcome().Problem == stored.Running) &&
		in.now.Before(in.since(EarlierHookRunning).Add(in.timeout()))
}

// earlierHook waits for a hook of a change that has since been replaced.
func (in installation) earlierHook() []*Trouble {
	works := living(in.own(work.Hook))
	if len(works) == 0 {
		return nil
	}
	ahead := in.ahead()
	for _, seen := range works {
		if run, entry := runOf(seen); in.busy(seen) && !slices.ContainsFunc(ahead, func(t turn) bool { return t.run.ID == run.ID }) {
			return []*Trouble{trouble(EarlierHookRunning, "The %s hook %s of an earlier change is still running. It is stopped if it has not ended by %s.",
				run.Event, entry.ID, in.since(EarlierHookRunning).Add(in.timeout()).UTC().Format(time.RFC3339))}
		}
	}
	return nil
}

// tidyHooks removes the hook works that have served. It must come after the write of the state that says so.
func (in installation) tidyHooks() outcome {
	works := living(in.own(work.Hook))
	if len(works) == 0 || in.intent == nil {
		return outcome{}
	}
	ahead := in.ahead()
	return removing(slices.DeleteFunc(works, func(seen *work.Seen) bool { return in.keepsHook(seen, ahead) })...)
}

func (in installation) keepsHook(seen *work.Seen, ahead []turn) bool {
	run, entry := runOf(seen)
	var h hook
	if i := slices.IndexFunc(in.intent.rendered.hooks, func(h hook) bool { return h.item.ID == entry.ID }); i >= 0 {
		h = in.intent.rendered.hooks[i]
	}
	change := in.next.Progress.Change
	coming := slices.ContainsFunc(ahead, func(t turn) bool { return t.name == seen.Name })
	switch outcome := entry.Outcome(); {
	case in.busy(seen) || coming && !change.Failed():
		return true
	case has(in.intent.having(objectRoles...), entry.ID):
		// It stays, and may not lose its only owner.
		holder, held := in.find(entry.ID)
		return holder == nil || !held.Acknowledged
	case !h.waits() || isDelete(run.Event) || outcome.Problem == stored.Running:
		return false
	case hasFailed(outcome):
		return !h.onFailure
	}
	return coming || !h.onSuccess
}
