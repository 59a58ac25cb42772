package plan

import (
	"github.com/berth-addon/berth/pkg/work"
)

// protect makes sure that no work owns an object which must outlive it.
func (in installation) protect() (o outcome) {
	var items []work.Item
	if in.intent != nil {
		items = in.intent.Items
	} else if in.handsBack() {
		items = in.toHandBack()
	}
	for _, seen := range in.keepers() {
		if write, needed := work.Shield(seen, items); needed {
			o.steps = append(o.steps, Step{Write: write})
		}
	}
	return o
}

// unprotected names what the work agent has yet to let go of.
func (in installation) unprotected() (waits []*Trouble) {
	const format = "Nothing changes until the managed cluster has given up its ownership of %s, in ManifestWork %s%s. Do not delete that work."
	for _, seen := range in.keepers() {
		for _, entry := range seen.Unprotected() {
			waits = append(waits, trouble(ProtectionPending, format, entry.ID, seen.Name, clause(in.quote(entry.Failure))))
		}
	}
	for _, step := range in.protect().steps {
		waits = append(waits, trouble(ProtectionPending, format, "the objects to keep", step.Work.Name, ""))
	}
	return waits
}

func clause(detail string) string {
	if detail == "" {
		return ""
	}
	return ": " + detail
}
