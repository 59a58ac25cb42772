package plan

import (
	"slices"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// deployCRDs writes the CRD works.
func (in installation) deployCRDs() (o outcome) {
	works := living(in.own(work.CRDs))
	if slices.ContainsFunc(works, (*work.Seen).Inherited) {
		// A spacer must exist before an inherited work loses its label.
		o = in.space(in.bins())
	}
	for _, bin := range work.Pack(in.Addon.Name, in.intent.having(work.CRDs), works) {
		desired := in.desired(bin.Name, bin.Role, bin.Items)
		if known := string(in.intent.rendered.known); known != in.was.Generated && known != "" {
			desired.Annotations[stored.GeneratedKey] = known
		}
		if gone := vanished(bin.Seen); len(gone) > 0 {
			// The work agent would create them again only after minutes.
			desired.Reapply = hash(desired.Reapply, gone)
		}
		if len(bin.Items) == 0 {
			o = o.and(removing(bin.Seen))
		} else {
			o = o.and(writing(desired, bin.Seen))
		}
	}
	return o
}

// generated adds the values that a CRD work keeps until the state has them. A CRD may hold a CA that the chart
// made, and with a new one on every pass the CRDs would never be done.
func (s Snapshot) generated(state stored.State) render.Generated {
	known := state.Generated
	for _, seen := range living(s.own(work.CRDs)) {
		if pending := seen.Annotations[stored.GeneratedKey]; pending != "" {
			if merged, err := stored.MergeGenerated(known, pending); err == nil {
				known = merged
			}
		}
	}
	return render.Generated(known)
}

// withCRDsOf replaces each CRD that the other render has too.
func withCRDsOf(items []work.Item, other *rendered) []work.Item {
	for i, item := range items {
		if j := slices.IndexFunc(other.items, func(crd work.Item) bool { return crd.Role == work.CRDs && crd.ID == item.ID }); j >= 0 {
			items[i] = other.items[j]
		}
	}
	return items
}

func vanished(seen *work.Seen) (gone []string) {
	if seen == nil {
		return nil
	}
	for _, entry := range seen.Entries {
		if entry.Missing && entry.Acknowledged {
			gone = append(gone, entry.ID.Name+entry.Deletion())
		}
	}
	return gone
}

// crdsUnready waits until the cluster has the CRDs.
func (in installation) crdsUnready() []*Trouble {
	ready := !in.deployCRDs().changesSpec()
	for seen, entry := range in.entries(work.CRDs) {
		switch {
		case entry.Deletion() != "" && !entry.Missing:
			return []*Trouble{trouble(CRDTerminating, "%s is being deleted, and Berth installs it again once it has gone. "+
				"If this lasts, look at the finalizers of its resources: kubectl get %s -A", entry.ID, entry.ID.Name)}
		case entry.Failure != "" && !seen.Inherited():
			return []*Trouble{{ApplyFailed, refusal(entry, seen)}}
		}
		ready = ready && entry.Acknowledged && !entry.Missing
	}
	if ready {
		return nil
	}
	return []*Trouble{trouble(Applying, "Waiting for the managed cluster to apply the addon's CRDs.")}
}
