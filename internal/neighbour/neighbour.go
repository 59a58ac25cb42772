// Package neighbour says which changes of one addon's work the cluster's other addons must hear of.
// If each heard of all, the manager's cost would grow with the square of their number.
package neighbour

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

// Concerned reports whether the change could alter another addon's plan. One of the two is nil when the work is new or gone.
//
// Addons may share a namespace or an object, so a plan reads of the others' works what they hold, what they would
// delete, and whether a cleanup Job is at work. It does not read their health or their state.
func Concerned(before, after *work.Seen) bool {
	if before == nil || after == nil || before.Inherited() || work.Stripped(after.ObjectMeta) {
		return true
	}
	return !sameWork(before, after) || !sameObjects(before, after) ||
		guard.RecordOf(before).Phase.Dangerous() != guard.RecordOf(after).Phase.Dangerous()
}

func sameWork(a, b *work.Seen) bool {
	return a.UID == b.UID && a.Generation == b.Generation && a.Terminating() == b.Terminating() && maps.Equal(a.Labels, b.Labels)
}

// sameObjects compares what the work agent's answers can change within one generation.
func sameObjects(a, b *work.Seen) bool {
	same := func(x, y work.Entry) bool { return x.ID == y.ID && x.Orphaned == y.Orphaned }
	return slices.EqualFunc(a.Entries, b.Entries, same) && slices.EqualFunc(a.Unprotected(), b.Unprotected(), same) &&
		sets.New(a.Lingering...).Equal(sets.New(b.Lingering...))
}
