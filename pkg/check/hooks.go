package check

import (
	"fmt"
	"strings"
)

func (r result) hooks() []Finding {
	var findings []Finding
	for _, hook := range r.report.SkippedHooks {
		finding := Finding{Warning, r.name(hook.Object), fmt.Sprintf("It is a %s hook, which Berth never runs.", hook.Events),
			"If going back is unsafe without it, set rollout.onFailure to Stop."}
		if strings.HasPrefix(hook.Events, "test") && !strings.Contains(hook.Events, ",") {
			finding.Severity, finding.Fix = Info, "Nothing is needed."
		}
		findings = append(findings, finding)
	}
	for _, hook := range r.report.DeleteHooks {
		if hook.Object.Kind == "Job" || hook.Object.Kind == "Pod" {
			findings = append(findings, Finding{Warning, r.name(hook.Object),
				fmt.Sprintf("It is a %s hook, which runs on every uninstall, also when a cluster leaves a placement.", hook.Events),
				"If it deletes data that you want to keep, annotate the ClusterManagementAddOn with berth.dev/delete-hooks=false."})
		}
	}
	return findings
}
