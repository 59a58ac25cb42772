package plan

import (
	"maps"
	"slices"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// HandBackAnnotation has Berth give up an addon and leave its objects running, when it is "true" on the MCA or the CMA.
const HandBackAnnotation = "berth.dev/hand-back"

func (s Snapshot) handsBack() bool {
	return s.consents(HandBackAnnotation)
}

// worksToHandBack returns those whose objects stay. Until a change is deployed, an object that is a hook too has only that work.
func (s Snapshot) worksToHandBack() []*work.Seen {
	hooks := slices.DeleteFunc(s.own(work.Hook), func(seen *work.Seen) bool {
		run, entry := runOf(seen)
		return isDelete(run.Event) || work.RunsToCompletion(entry.ID)
	})
	return living(slices.Concat(s.own(objectRoles...), hooks))
}

// toHandBack returns the objects that are to outlive their works. One of a kind that the cluster lacks does not exist.
func (s Snapshot) toHandBack() (items []work.Item) {
	for _, seen := range s.worksToHandBack() {
		for _, entry := range seen.Entries {
			if !entry.Unknown() && entry.Body() != "" {
				items = append(items, seen.Held(entry).Orphaning())
			}
		}
	}
	return items
}

// unmark says on each object that it is no longer the addon's, or the next install would take it without consent.
func (in installation) unmark() (o outcome) {
	for _, seen := range slices.DeleteFunc(in.worksToHandBack(), (*work.Seen).Inherited) {
		desired := work.Desired{Cluster: in.Cluster, Name: seen.Name, Addon: in.Addon.Name, Role: seen.Role(), Annotations: maps.Clone(seen.Annotations), HandedBack: true}
		delete(desired.Annotations, stored.ProtectingKey)
		for _, entry := range seen.Entries {
			desired.Items = append(desired.Items, seen.Held(entry).Orphaning())
		}
		o = o.and(writing(desired, seen))
	}
	return o
}

func (in installation) stillMarked() []*Trouble {
	if len(in.unmark().steps) > 0 || slices.ContainsFunc(in.worksToHandBack(), func(seen *work.Seen) bool { return !seen.Answered }) {
		return []*Trouble{trouble(ProtectionPending, "Waiting for the managed cluster to give up the addon's objects. Do not delete the ManagedClusterAddOn yet.")}
	}
	if t := in.eviction(in.keepers()...); t != nil && in.Installed() {
		return []*Trouble{t}
	}
	return nil
}

func (in installation) letGo() outcome {
	return removing(living(slices.Concat(in.payload(), in.own(work.Hook, work.Claims, work.Look)))...)
}

func (in installation) handedBack() []*Trouble {
	if !in.Installed() {
		return nil
	}
	return []*Trouble{trouble(HandedBack, "The addon is handed back: Berth leaves its objects as they are, and installs nothing. The ManagedClusterAddOn can be deleted.")}
}
