package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// DeleteHooksAnnotation on the MCA, or else the CMA, says whether an uninstall runs the chart's delete hooks. Only "true" means yes.
const DeleteHooksAnnotation = "berth.dev/delete-hooks"

// packDeleteHooks returns what the uninstall work remembers, since the config is gone by the time that they run.
func packDeleteHooks(hooks []hook) (string, error) {
	var manifests []stored.Manifest
	for _, h := range hooks {
		if slices.ContainsFunc(h.events, isDelete) {
			m := h.item.Store()
			m.Events = h.events
			manifests = append(manifests, m)
		}
	}
	if len(manifests) == 0 {
		return "", nil
	}
	packed := stored.PackManifests(manifests)
	if len(packed) > backupPiece {
		return "", fmt.Errorf("the delete hooks take %d KiB when compressed, and only %d KiB can be remembered: turn some off", len(packed)>>10, backupPiece>>10)
	}
	return packed, nil
}

func (s Snapshot) uninstallWork() *work.Seen {
	return s.work(work.Name(s.Addon.Name, work.Uninstall, "0"))
}

// deleteHooksSetting returns the annotation's value, or "".
func (s Snapshot) deleteHooksSetting() (setting string) {
	if s.MCA != nil {
		setting = s.MCA.Annotations[DeleteHooksAnnotation]
	}
	if s.CMA != nil {
		setting = cmp.Or(setting, s.CMA.Annotations[DeleteHooksAnnotation])
	}
	return setting
}

func (s Snapshot) refusesDeleteHooks() bool {
	return s.handsBack() || s.deleteHooksSetting() != "" && s.deleteHooksSetting() != "true"
}

// deleteHooksDue returns the packed hooks that an uninstall of the intent would run.
func (in installation) deleteHooksDue() string {
	if setting := in.deleteHooksSetting(); in.intent != nil && (setting == "true" || setting == "" && in.next.Progress.DeleteHooks) {
		return in.intent.rendered.deleteHooks
	}
	return ""
}

// rememberDeleteHooks keeps those of the last healthy release, or of the first.
func (in installation) rememberDeleteHooks() outcome {
	seen, packed, progress := in.uninstallWork(), in.deleteHooksDue(), in.next.Progress
	switch {
	case in.intent == nil || seen != nil && seen.Terminating() || progress.Change != nil && (progress.Previous != nil || !progress.Change.In(stored.Deploying)):
		return outcome{}
	case packed != "":
		desired := in.desired(work.Name(in.Addon.Name, work.Uninstall, "0"), work.Uninstall, []work.Item{work.Placeholder(work.Uninstall, "")})
		desired.Annotations[stored.HooksKey] = packed
		return writing(desired, seen)
	case seen != nil:
		return removing(seen)
	}
	return outcome{}
}

// forgetDeleteHooks heeds a refusal at once, whatever else is wrong: the annotation goes with the MCA.
// It also calls off a hook that the cluster has not got yet, if the addon is back.
func (in installation) forgetDeleteHooks() (o outcome) {
	if in.refusesDeleteHooks() {
		o = removing(living(in.own(work.Uninstall))...)
	}
	for _, seen := range living(in.own(work.Hook)) {
		if run, _ := runOf(seen); isDelete(run.Event) && in.Installed() && !seen.Noticed() {
			o = o.and(removing(seen))
		}
	}
	return o
}

// callingOff ends a pass that has removed those works.
func (in installation) callingOff() []*Trouble {
	if len(in.forgetDeleteHooks().steps) > 0 {
		return []*Trouble{trouble(Applying, "Calling off the delete hooks.")}
	}
	return nil
}

// RunsDeleteHooks reports whether the addon is being uninstalled with any.
func (s Snapshot) RunsDeleteHooks() bool {
	return !s.Installed() && len(s.deleteTurns(helmrelease.HookPreDelete))+len(s.deleteTurns(helmrelease.HookPostDelete)) > 0
}

// deleteTurns returns the delete hooks that are to run. None does when the cluster is detached or the CMA deleted.
func (s Snapshot) deleteTurns(event helmrelease.HookEvent) []turn {
	seen := s.uninstallWork()
	if seen == nil || seen.Terminating() || s.detaching() || !s.hasCMA() || s.refusesDeleteHooks() {
		return nil
	}
	if event == helmrelease.HookPreDelete && len(living(s.own(work.Agent))) == 0 {
		return nil
	}
	manifests, _ := stored.UnpackManifests(seen.Annotations[stored.HooksKey]) // A damaged record runs nothing.
	var hooks []hook
	for _, m := range manifests {
		hooks = append(hooks, hook{item: work.Restore(m), events: m.Events})
	}
	return s.turnsOf(hooks, stored.Run{Event: event}, string(seen.UID))
}

// deleteHookStage runs delete hooks. It goes on at the deadline, unless the addon may be all that can tidy up after itself.
func deleteHookStage(event helmrelease.HookEvent) stage {
	return stage{
		write: func(in installation) outcome {
			turns := in.deleteTurns(event)
			o := in.start(turns)
			// A hook may destroy data, so the addon must really be gone.
			o.confirm = len(o.steps) > 0
			if end := in.hookDeadline(turns); !end.IsZero() {
				o.timers, o.rechecks = []Reason{deadline}, []time.Time{end}
			}
			return o
		},
		wait: func(in installation) []*Trouble {
			turns := in.deleteTurns(event)
			waits, end := in.awaited(turns), in.hookDeadline(turns)
			if obstacles := in.obstacles(in.survey.of(due(turns))); len(obstacles) > 0 {
				return obstacles
			}
			switch needed := event == helmrelease.HookPreDelete && in.leavesData(); {
			case len(waits) == 0 || !needed && !end.IsZero() && !in.now.Before(end):
				return nil
			case needed:
				waits[0].Message += fmt.Sprintf(" The addon stays until it succeeds, since it has CRDs or volume claims. To run it again: %s. "+
					"To go on without delete hooks: kubectl delete manifestwork -n %s %s", in.retryCommand(), in.Cluster, in.uninstallWork().Name)
			default:
				waits[0].Message += fmt.Sprintf(" The uninstall goes on without it after %s.", in.timeout())
			}
			return waits
		},
	}
}

// hookDeadline is zero until an online cluster has the hook that is due.
func (in installation) hookDeadline(turns []turn) time.Time {
	now := due(turns)
	if len(now) == 0 || !now[0].started() || !now[0].seen.Answered || in.unreachable() {
		return time.Time{}
	}
	return latest(in.since(deadline), now[0].seen.CreationTimestamp.Time).Add(in.timeout())
}

func (s Snapshot) leavesData() bool {
	return len(s.own(work.CRDs, work.Resources)) > 0 || slices.ContainsFunc(s.states(), func(state stored.State) bool { return state.Claims })
}
