package fleet

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/plan"
)

// bypass warns of a move that follows from a config's evidence alone.
func bypass(before, edited plan.Snapshot) []string {
	was, t := plan.Choose(before)
	after, _ := plan.Choose(edited) // It has been planned.
	if t != nil || was.Config == nil || after.Config == nil || was.Config.UID != after.Config.UID ||
		was.Answer.Evidence == after.Answer.Evidence || was.Answer.Namespace == after.Answer.Namespace ||
		!equality.Semantic.DeepEqual(was.Config.Spec, after.Config.Spec) {
		return nil
	}
	return []string{fmt.Sprintf("The spec of %s stays, but now means namespace %s and no longer %s. OCM sees no new configuration, so all of its clusters move at once, outside any staged rollout.",
		describe(addonv1.ConfigReferent{Namespace: after.Config.Namespace, Name: after.Config.Name}), after.Answer.Namespace, was.Answer.Namespace)}
}

// unnamed warns of edited configs and definitions that none of the changes' addons names. The changes are of one edit.
func unnamed(changes []Change) (warnings []string) {
	var named []addonv1.AddOnConfig
	for _, c := range changes {
		named = append(named, namedBy(c.After.CMAs[c.Addon.Name])...)
		for key, mca := range c.After.MCAs {
			if key.Name == c.Addon.Name {
				named = append(named, mca.Spec.Configs...)
			}
		}
	}
	edit := changes[0]
	for _, ref := range edit.After.configRefs() {
		if edit.edited(configAt(ref)) && !slices.Contains(named, configAt(ref)) && !edit.After.extended(ref) {
			warnings = append(warnings, fmt.Sprintf("%s changes nothing here: no addon in this plan names it.", describe(ref)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(edit.After.Definitions)) {
		if edit.After.Definitions[name].ID != edit.Before.Definitions[name].ID && !slices.Contains(named, v1alpha1.Config(name)) {
			warnings = append(warnings, fmt.Sprintf("AddonDefinition %s changes nothing here: no addon in this plan names it.", name))
		}
	}
	return warnings
}

// unstaged warns of edits that OCM cannot see, and so cannot roll out in stages.
func (c Change) unstaged() (warnings []string) {
	for _, ref := range c.After.configRefs() {
		if _, existed := c.Before.Configs[ref]; existed && c.edited(configAt(ref)) && c.After.extended(ref) {
			warnings = append(warnings, fmt.Sprintf("Clusters whose config extends %s get its edit at once, outside any staged rollout.", describe(ref)))
		}
	}
	return warnings
}
