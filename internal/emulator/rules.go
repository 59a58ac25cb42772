package emulator

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// rule is what OCM's CRD asks of the values at a path, in which [] stands for each item of a list.
// The API module does not embed its CRDs, so a test holds these to them.
type rule struct {
	path string
	// version is empty for a rule of both API versions.
	version              string
	required, keys, enum []string
	minLength, maxLength int
	pattern              string
	// quantities marks a map whose values are whole numbers or strings.
	quantities bool
}

const (
	placements = "spec.installStrategy.placements"
	rollouts   = placements + "[].rolloutStrategy."

	countPattern    = `^((100|[0-9]{1,2})%|[0-9]+)$`
	deadlinePattern = `^(([0-9])+[h|m|s])|None$`
)

var rules = map[string][]rule{
	configKind: {
		{required: []string{"spec"}},
		{path: "spec.agentInstallNamespace", maxLength: 63, pattern: `^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$`},
		{path: "spec.customizedVariables", keys: []string{"name"}},
		{path: "spec.customizedVariables[]", required: []string{"name"}},
		{path: "spec.customizedVariables[].name", maxLength: 255, pattern: `^[a-zA-Z_][_a-zA-Z0-9]*$`},
		{path: "spec.customizedVariables[].value", maxLength: 1024},
		{path: "spec.registries[]", required: []string{"mirror"}},
		{path: "spec.resourceRequirements", keys: []string{"containerID"}},
		{path: "spec.resourceRequirements[]", required: []string{"containerID", "resources"}},
		{path: "spec.resourceRequirements[].containerID", pattern: `^(deployments|daemonsets|statefulsets|replicasets|jobs|cronjobs|pods|\*):.+:.+$`},
		{path: "spec.resourceRequirements[].resources.limits", quantities: true},
		{path: "spec.resourceRequirements[].resources.requests", quantities: true},
		{path: "spec.resourceRequirements[].resources.claims", keys: []string{"name"}},
		{path: "spec.resourceRequirements[].resources.claims[]", required: []string{"name"}},
	},
	mcaKind: slices.Concat(referenceRules("spec.configs[]", ""), []rule{
		{required: []string{"spec"}},
		{path: "spec.installNamespace", version: "v1alpha1", maxLength: 63, pattern: `^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`},
	}),
	cmaKind: slices.Concat(referenceRules("spec.defaultConfigs[]", "v1beta1"), referenceRules(placements+"[].configs[]", ""), []rule{
		{required: []string{"spec"}},
		{path: "spec.defaultConfigs", version: "v1beta1", keys: []string{"group", "resource"}},
		{path: "spec.supportedConfigs", version: "v1alpha1", keys: []string{"group", "resource"}},
		{path: "spec.supportedConfigs[]", version: "v1alpha1", required: []string{"resource"}},
		{path: "spec.supportedConfigs[].resource", version: "v1alpha1", minLength: 1},
		{path: "spec.supportedConfigs[].defaultConfig", version: "v1alpha1", required: []string{"name"}},
		{path: "spec.supportedConfigs[].defaultConfig.name", version: "v1alpha1", minLength: 1},
		{path: "spec.installStrategy.type", enum: []string{"Manual", "Placements"}},
		{path: placements, keys: []string{"namespace", "name"}},
		{path: placements + "[]", required: []string{"name", "namespace"}},
		{path: placements + "[].name", minLength: 1},
		{path: placements + "[].namespace", minLength: 1},
		{path: rollouts + "type", enum: []string{"All", "Progressive", "ProgressivePerGroup"}},
		{path: rollouts + "all.maxFailures", pattern: countPattern},
		{path: rollouts + "all.progressDeadline", pattern: deadlinePattern},
		{path: rollouts + "progressive.maxConcurrency", pattern: countPattern},
		{path: rollouts + "progressive.maxFailures", pattern: countPattern},
		{path: rollouts + "progressive.progressDeadline", pattern: deadlinePattern},
		{path: rollouts + "progressivePerGroup.maxFailures", pattern: countPattern},
		{path: rollouts + "progressivePerGroup.progressDeadline", pattern: deadlinePattern},
	}),
	clusterKind: {
		{path: "spec.managedClusterClientConfigs[]", required: []string{"url"}},
		{path: "spec.taints[]", required: []string{"effect", "key"}},
		{path: "spec.taints[].effect", enum: []string{"NoSelect", "PreferNoSelect", "NoSelectIfNew"}},
		{path: "spec.taints[].key", maxLength: 316,
			pattern: `^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$`},
		{path: "spec.taints[].value", maxLength: 1024},
	},
}

