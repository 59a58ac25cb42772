// Package neighbour says which changes of one addon's work the cluster's other addons must hear of.
// If each heard of all, the manager's cost would grow with the square of their number.
package neighbour

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// Reach says which of the other addons' plans a change of a work could alter.
type Reach int

// The reaches.
const (
	Nobody Reach = iota
	// Sharers are the addons that are not Apart.
	Sharers
	Everybody
)

// ReachOf compares two states of a work, one of which is nil when the work is new or gone.
//
// Addons may share a namespace or an object, so a plan reads of the others' works what they hold, what they would
// delete, and whether a cleanup Job is at work. It reads a manifest only if it has that object too, and never their health or their state.
func ReachOf(before, after *work.Seen) Reach {
	switch {
	case before == nil || after == nil || before.Inherited() || work.Stripped(after.ObjectMeta):
		return Everybody
	case !sameWork(before, after) || !sameObjects(before, after) ||
		guard.RecordOf(before).Phase.Dangerous() != guard.RecordOf(after).Phase.Dangerous():
		return Everybody
	case before.Generation != after.Generation:
		return Sharers
	}
	return Nobody
}

// Wakes reports whether an addon must plan again. apart is what Apart said of its last pass, and false during one.
func (r Reach) Wakes(apart bool) bool {
	return r == Everybody || r == Sharers && !apart
}

// Apart reports whether the addon is at rest with objects that no other addon's work names.
func Apart(s plan.Snapshot, next plan.Plan) bool {
	if !next.Steady {
		return false
	}
	wanted := sets.New[manifest.ID]()
	for _, item := range next.Intent.Items {
		wanted.Insert(item.ID)
	}
	return !slices.ContainsFunc(s.Works, func(seen *work.Seen) bool {
		return seen.Addon() != s.Addon.Name && slices.ContainsFunc(seen.Entries, func(e work.Entry) bool { return wanted.Has(e.ID) })
	})
}

func sameWork(a, b *work.Seen) bool {
	return a.UID == b.UID && a.Terminating() == b.Terminating() && maps.Equal(a.Labels, b.Labels)
}

// sameObjects compares which objects the work holds and would delete, by its spec and by the work agent's answers.
func sameObjects(a, b *work.Seen) bool {
	same := func(x, y work.Entry) bool { return x.ID == y.ID && x.Orphaned == y.Orphaned }
	return slices.EqualFunc(a.Entries, b.Entries, same) && slices.EqualFunc(a.Unprotected(), b.Unprotected(), same) &&
		sets.New(a.Lingering...).Equal(sets.New(b.Lingering...))
}
