package fleet

import (
	"crypto/sha256"
	"slices"
	"strings"
	"unique"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

type manifestPair struct {
	before unique.Handle[string]
	after  [sha256.Size]byte
}

// liveObject is a manifest of a work on the hub.
type liveObject struct {
	work.Entry
	body unique.Handle[string]
}

// compare fills in what happens to the agent's objects, apart from its CRDs. In a move, an object
// is compared with its namesake in the new namespace.
func (p *predictor) compare(o *Outcome, s plan.Snapshot, intent *plan.Intent, works []Work) {
	live := liveObjects(works)
	for _, item := range intent.Items {
		if item.Role == work.CRDs || item.Role == work.Hook {
			continue
		}
		id := item.ID
		if _, stays := live[id]; !stays && id.Namespace == o.To {
			id.Namespace = o.From
		}
		name := label(s, item.ID, o.To)
		old, exists := live[id]
		delete(live, id)
		if !exists {
			o.Added, o.added = append(o.Added, name), append(o.added, id.Kind)
		} else if fields := p.fields(old.body, item.Beside(old.Entry)); len(fields) > 0 {
			o.Changed = append(o.Changed, name)
			if restarts(item.ID, fields) {
				o.Restarts = append(o.Restarts, name)
			}
			if p.Diff {
				o.Diff = append(o.Diff, ObjectDiff{Object: name, Fields: fields})
			}
		}
	}
	for id := range live {
		if o.removed = append(o.removed, id.Kind); s.Leaves(id) {
			o.Removed = append(o.Removed, label(s, id, o.From)+" (left on the cluster)")
		} else {
			o.Removed = append(o.Removed, label(s, id, o.From))
		}
	}
	slices.Sort(o.Removed)
	slices.Sort(o.removed)
	p.conceal(o.Diff, s, intent)
}

// conceal asks the hub as it was too, since only its configs have the passwords that the change replaces.
func (p *predictor) conceal(diffs []ObjectDiff, s plan.Snapshot, intent *plan.Intent) {
	if len(diffs) == 0 {
		return
	}
	secrets := s.Secrets(intent).And(p.Before.Snapshot(p.Addon, s.Cluster).Secrets(nil))
	for i := range diffs {
		diffs[i].Fields = concealed(diffs[i].Fields, secrets)
	}
}

// liveObjects leaves out CRDs, and the Namespace of an inherited work, which the guard takes over.
func liveObjects(works []Work) map[manifest.ID]liveObject {
	live := map[manifest.ID]liveObject{}
	for _, w := range works {
		if role := w.Role(); role != work.Agent && role != work.Optional && role != work.Resources {
			continue
		}
		for _, entry := range w.Entries {
			guarded := w.Inherited() && (entry.ID.GroupKind() == work.NamespaceKind || entry.ID.Kind == "CustomResourceDefinition")
			if !guarded && entry.ID != work.PlaceholderID {
				live[entry.ID] = liveObject{Entry: entry, body: w.Bodies[entry.ID]}
			}
		}
	}
	return live
}

func (p *predictor) fields(before unique.Handle[string], item work.Item) []Field {
	pair := manifestPair{before: before, after: item.Digest}
	known, _ := p.diffs.Load(pair)
	fields, found := known.([]Field)
	if !found {
		var body string
		if before != (unique.Handle[string]{}) {
			body = before.Value()
		}
		if body != string(item.Raw) {
			fields = diff(item.ID, work.Unstamped([]byte(body)), item.Raw)
		}
		p.diffs.Store(pair, fields)
	}
	return fields
}

func restarts(id manifest.ID, fields []Field) bool {
	return id.Group == "apps" && slices.ContainsFunc(fields, func(f Field) bool {
		return strings.HasPrefix(f.Path, "spec.template") || f.Path == "metadata.namespace"
	})
}

// label leaves out the agent's own namespace, and names the cluster as the snapshot does.
func label(s plan.Snapshot, id manifest.ID, namespace string) string {
	switch id.Namespace {
	case namespace:
		id.Namespace = ""
	case s.Cluster:
		id.Namespace = s.MCA.Namespace
	}
	return id.String()
}

// rewritesCRDs needs no bodies: a work's annotations show whether it holds what is wanted.
func rewritesCRDs(addonName string, items []work.Item, works []Work) bool {
	var seen []*work.Seen
	for _, w := range works {
		if w.Role().Payload() {
			seen = append(seen, w.Seen)
		}
	}
	return slices.ContainsFunc(work.Pack(addonName, items, seen), func(bin *work.Bin) bool {
		if bin.Role != work.CRDs {
			return false
		}
		write, _ := work.Desired{Addon: addonName, Role: bin.Role, Items: bin.Items}.WriteOver(bin.Seen)
		return write.Verb != work.Annotate
	})
}
