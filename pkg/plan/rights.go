package plan

import (
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/utils/ptr"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// grant gives the work agent the extra rights that the intent needs, and those for what it still has to remove.
// While the look holds a change up, the only new right is to read.
func (in installation) grant() outcome {
	if len(in.uncleared()) > 0 {
		return in.grantToRead()
	}
	return in.grantToWrite()
}

func (in installation) grantToWrite() outcome {
	items := slices.Clone(in.intent.Items)
	for _, h := range in.intent.rendered.hooks {
		if in.deleteHooksDue() != "" || slices.ContainsFunc(h.events, func(event helmrelease.HookEvent) bool { return !isDelete(event) }) {
			items = append(items, h.item)
		}
	}
	if in.next.Progress.Change.In(stored.RollingBack) {
		items = append(items, in.lastHealthy()...)
	}
	return in.granting(in.withReading(in.withWayBack(work.Grants(items))), in.rights())
}

// withWayBack lets no right to write end during a change. Going back may have no configuration to grant it again from.
func (in installation) withWayBack(grants []work.Grant) []work.Grant {
	if in.was.Progress.Change == nil && in.next.Progress.Change == nil {
		return grants
	}
	for _, earlier := range in.recordedGrants() {
		reading := slices.Equal(earlier.Verbs, []string{"get"})
		if !earlier.Leaving && !reading && !slices.ContainsFunc(grants, func(g work.Grant) bool { return g.ID == earlier.ID }) {
			grants = append(grants, earlier)
		}
	}
	return grants
}

func (in installation) grantToRead() outcome {
	granted := slices.DeleteFunc(slices.Clone(in.recordedGrants()), func(g work.Grant) bool { return g.Leaving })
	if needed := in.withReading(granted); len(needed) > len(granted) {
		return in.granting(needed, in.rights())
	}
	return outcome{}
}

// withReading adds what the look needs. Every other grant includes that, also one for an object that is leaving.
func (in installation) withReading(grants []work.Grant) []work.Grant {
	earlier := in.recordedGrants()
	for _, reading := range look.Grants(in.survey.probes()) {
		same := func(g work.Grant) bool { return g.ID == reading.ID }
		if i := slices.IndexFunc(earlier, same); i >= 0 && slices.Contains(earlier[i].Verbs, "delete") {
			reading.Verbs = earlier[i].Verbs
		}
		if !slices.ContainsFunc(grants, same) {
			grants = append(grants, reading)
		}
	}
	return grants
}

// grantForRemoval serves a work that waits for a right which went with an earlier ClusterManagementAddOn.
func (in installation) grantForRemoval() outcome {
	if len(in.stillTerminating()) == 0 {
		return outcome{}
	}
	return in.grantToWrite()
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

func (s Snapshot) recordedGrants() []work.Grant {
	if seen := s.rights(); seen != nil {
		return ptr.Deref(seen.Records().Grants, nil)
	}
	return nil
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
