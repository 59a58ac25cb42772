package plan

import (
	"slices"
	"time"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-addon/berth/pkg/work"
)

// removeResources removes the resources of the addon's own CRDs, and what install hooks left, while their operator runs.
func (in installation) removeResources() outcome {
	return removing(slices.DeleteFunc(living(in.own(work.Resources, work.Hook)), func(seen *work.Seen) bool {
		run, _ := runOf(seen)
		return isDelete(run.Event)
	})...)
}

// resourcesRemain has no deadline: without its operator, a resource with a finalizer would stay for good.
func (in installation) resourcesRemain() []*Trouble {
	if works := in.own(work.Resources); len(works) > 0 {
		return []*Trouble{trouble(ResourcesTerminating, "ManifestWork %s, which holds the addon's own resources, is still being deleted. "+
			"The addon runs until they have gone. If this lasts, look at their finalizers.", works[0].Name)}
	}
	return nil
}

// removeAgent removes what garbage collection will not: the works of an addon that needs order, and those that
// have no owner because they were being protected or the MCA was deleted with the orphan policy.
func (in installation) removeAgent() outcome {
	return removing(living(in.payload())...)
}

// agentRemains holds the post-delete hooks back.
func (in installation) agentRemains() []*Trouble {
	if works := in.payload(); len(works) > 0 && len(in.deleteTurns(helmrelease.HookPostDelete)) > 0 {
		return []*Trouble{trouble(WorksTerminating, "The post-delete hooks wait for ManifestWork %s to go. If this lasts, look at the finalizers of its objects.", works[0].Name)}
	}
	return nil
}

// removeRecords takes the uninstall work first. Without the hooks' works, it would have them run again.
func (in installation) removeRecords() outcome {
	hooks := slices.DeleteFunc(living(in.own(work.Hook)), func(seen *work.Seen) bool {
		run, _ := runOf(seen)
		return !isDelete(run.Event)
	})
	return removing(slices.Concat(living(in.own(work.Uninstall)), hooks, living(in.own(work.Claims)))...)
}

// told is the key of the timer that shows that an event has told of an uninstall's trouble.
const told = Reason("Told")

// tell makes an event of a trouble once it has lasted, since there is no status to show it.
func (in installation) tell(t *Trouble) (events []Event, o outcome) {
	if in.unreachable() {
		return nil, o
	}
	if at := in.since(t.Reason).Add(t.Reason.grace(in.timeout())); in.now.Before(at) {
		return nil, outcome{rechecks: []time.Time{at}}
	}
	if _, known := in.Since[told+t.Reason]; !known {
		events = []Event{{Warning: true, Reason: t.Reason, Message: t.Message}}
	}
	return events, outcome{timers: []Reason{told + t.Reason}}
}
