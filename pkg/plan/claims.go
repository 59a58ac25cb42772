package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// AllowNewClaimsAnnotation lets a StatefulSet start on claims of other names, when it is "true" on the MCA or the CMA.
const AllowNewClaimsAnnotation = "berth.dev/allow-new-claims"

// claimsRenamed refuses a release in which a StatefulSet would start with empty volumes, beside those that have its data.
func (s Snapshot) claimsRenamed(intent Intent) *Trouble {
	if intent.change == nil || intent.change.In(stored.RollingBack) || s.consents(AllowNewClaimsAnnotation) {
		return nil
	}
	stems := map[manifest.ID]manifest.ID{}
	for _, entry := range s.entries(work.Agent) {
		if entry.ID.Kind == "StatefulSet" && entry.ID.Namespace == intent.To.Namespace {
			for _, stem := range work.ClaimStems(entry.Object()) {
				stems[stem] = entry.ID
			}
		}
	}
	added := slices.ContainsFunc(intent.rendered.stems, func(stem manifest.ID) bool { return stems[stem] == manifest.ID{} })
	for _, stem := range slices.SortedFunc(maps.Keys(stems), func(a, b manifest.ID) int { return strings.Compare(a.Name, b.Name) }) {
		if set := stems[stem]; !slices.Contains(intent.rendered.stems, stem) && (added || has(intent.Items, set)) && !s.Addon.Disposable(set) {
			return s.trouble(ClaimsRenamed, fmt.Sprintf("%s keeps its data in the claims %s-N, which the new version would not use", set, stem.Name),
				fmt.Sprintf("Keep the names of the StatefulSet and its claim templates. To start with empty volumes, annotate the ManagedClusterAddOn with %s=true.", AllowNewClaimsAnnotation))
		}
	}
	return nil
}

func (s Snapshot) claimsWork() *work.Seen {
	return s.work(work.Name(s.Addon.Name, work.Claims, "0"))
}

// retainClaims is for a StatefulSet that another manager, or an earlier Berth, left as the owner of its claims. It turns that
// policy off, and watches the claims until Kubernetes has taken the owner off each.
func (in installation) retainClaims() outcome {
	watch := in.claimsWork()
	if in.detaching() || !in.hasCMA() || watch != nil && watch.Terminating() {
		return outcome{}
	}
	var watchers []work.Item
	for _, entry := range in.entries(work.Agent) {
		if entry.DeletesClaims() {
			watchers = append(watchers, entry.ClaimWatchers()...)
		}
	}
	if len(watchers) == 0 {
		if watch != nil && !slices.ContainsFunc(watch.Entries, work.Entry.MayBeOwned) {
			return removing(watch)
		}
		return outcome{}
	}
	for seen, entry := range in.entries(work.Claims) {
		if !has(watchers, entry.ID) {
			watchers = append(watchers, seen.Held(entry))
		}
	}
	name := work.Name(in.Addon.Name, work.Claims, "0")
	return writing(work.Desired{Cluster: in.Cluster, Name: name, Addon: in.Addon.Name, Role: work.Claims, Owner: in.ownedByCMA(), Items: watchers}, watch).and(in.retain())
}

// retain rewrites the works with nothing changed but that policy, since a StatefulSet may refuse the next release whole.
func (in installation) retain() (o outcome) {
	for _, seen := range living(in.own(work.Agent)) {
		if seen.Inherited() || !slices.ContainsFunc(seen.Entries, work.Entry.DeletesClaims) {
			continue
		}
		desired := work.Desired{Cluster: in.Cluster, Name: seen.Name, Addon: in.Addon.Name, Role: work.Agent, Annotations: seen.Annotations, Owner: in.ownedByCMA()}
		for _, entry := range seen.Entries {
			desired.Items = append(desired.Items, seen.Held(entry).Retaining())
		}
		o = o.and(writing(desired, seen))
	}
	return o
}

// retaining ends a pass that has written those works.
func (in installation) retaining() []*Trouble {
	if slices.ContainsFunc(in.retainClaims().steps, func(step Step) bool { return step.Verb != work.Delete }) {
		return []*Trouble{trouble(ClaimsOwned, "Waiting for the addon's StatefulSets to let go of their volume claims.")}
	}
	return nil
}

// claimsOwned waits while a StatefulSet that is about to be deleted may own a claim.
func (in installation) claimsOwned() []*Trouble {
	watch := in.claimsWork()
	if watch == nil || in.detaching() || !in.hasCMA() {
		return nil
	}
	i := slices.IndexFunc(watch.Entries, work.Entry.MayBeOwned)
	if i < 0 {
		return nil
	}
	var stays []work.Item
	if in.Installed() {
		stays = in.target()
	}
	for _, entry := range in.entries(work.Agent) {
		if claim := watch.Entries[i].ID; entry.ID.Kind == "StatefulSet" && !has(stays, entry.ID) {
			return []*Trouble{trouble(ClaimsOwned, "%s is not deleted while it may own %s, which would go with it. If this lasts, run on the managed cluster: %s",
				entry.ID, claim, disown([]manifest.ID{claim}))}
		}
	}
	return nil
}
