package plan

import (
	"slices"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// A work cannot replace an object. So one that the cluster will not change in place is dropped from the work,
// and put back once the work agent has reported deleting it.

// replacing notes the objects that this pass drops for that purpose.
func (in installation) replacing() installation {
	change := in.next.Progress.Change
	if change == nil || change.In(stored.Preparing) {
		return in
	}
	for _, entry := range in.entries(work.Agent) {
		// When a change starts, a refusal is one of the manifest before.
		refused := entry.Immutable() && !in.starting() && (!entry.Completed() || change.NewSource)
		failedBefore := in.starting() && work.RunsToCompletion(entry.ID) && entry.Cause().Problem == stored.Failed
		if (refused || failedBefore) && !entry.Orphaned && !slices.Contains(change.Replaced, entry.ID) {
			in = in.changed(func(c *stored.Change) { c.Replaced = append(slices.Clip(c.Replaced), entry.ID) })
		}
	}
	return in
}

// withdrawn reports whether the object is to be out of the works now.
func (in installation) withdrawn(id manifest.ID) bool {
	next, was := in.next.Progress.Change, in.was.Progress.Change
	if next == nil || !slices.Contains(next.Replaced, id) {
		return false
	}
	return in.starting() || !slices.Contains(was.Replaced, id) ||
		slices.ContainsFunc(in.own(work.Agent), func(seen *work.Seen) bool { return slices.Contains(seen.Lingering, id) })
}
