package convert

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// rulesOf carries over how the template wants its objects applied and deleted.
func (f *findings) rulesOf(spec workv1.ManifestWorkSpec, manifests []*unstructured.Unstructured) (rules []addon.Rule) {
	if spec.Executor != nil {
		f.fail("spec.agentSpec.executor cannot be carried over, since Berth's works are applied with the work agent's own rights; remove it")
	}
	for i, config := range spec.ManifestConfigs {
		if fields := f.agentWrites(i, config); len(fields) > 0 {
			found := rulesFor(config.ResourceIdentifier, manifests, addon.Rule{AgentWrites: fields})
			if rules = append(rules, found...); len(found) == 0 {
				f.fail("spec.agentSpec.manifestConfigs[%d] is for %s %s, which matches no manifest, so its ignored fields would be overwritten; "+
					"correct it, or remove it and name them under objects[].agentWrites in the definition", i, config.ResourceIdentifier.Resource, config.ResourceIdentifier.Name)
			}
		}
	}
	option := spec.DeleteOption
	switch {
	case option == nil:
	case option.TTLSecondsAfterFinished != nil:
		f.fail("spec.agentSpec.deleteOption.ttlSecondsAfterFinished cannot be carried over, since an addon's works stay until it is uninstalled; remove it")
	case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan:
		rules = append(rules, rulesFor(workv1.ResourceIdentifier{Group: "*", Resource: "*", Name: "*"}, manifests, addon.Rule{Keep: true})...)
	case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan && option.SelectivelyOrphan != nil:
		for _, orphan := range option.SelectivelyOrphan.OrphaningRules {
			found := rulesFor(workv1.ResourceIdentifier(orphan), manifests, addon.Rule{Keep: true})
			if rules = append(rules, found...); len(found) == 0 {
				f.fail("spec.agentSpec.deleteOption orphans %s %s, which matches no manifest, so nothing would be kept; correct or remove that rule", orphan.Resource, orphan.Name)
			}
		}
	}
	return rules
}

// withPolicy keeps every namespace of an addon whose template keeps one. No rule or annotation decides that under Berth.
func withPolicy(rules []addon.Rule, manifests []*unstructured.Unstructured) (_ []addon.Rule, cleanup addon.Cleanup) {
	ofNamespace := func(rule addon.Rule) bool { return rule.Kind == "Namespace" }
	annotated := slices.ContainsFunc(manifests, func(obj *unstructured.Unstructured) bool {
		_, orphaned := mapAt(obj.Object, "metadata", "annotations")[addonv1.DeletionOrphanAnnotationKey]
		return orphaned && obj.GetKind() == "Namespace"
	})
	if annotated || slices.ContainsFunc(rules, func(rule addon.Rule) bool { return ofNamespace(rule) && rule.Keep }) {
		cleanup.Policy = addon.Never
	}
	return slices.DeleteFunc(rules, ofNamespace), cleanup
}

// agentWrites returns the fields that the config leaves to the agent, which is all of it that a definition can say.
func (f *findings) agentWrites(i int, config workv1.ManifestConfigOption) (fields []string) {
	const cannot = "spec.agentSpec.manifestConfigs[%d], for %s %s, has %s, which cannot be carried over; %s"
	refuse := func(what, fix string) {
		f.fail(cannot, i, config.ResourceIdentifier.Resource, config.ResourceIdentifier.Name, what, fix)
	}
	if len(config.ConditionRules) > 0 || slices.ContainsFunc(config.FeedbackRules, func(rule workv1.FeedbackRule) bool { return rule.Type != workv1.WellKnownStatusType }) {
		refuse("condition or feedback rules of its own", "remove them, and use objects[].healthy in the definition for a health check")
	}
	strategy := config.UpdateStrategy
	if strategy == nil || strategy.Type == "" || strategy.Type == workv1.UpdateStrategyTypeUpdate {
		return nil
	}
	if strategy.Type == workv1.UpdateStrategyTypeServerSideApply && strategy.ServerSideApply != nil {
		for _, ignored := range strategy.ServerSideApply.IgnoreFields {
			if fields = append(fields, ignored.JSONPaths...); len(ignored.JSONPointers)+len(ignored.JQPathExpressions) > 0 {
				refuse("ignoreFields that are not jsonPaths", "write them as jsonPaths")
			}
		}
	}
	if len(fields) == 0 {
		refuse("the update strategy "+string(strategy.Type), "remove it, and name the fields that others write under objects[].agentWrites in the definition")
	}
	return fields
}

var globSyntax = regexp.MustCompile(`[*?[\\]`)

// rulesFor returns the rule once for each manifest that the identifier names. Namespaces are ignored, since a config moves them.
func rulesFor(identifier workv1.ResourceIdentifier, manifests []*unstructured.Unstructured, rule addon.Rule) (rules []addon.Rule) {
	matches := func(pattern, text string) bool {
		matched, _ := path.Match(pattern, text) // A malformed one matches nothing.
		return matched || pattern == text
	}
	kinds := manifest.KindsOf(manifests)
	for _, obj := range manifests {
		id := manifest.IDOf(obj)
		plural, _ := kinds.Resource(id.GroupKind())
		if matches(identifier.Group, id.Group) && matches(strings.ToLower(identifier.Resource), plural) && matches(identifier.Name, id.Name) {
			rule.Group, rule.Kind, rule.Name = id.Group, id.Kind, variable.ReplaceAllString(globSyntax.ReplaceAllString(id.Name, `\$0`), "*")
			rules = append(rules, rule)
		}
	}
	return rules
}
