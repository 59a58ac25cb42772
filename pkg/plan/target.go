package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// objectRoles are those of the works that a change rewrites and that going back restores.
var objectRoles = []work.Role{work.Agent, work.Optional, work.Resources}

// wanted returns the objects of the release that the next state describes.
func (in installation) wanted() []work.Item {
	switch change := in.next.Progress.Change; {
	case change.In(stored.RollingBack):
		return in.lastHealthy()
	case in.intent == nil:
		return in.held()
	case change == nil:
		return in.intent.having(objectRoles...)
	}
	return slices.DeleteFunc(in.intent.having(objectRoles...), func(item work.Item) bool {
		// Its hook work creates it in its turn.
		seen, _ := in.find(item.ID)
		return in.intent.rendered.late[item.ID] && seen == nil
	})
}

// held returns the objects as the works have them.
func (s Snapshot) held() (items []work.Item) {
	for seen, entry := range s.entries(objectRoles...) {
		if entry.Body() != "" && entry.ID != work.PlaceholderID && !has(items, entry.ID) {
			items = append(items, seen.Held(entry))
		}
	}
	return items
}

func has(items []work.Item, id manifest.ID) bool {
	return slices.ContainsFunc(items, func(item work.Item) bool { return item.ID == id })
}

// target returns what the works are to hold now: the release, less what is being replaced, and what may not go yet.
func (in installation) target() (items []work.Item) {
	wanted, change := in.wanted(), in.next.Progress.Change
	for _, item := range wanted {
		var c clearance
		if seen, _ := in.holding(item.ID); seen == nil {
			if c = in.inquiry().clear(item); !c.verdict.Writes() {
				continue
			}
		}
		if in.withdrawn(item.ID) {
			continue
		}
		if item = in.adjusted(item, c); slices.Contains(in.next.Progress.Adopted, item.ID) {
			// Whoever gives up a failing adoption by deleting the addon must not lose what ran before.
			item = item.Orphaning()
		}
		items = append(items, item)
	}
	for seen, entry := range in.entries(objectRoles...) {
		switch {
		case has(wanted, entry.ID) || has(items, entry.ID) || entry.Unknown() || entry.Missing && entry.Failure != "":
		case in.lingers(seen, entry):
			items = append(items, seen.Held(entry))
		case in.holdsData(seen, entry) && (!entry.Orphaned || !entry.Acknowledged):
			// A work agent that missed the orphan rule would delete it.
			items = append(items, seen.Held(entry).Orphaning())
		}
	}
	if change != nil && !change.Overdue.IsZero() {
		return append(items, work.Placeholder(work.Agent, fmt.Sprint("Asked", change.Overdue.Unix())))
	}
	if !slices.ContainsFunc(items, func(item work.Item) bool { return item.Role == work.Agent }) {
		// The state needs a work.
		items = append(items, work.Placeholder(work.Agent, ""))
	}
	return items
}

// adjusted fits an item to what the cluster has said of it.
func (in installation) adjusted(item work.Item, found clearance) work.Item {
	seen, entry := in.find(item.ID)
	switch change := in.next.Progress.Change; {
	case seen == nil:
	case entry.DeletesClaims() || entry.ID.Kind == "StatefulSet" && !seen.Answered && in.claimsWork() != nil:
		// The cluster must get that policy alone first, since it may refuse the new StatefulSet whole.
		return seen.Held(entry).Retaining()
	case entry.Completed() && (change == nil || !change.NewSource) && (entry.CreateOnly() || item.Changes(entry) || entry.Immutable()):
		// It could be changed only by running it again.
		return item.Frozen()
	case item.Role == work.Agent && (entry.Unknown() || seen.Role() == work.Optional && !entry.Acknowledged):
		// Beside a kind that the cluster lacks, the work agent would delete nothing, and a move would leave two agents.
		item.Role = work.Optional
	}
	return in.yielding(item, found)
}

