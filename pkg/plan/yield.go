package plan

import (
	"slices"

	"github.com/berth-addon/berth/pkg/work"
)

// yielding fits an item to the fields that others own in its object. found is what a look said of an object
// that no work holds yet, and adopted whether that is taken over from someone else.
func (in installation) yielding(item work.Item, found work.Entry, adopted bool) work.Item {
	if !item.Yields() {
		return item
	}
	_, held := in.find(item.ID)
	return item.Yielding(work.Site{Addon: in.Addon.Name, Held: held, Found: found, Adopted: adopted})
}

// scaleNotices name the workloads whose replicas are not as their source suggests.
func (in installation) scaleNotices() (notices []string) {
	for _, entry := range in.entries(work.Agent, work.Optional) {
		if notice := entry.ScaleNotice(); notice != "" && !slices.Contains(notices, notice) {
			notices = append(notices, notice)
		}
	}
	return notices
}
