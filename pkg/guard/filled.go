package guard

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// FilledVariable gives the cleanup Job the UIDs of the record's Filled objects, with commas between
// them. It is no flag, because an older image would refuse that and keep every such namespace.
const FilledVariable = "BERTH_FILLED_OBJECTS"

// filled returns the objects that the record should name now.
func (s Situation) filled(before []Filled) []Filled {
	found := slices.Clone(before)
	var kept []manifest.ID
	for _, seen := range s.Payload {
		for _, entry := range seen.Entries {
			if entry.ID.Namespace != s.Namespace {
				continue
			}
			if entry.Orphaned {
				kept = append(kept, entry.ID)
			}
			if uid := seen.Owned(entry); uid != "" && seen.Addon() == s.Addon {
				found = append(slices.DeleteFunc(found, func(f Filled) bool { return f.ID == entry.ID }), Filled{ID: entry.ID, UID: uid})
			}
		}
	}
	found = slices.DeleteFunc(found, func(f Filled) bool {
		// A later release may keep the object, or drop it and then bring it back as a kept one.
		dropped := s.Demand == Wanted && !slices.ContainsFunc(s.Items, func(item work.Item) bool { return item.ID == f.ID && item.FilledIn() })
		return dropped || slices.Contains(kept, f.ID)
	})
	slices.SortFunc(found, func(a, b Filled) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return found
}

func (r Record) filledUIDs() string {
	uids := make([]string, len(r.Filled))
	for i, f := range r.Filled {
		uids[i] = f.UID
	}
	return strings.Join(uids, ",")
}

// ownedBefore reports whether the object is one that the addon's work would have deleted but for the
// loss of its owner reference, and that nobody has taken or asked to keep since.
func (o Order) ownedBefore(obj Resident) bool {
	_, hasPolicy := obj.Annotations["helm.sh/resource-policy"]
	_, orphaned := obj.Annotations["addon.open-cluster-management.io/deletion-orphan"]
	return obj.UID != "" && slices.Contains(o.Filled, obj.UID) &&
		work.Fillable(obj.ID.GroupKind()) && !obj.Dependent && !hasPolicy && !orphaned
}
