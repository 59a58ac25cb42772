package check

import (
	"fmt"
	"slices"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

func (r result) relocations() []Finding {
	var findings []Finding
	from := r.report.WrittenFor
	fix := "Nothing is needed."
	if r.addon.Namespace.WrittenFor == "" {
		fix = fmt.Sprintf("Nothing is needed. %s was inferred; set namespace.writtenFor to be sure of it.", from)
	}
	for _, id := range r.report.Relocated {
		findings = append(findings, Finding{Info, r.name(id),
			fmt.Sprintf("It hard-codes the namespace %s, which Berth changes to the install namespace.", from), fix})
	}
	for _, doubt := range r.report.Doubts {
		findings = append(findings, Finding{Warning, r.name(doubt.Object),
			fmt.Sprintf("%s: %s", doubt.Path, doubt.Message),
			"If it must follow the addon, set it through values or correct the source."})
	}
	return findings
}

// strays finds the objects that stay in another namespace although no rule puts them there.
func (r result) strays() []Finding {
	var findings []Finding
	for _, obj := range r.objects {
		id := manifest.IDOf(obj.Unstructured)
		placed := slices.ContainsFunc(r.addon.Objects, func(rule addon.Rule) bool {
			return rule.Matches(id) && (rule.PinTo == id.Namespace || slices.Contains(rule.CopyTo, id.Namespace))
		})
		if id.Namespace == "" || id.Namespace == r.namespace || placed {
			continue
		}
		// Rights on another namespace, such as the auth-reader binding in kube-system, have to be granted there.
		severity := Warning
		if id.Group == "rbac.authorization.k8s.io" {
			severity = Info
		}
		findings = append(findings, Finding{severity, r.name(id),
			fmt.Sprintf("It stays in %s wherever the addon is installed.", id.Namespace),
			fmt.Sprintf("If that is meant, say so with a rule that has pinTo. If it should move, set namespace.writtenFor to %s.", id.Namespace)})
	}
	return findings
}