// patterns compiles each once, since a list may have thousands of items.
var patterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	compiled := map[string]*regexp.Regexp{}
	for _, ofKind := range rules {
		for _, r := range ofKind {
			compiled[r.pattern] = regexp.MustCompile(r.pattern)
		}
	}
	return compiled
})

func referenceRules(path, version string) []rule {
	return []rule{
		{path: path, version: version, required: []string{"name", "resource"}},
		{path: path + ".name", version: version, minLength: 1},
		{path: path + ".resource", version: version, minLength: 1},
	}
}

// walk checks every value that the steps lead to. at is the path so far.
func (r rule) walk(value any, at string, steps []string) error {
	if value == nil {
		return nil
	}
	if len(steps) == 0 {
		return r.check(value, at)
	}
	if steps[0] != "[]" {
		fields, _ := value.(map[string]any)
		return r.walk(fields[steps[0]], child(at, steps[0]), steps[1:])
	}
	items, _ := value.([]any)
	for i, item := range items {
		if item == nil {
			return fmt.Errorf("%s[%d] is empty", at, i)
		}
		if err := r.walk(item, fmt.Sprintf("%s[%d]", at, i), steps[1:]); err != nil {
			return err
		}
	}
	return nil
}

func (r rule) steps() []string {
	return strings.Fields(strings.NewReplacer(".", " ", "[]", " []").Replace(r.path))
}

func child(path, key string) string {
	return strings.TrimPrefix(path+"."+key, ".")
}

func (r rule) check(value any, at string) error {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range r.required {
			if value[key] == nil {
				return fmt.Errorf("%s is required", child(at, key))
			}
		}
		for key, field := range value {
			if number, is := field.(float64); is && r.quantities && number != math.Trunc(number) {
				return fmt.Errorf(`%s is a fraction, which must be quoted: "%v"`, child(at, key), number)
			}
		}
	case []any:
		return r.checkKeys(value, at)
	case string:
		return r.checkText(value, at)
	}
	return nil
}

func (r rule) checkKeys(items []any, at string) error {
	seen := map[string]bool{}
	for i, item := range items {
		fields, _ := item.(map[string]any)
		var parts []string
		for _, key := range r.keys {
			text, _ := fields[key].(string)
			parts = append(parts, fmt.Sprintf("%s %q", key, text))
		}
		identity := strings.Join(parts, " and ")
		if seen[identity] && len(r.keys) > 0 {
			return fmt.Errorf("%s[%d] repeats %s", at, i, identity)
		}
		seen[identity] = true
	}
	return nil
}

func (r rule) checkText(text, at string) error {
	switch length := utf8.RuneCountInString(text); {
	case length < r.minLength:
		return fmt.Errorf("%s may not be empty", at)
	case r.maxLength > 0 && length > r.maxLength:
		return fmt.Errorf("%s has %d characters, and may have %d", at, length, r.maxLength)
	case len(r.enum) > 0 && !slices.Contains(r.enum, text):
		return fmt.Errorf("%s is %q, and must be one of %s", at, text, strings.Join(r.enum, ", "))
	case r.pattern != "" && !patterns()[r.pattern].MatchString(text):
		return fmt.Errorf("%s is %q, and must match %s", at, text, r.pattern)
	}
	return nil
}
