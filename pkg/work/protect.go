package work

import (
	"maps"
	"slices"

	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Shield returns the write that stops the work from owning objects that must outlive it: those that
// hold data, and those that items would orphan. It is false when the work owns none.
//
// The write also takes the work's own owners away, so that garbage collection cannot delete it
// before the work agent has seen the rules.
func Shield(seen *Seen, items []Item) (Write, bool) {
	var exposed []manifest.ID
	var rules []workv1.OrphaningRule
	for _, entry := range seen.Entries {
		if entry.Orphaned || !mustOutlive(entry, items) {
			continue
		}
		exposed, rules = append(exposed, entry.ID), append(rules, workv1.OrphaningRule(entry.identifier()))
	}
	if len(exposed) == 0 {
		return Write{}, false
	}
	if option := seen.deleteOption; option != nil && option.SelectivelyOrphan != nil {
		rules = slices.Concat(option.SelectivelyOrphan.OrphaningRules, rules)
	}
	meta := seen.ObjectMeta
	meta.OwnerReferences, meta.Annotations = nil, map[string]string{}
	maps.Copy(meta.Annotations, seen.Annotations)
	for _, entry := range seen.Unprotected() {
		if !slices.Contains(exposed, entry.ID) {
			exposed = append(exposed, entry.ID)
		}
	}
	meta.Annotations[stored.ProtectingKey] = stored.Text(exposed)
	return Write{Verb: Protect, Work: &workv1.ManifestWork{ObjectMeta: meta, Spec: workv1.ManifestWorkSpec{DeleteOption: orphaning(rules)}}}, true
}

func mustOutlive(entry Entry, items []Item) bool {
	return holdsData(entry.ID.GroupKind()) || slices.ContainsFunc(items, func(item Item) bool {
		// If Berth cannot name the object as the work agent does, its next write would undo the rule.
		return item.Orphan && item.ID == entry.ID && (entry.resource == "" || slices.Contains(item.resources, entry.resource))
	})
}

// Unprotected returns the objects that the work agent would still delete with this work, although it
// must not. While there are any, the work may be neither rewritten nor deleted.
func (s *Seen) Unprotected() []Entry {
	_, protecting := s.Annotations[stored.ProtectingKey]
	record := s.Records().Protecting
	listed, unreadable := ptr.Deref(record, nil), protecting && record == nil
	var waiting []Entry
	for _, entry := range s.Entries {
		owned := !entry.Orphaned && holdsData(entry.ID.GroupKind())
		// An object whose namespace was deleted is never applied again, and would hang an uninstall.
		absent := entry.Missing && entry.Failure != ""
		unacknowledged := !entry.Acknowledged && !absent && (slices.Contains(listed, entry.ID) || unreadable && entry.Orphaned)
		if owned || unacknowledged {
			waiting = append(waiting, entry)
		}
	}
	return waiting
}
