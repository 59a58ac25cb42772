package plan

import (
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// grant gives the work agent the extra rights that the intent needs, and those for what it still has to remove.
func (in installation) grant() outcome {
	items := slices.Clone(in.intent.Items)
	for _, h := range in.intent.rendered.hooks {
		if in.deleteHooksDue() != "" || slices.ContainsFunc(h.events, func(event helmrelease.HookEvent) bool { return !isDelete(event) }) {
			items = append(items, h.item)
		}
	}
	if in.next.Progress.Change.In(stored.RollingBack) {
		items = append(items, in.lastHealthy()...)
	}
	return in.granting(work.Grants(items), in.rights())
}

// grantForRemoval serves a work that waits for a right which went with an earlier ClusterManagementAddOn.
func (in installation) grantForRemoval() outcome {
	if len(in.stillTerminating()) == 0 {
		return outcome{}
	}
	return in.grant()
}

// revoke ends the rights once the objects are gone.
func (in installation) revoke() outcome {
	if len(in.payload())+len(in.own(work.Hook, work.Uninstall)) > 0 {
		return outcome{}
	}
	return in.granting(nil, nil)
}

func (s Snapshot) rights() *work.Seen {
	return s.work(work.Name(s.Addon.Name, work.Rights, "0"))
}

func (s Snapshot) granting(needed []work.Grant, previous *work.Seen) outcome {
	seen := s.rights()
	if seen == nil && len(needed) == 0 || seen != nil && seen.Terminating() {
		return outcome{}
	}
	desired, spent, err := work.RightsWork(s.Cluster, s.Addon.Name, needed, previous)
	if err != nil {
		return unencodable(err)
	}
	desired.Owner = s.ownedByCMA()
	o := writing(desired, seen)
	if spent && len(o.steps) == 0 && (seen.Answered || !seen.Noticed()) {
		return removing(seen)
	}
	o.confirm = spent && len(o.steps) > 0
	return o
}