// exclusive matches what two Pods, or two Services, cannot both have.
var exclusive = regexp.MustCompile(`"(hostPort|nodePort)":[1-9]|"hostNetwork":true|"claimName":|"clusterIP":"[0-9a-f]`)

// lingers reports whether an object that the release lacks stays until that is healthy: the old Pods may need it,
// and going back could not restore what was written into it. What could stand in the new release's way goes at once.
func (in installation) lingers(seen *work.Seen, entry work.Entry) bool {
	change := in.next.Progress.Change
	switch {
	case entry.Orphaned:
		return false
	case change == nil:
		return in.next.Release.OldHooks && in.oldHookUnfinished()
	case !change.In(stored.Deploying) || in.next.Progress.Previous == nil:
		return false
	case in.holdsData(seen, entry) || entry.Completed():
		return true
	case change.Moving || work.RunsToCompletion(entry.ID):
		return false
	}
	obstructs := slices.Contains([]string{"admissionregistration.k8s.io", "apiregistration.k8s.io", "networking.k8s.io", "autoscaling"}, entry.ID.Group)
	return !obstructs && !exclusive.MatchString(entry.Body())
}

// oldHookUnfinished reports whether a hook that an earlier Berth put into an agent work has yet to succeed.
func (in installation) oldHookUnfinished() bool {
	for _, entry := range in.entries(work.Agent) {
		if work.RunsToCompletion(entry.ID) && entry.CreateOnly() && !entry.Completed() {
			return true
		}
	}
	return false
}

// holdsData reports whether deleting the object could lose a secret or a volume.
func (s Snapshot) holdsData(seen *work.Seen, entry work.Entry) bool {
	return entry.MayHoldSecret() && !s.Addon.Disposable(entry.ID) || s.mayOwnClaims(seen, entry)
}

// mayOwnClaims reports whether the object is of one of the addon's own CRDs. The hub cannot list claims, so any such may own one.
func (s Snapshot) mayOwnClaims(seen *work.Seen, entry work.Entry) bool {
	if _, builtIn := (manifest.Kinds{}).Resource(entry.ID.GroupKind()); builtIn || s.Addon.Disposable(entry.ID) {
		return false
	}
	for _, crd := range s.entries(work.CRDs) {
		if plural, group, _ := strings.Cut(crd.ID.Name, "."); group == entry.ID.Group && (entry.Plural() == "" || entry.Plural() == plural) {
			return true
		}
	}
	return seen.Role() == work.Resources
}

// data lists the objects that a move would leave without their agent.
func (s Snapshot) data() (found []manifest.ID) {
	for seen, entry := range s.entries(objectRoles...) {
		if s.holdsData(seen, entry) || entry.HasClaims() && !s.Addon.Disposable(entry.ID) {
			found = append(found, entry.ID)
		}
	}
	return found
}

// leftBehind adds, to those that the state names, the objects with data and the kept workloads that this pass starts to let go of.
func (in installation) leftBehind() []manifest.ID {
	left, change := slices.Clone(in.next.Progress.Left), in.next.Progress.Change
	if change.In(stored.Preparing) {
		return left
	}
	wanted := sync.OnceValue(in.wanted)
	// Going back takes a kept workload up again.
	left = slices.DeleteFunc(left, func(id manifest.ID) bool { return runsPods(id) && has(wanted(), id) })
	for seen, entry := range in.entries(objectRoles...) {
		lettingGo := in.holdsData(seen, entry) && !entry.Orphaned || entry.Orphaned && runsPods(entry.ID) || slices.Contains(in.was.Progress.Adopted, entry.ID)
		if lettingGo && !entry.Unknown() && !slices.Contains(left, entry.ID) && !has(wanted(), entry.ID) && !in.lingers(seen, entry) {
			left = append(left, entry.ID)
		}
	}
	return left
}

func runsPods(id manifest.ID) bool {
	return id.Group == "apps" && id.Kind != "ControllerRevision" || id.Group == "batch" && id.Kind == "CronJob"
}
