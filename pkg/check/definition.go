package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

func variables(a *addon.Addon) []Finding {
	var findings []Finding
	for _, name := range slices.Sorted(maps.Keys(a.Variables)) {
		if err := render.ValidateVariable(a, a.Variables[name]); err != nil {
			findings = append(findings, Finding{Error, "variable " + name, fmt.Sprintf("It sets no value: %v.", err),
				"Map it to a value of the chart. If the chart reads one that it does not declare, give it a default under values."})
		}
	}
	return findings
}

func (r result) unusedRules() []Finding {
	var findings []Finding
	for _, rule := range r.report.UnusedRules {
		findings = append(findings, Finding{Warning, strings.TrimSpace("rule for " + rule.Kind + " " + rule.Name),
			"It matches no object that these values render.", "Correct its group, kind or name, or remove it."})
	}
	return findings
}

func (r result) unusedPatches() []Finding {
	var findings []Finding
	for _, unused := range r.report.UnusedPatches {
		findings = append(findings, Finding{Warning, unused.Name,
			fmt.Sprintf("No object that these values render has %s.", unused.Target), "Correct its target, or remove it."})
	}
	return findings
}
