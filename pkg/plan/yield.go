package plan

import (
	"slices"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/pkg/work"
)

// yielding fits an item to the fields that others own in its object. found is zero if a work holds that.
func (in installation) yielding(item work.Item, found clearance) work.Item {
	if !item.Yields() {
		return item
	}
	site := work.Site{Addon: in.Addon.Name, Adopted: found.verdict == look.Adopt}
	if _, site.Held = in.find(item.ID); found.Presence == look.Present {
		site.Found = found.Entry
	}
	return item.Yielding(site)
}

// yieldDetail is what yielding needs to know of an object that no work holds yet.
func yieldDetail(item work.Item) (d look.Detail) {
	if rule, asked := work.PullSecretsRule(item); asked {
		d.Conditions = append(d.Conditions, rule)
	}
	if item.Yields() && item.ID.Group == "apps" {
		d.Feedback = work.ScaleFeedback()
	}
	return d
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
