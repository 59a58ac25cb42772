package plan

import (
	"fmt"
	"slices"
	"time"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// This file tells the commands where a change is, and what it would do. It needs only the works.

// Stage is how far a change or an uninstall has got.
type Stage struct {
	// Name reads "pre-upgrade hook Job migrate", and is empty when nothing is under way.
	Name  string
	Since time.Time
}

// The names of the stages that are not hooks.
const (
	stageLook      = "look"
	stageNamespace = "namespace and rights"
	stageCRDs      = "CRDs"
	stageObjects   = "objects, until healthy"
	stageResources = "own resources"
	stagePrune     = "prune"
)

// Stage returns the one that the works show.
func (s Snapshot) Stage() Stage {
	change := resolve.Running(s.states(), "").Progress.Change
	for _, seen := range living(s.own(work.Hook)) {
		run, entry := runOf(seen)
		current := s.Installed() != isDelete(run.Event) && (!s.Installed() || change != nil && !change.In(stored.RollingBack) && run.Number == change.Number)
		if current && (!entry.Acknowledged || work.RunsToCompletion(entry.ID) && entry.Outcome().Problem != "") {
			return Stage{hookName(run.Event, entry.ID), seen.CreationTimestamp.Time}
		}
	}
	for _, seen := range s.own(work.Resources) {
		if seen.Terminating() {
			return Stage{"deleting its " + stageResources, seen.DeletionTimestamp.Time}
		}
	}
	switch seen := s.lookWork(); {
	case change == nil && seen != nil && slices.ContainsFunc(seen.Entries, func(e work.Entry) bool { return e.ID.Kind != "CustomResourceDefinition" }):
		return Stage{stageLook, seen.CreationTimestamp.Time}
	case change == nil || !s.Installed():
		return Stage{}
	case change.In(stored.RollingBack):
		return Stage{"rollback", change.Since}
	case change.In(stored.Preparing):
		return Stage{string(hookEvents[change.Kind][before]) + " hooks", change.Since}
	}
	return Stage{stageObjects, change.Since}
}

func hookName(event helmrelease.HookEvent, id manifest.ID) string {
	return fmt.Sprintf("%s hook %s %s", event, id.Kind, id.Name)
}

func hookNames(hooks []hook, event helmrelease.HookEvent) (names []string) {
	for _, h := range hooks {
		if h.waits() && slices.Contains(h.events, event) {
			names = append(names, hookName(event, h.item.ID))
		}
	}
	return names
}

// Stages names those of the change that leads to the intent, with the Jobs and Pods that its hooks run. It is empty if there is none.
func (i Intent) Stages() []string {
	if i.change == nil || i.change.Failed() {
		return nil
	}
	if i.change.In(stored.RollingBack) {
		return []string{"rollback"}
	}
	only := func(needed bool, name string) []string {
		if needed {
			return []string{name}
		}
		return nil
	}
	events, installs := hookEvents[i.change.Kind], i.change.Kind == stored.Install
	return slices.Concat(
		only(installs || i.change.Kind == stored.Move, stageNamespace), only(len(i.having(work.CRDs)) > 0, stageCRDs),
		hookNames(i.rendered.hooks, events[before]), []string{stageObjects}, only(len(i.having(work.Resources)) > 0, stageResources),
		hookNames(i.rendered.hooks, events[after]), only(!installs, stagePrune))
}

// DueHooks names just those Jobs and Pods.
func (i Intent) DueHooks() []string {
	if i.change == nil || i.change.Failed() || i.change.In(stored.RollingBack) {
		return nil
	}
	events := hookEvents[i.change.Kind]
	return slices.Concat(hookNames(i.rendered.hooks, events[before]), hookNames(i.rendered.hooks, events[after]))
}

// GivenUp reports whether the change to this intent has failed, and waits for someone to ask again.
func (i Intent) GivenUp() bool {
	return i.change.Failed()
}

// UninstallStages names those of an uninstall, and the delete hooks among them.
func (s Snapshot) UninstallStages() (stages, hooks []string) {
	names := func(event helmrelease.HookEvent) (found []string) {
		for _, t := range s.deleteTurns(event) {
			found = append(found, hookNames([]hook{t.hook}, event)...)
		}
		return found
	}
	pre, post, middle := names(helmrelease.HookPreDelete), names(helmrelease.HookPostDelete), []string{"objects"}
	if len(s.own(work.Resources)) > 0 {
		middle = []string{stageResources + ", until gone", "objects"}
	}
	return slices.Concat(pre, middle, post, []string{"namespace"}), slices.Concat(pre, post)
}

// FailedDeleteHooks returns the works whose deletion has those hooks run again.
func (s Snapshot) FailedDeleteHooks() []*work.Seen {
	return slices.DeleteFunc(living(s.own(work.Hook)), func(seen *work.Seen) bool {
		run, entry := runOf(seen)
		return !isDelete(run.Event) || !hasFailed(entry.Outcome())
	})
}

// CanGoBack reports whether a change is unfinished, and the hub has the last healthy objects from before it.
func (s Snapshot) CanGoBack() bool {
	progress := resolve.Running(s.states(), "").Progress
	return progress.Previous != nil && !progress.Change.In(stored.RollingBack)
}

// Leaves reports whether a change that drops the object would leave it on the cluster.
func (s Snapshot) Leaves(id manifest.ID) bool {
	seen, entry := s.find(id)
	return seen != nil && (entry.Orphaned || s.holdsData(seen, entry))
}

// WhyHeld completes "The move is held because ...".
func (a Agent) WhyHeld() string {
	return a.state.WhyHeld()
}
