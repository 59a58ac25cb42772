package addon

import (
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// ObjectOption is what an addon's Go code asks of the work agent for one object.
type ObjectOption struct {
	ID manifest.ID
	// Strategy replaces the one that Berth would choose.
	Strategy *workv1.UpdateStrategy
	// Feedback and Conditions are asked for beside Berth's own.
	Feedback   []workv1.JsonPath
	Conditions []workv1.ConditionRule
}

// OptionFor returns nil for an object that has none.
func (c *Content) OptionFor(id manifest.ID) *ObjectOption {
	if i := slices.IndexFunc(c.Options, func(option ObjectOption) bool { return option.ID == id }); i >= 0 {
		return &c.Options[i]
	}
	return nil
}
