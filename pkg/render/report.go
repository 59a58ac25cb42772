package render

import (
	"fmt"

	"github.com/berth-addon/berth/internal/patch"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/relocate"
)

// Report tells an addon's author what a render did to the source.
type Report struct {
	// WrittenFor is the namespace that the source hard-codes, as declared or inferred. It may be empty.
	WrittenFor string
	// Relocated are the objects in which references to WrittenFor were changed.
	Relocated []manifest.ID
	// Doubts are the mentions of WrittenFor that relocation was unsure of.
	Doubts []relocate.Warning
	// SkippedHooks are tests, and the hooks of Helm's rollback.
	SkippedHooks []Hook
	// DeleteHooks run on an uninstall.
	DeleteHooks []Hook
	// Deprecated: Every hook runs in its turn, so this is empty.
	UnorderedHooks []Hook
	// Replaced are the objects of which the source has differing copies, and of which one was chosen.
	Replaced []manifest.ID
	// UnknownAPIs and UnknownObjects are those that the chart asked for, and that Input.Answers says nothing of.
	UnknownAPIs    []string
	UnknownObjects []Question
	// Unanswerable is what the chart asked for and no cluster will be asked.
	Unanswerable []Unanswerable
	// UnfollowedRefs are the other documents that a values schema refers to.
	UnfollowedRefs []string
	// Trimmed are the CRDs that fit only without their descriptions.
	Trimmed []manifest.ID
	// UnusedRules are those of the definition's rules that match no object.
	UnusedRules []addon.Rule
	// UnusedPatches are those of the definition's patches that match no object.
	UnusedPatches []patch.Unused
}

func (r Report) warnings() []string {
	var warnings []string
	for _, doubt := range r.Doubts {
		warnings = append(warnings, doubt.String())
	}
	for _, hook := range r.SkippedHooks {
		warnings = append(warnings, fmt.Sprintf("%s is left out: it is a %s hook.", hook.Object, hook.Events))
	}
	for _, hook := range r.DeleteHooks {
		warnings = append(warnings, fmt.Sprintf("%s is a %s hook: it runs on an uninstall.", hook.Object, hook.Events))
	}
	for _, id := range r.Replaced {
		warnings = append(warnings, fmt.Sprintf("%s has differing copies. Only one is installed: the last that Helm would write, or the first in crds/.", id))
	}
	for _, api := range r.UnknownAPIs {
		warnings = append(warnings, fmt.Sprintf("The chart asks for the API %s, and is rendered here as if the cluster lacked it. The manager asks each cluster.", api))
	}
	for _, q := range r.UnknownObjects {
		warnings = append(warnings, fmt.Sprintf("The chart looks up %s, and is rendered here as if the cluster lacked it. The manager asks each cluster.", objectOf(q)))
	}
	for _, ref := range r.UnfollowedRefs {
		warnings = append(warnings, fmt.Sprintf("The values schema refers to %s, which is not fetched, so those values are not checked.", ref))
	}
	return warnings
}
