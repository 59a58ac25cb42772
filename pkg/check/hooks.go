package check

import (
	"fmt"
	"strings"
)

func (r result) skippedHooks() []Finding {
	var findings []Finding
	for _, hook := range r.report.SkippedHooks {
		finding := Finding{Warning, r.name(hook.Object), fmt.Sprintf("It is a %s hook, which Berth never runs.", hook.Events),
			"Do its work yourself when it is due. List what the agent leaves in its namespace under cleanup.leftovers."}
		if strings.HasPrefix(hook.Events, "test") && !strings.Contains(hook.Events, ",") {
			finding.Severity, finding.Fix = Info, "Nothing is needed."
		}
		findings = append(findings, finding)
	}
	return findings
}

// unorderedHooks warns where the chart asks for an order. A post- hook without a weight only starts a little early.
func (r result) unorderedHooks() []Finding {
	var findings []Finding
	for _, hook := range r.report.UnorderedHooks {
		finding := Finding{Info, r.name(hook.Object),
			fmt.Sprintf("It is a %s hook, which Berth starts together with the other objects and hooks: nothing waits for it, and it waits for nothing.", hook.Events),
			"If the order matters, have whichever comes later retry, or wait in an init container."}
		if hook.Weight != "" {
			finding.Message += fmt.Sprintf(" Its weight of %s is ignored.", hook.Weight)
		}
		if hook.Weight != "" || strings.Contains(strings.ToLower(hook.Events), "pre-") {
			finding.Severity = Warning
		}
		findings = append(findings, finding)
	}
	return findings
}
