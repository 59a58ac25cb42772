package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// deployCRDs writes the CRD works.
func (in installation) deployCRDs() (o outcome) {
	works := living(in.own(work.CRDs))
	if slices.ContainsFunc(works, (*work.Seen).Inherited) {
		// A spacer must exist before an inherited work loses its label.
		o = in.space(in.bins())
	}
	q := in.inquiry()
	items := slices.DeleteFunc(in.intent.having(work.CRDs), func(item work.Item) bool { return !q.clear(item).verdict.Writes() })
	newer := slices.DeleteFunc(slices.Clone(works), func(seen *work.Seen) bool { return !q.outdates(seen) })
	for _, bin := range work.PackBeside(in.Addon.Name, items, works, newer) {
		desired := in.desired(bin.Name, bin.Role, bin.Items)
		in.notePending(desired)
		desired.Annotations[stored.CRDFieldsKey] = q.rendered.fieldCounts(bin.Items)
		if gone := vanished(bin.Seen); len(gone) > 0 {
			// The work agent would create them again only after minutes.
			desired.Reapply = hash(desired.Reapply, gone)
		}
		if len(bin.Items) == 0 {
			o = o.and(removing(bin.Seen))
		} else {
			o = o.and(writingVersion(desired, bin.Seen, q.rendered.version))
		}
	}
	return o
}

// writingVersion has a CRD work say which version of the chart last changed it.
func writingVersion(desired work.Desired, seen *work.Seen, version string) outcome {
	if version == "" {
		return writing(desired, seen)
	}
	if seen != nil {
		desired.Annotations[stored.ChartVersionKey] = cmp.Or(seen.Annotations[stored.ChartVersionKey], version)
		if o := writing(desired, seen); !o.changesSpec() {
			return o
		}
	}
	desired.Annotations[stored.ChartVersionKey] = version
	return writing(desired, seen)
}

// outdates reports whether a later version of the source wrote the CRD work, which must then stay as it is.
func (q inquiry) outdates(seen *work.Seen) bool {
	written := seen.Annotations[stored.ChartVersionKey]
	if written == q.rendered.version {
		return q.hasMoreFields(seen)
	}
	theirs, err := semver.NewVersion(written)
	ours, otherErr := semver.NewVersion(q.rendered.version)
	return err == nil && otherErr == nil && theirs.GreaterThan(ours)
}

// hasMoreFields tells the later of two sources that have the same version or none, as manifests do.
func (q inquiry) hasMoreFields(seen *work.Seen) bool {
	var held map[string]int
	_ = json.Unmarshal([]byte(seen.Annotations[stored.CRDFieldsKey]), &held) // Without it, nothing shows that the work is the later.
	return slices.ContainsFunc(q.rendered.items, func(item work.Item) bool {
		return item.Role == work.CRDs && q.rendered.fieldCount(item) < held[item.ID.Name]
	})
}

func (r *rendered) fieldCounts(crds []work.Item) string {
	counts := map[string]int{}
	for _, item := range crds {
		counts[item.ID.Name] = r.fieldCount(item)
	}
	text, _ := json.Marshal(counts) // A map of numbers has no error.
	return string(text)
}

// fieldCount counts the types that a CRD names, which spares decoding its schemas.
func (r *rendered) fieldCount(crd work.Item) int {
	count, known := r.counts.Load(crd.Digest)
	if !known {
		count, _ = r.counts.LoadOrStore(crd.Digest, bytes.Count(crd.Raw, []byte(`"type":"`)))
	}
	return count.(int)
}

// servedKinds lists what a CRD serves, each as APIVERSION/KIND.
func servedKinds(crd *unstructured.Unstructured) (kinds []string) {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	versions, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	list, _ := versions.([]any)
	for _, version := range list {
		if fields, _ := version.(map[string]any); fields["served"] == true {
			kinds = append(kinds, fmt.Sprintf("%s/%s/%s", group, fields["name"], kind))
		}
	}
	return kinds
}

// crdsApplied reports whether the addon's works have CRDs, and the cluster has answered all of them.
func (s Snapshot) crdsApplied() bool {
	works := living(s.own(work.CRDs))
	return len(works) > 0 && !slices.ContainsFunc(works, func(seen *work.Seen) bool { return !seen.Answered })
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
			return []*Trouble{{ApplyFailed, in.refusal(entry, seen)}}
		}
		ready = ready && entry.Acknowledged && !entry.Missing
	}
	if ready {
		return nil
	}
	return []*Trouble{{Applying, awaitingCluster}}
}
