// Package check finds what will not work in an addon, or is in doubt, before any cluster gets it.
package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
)

// Severity says how much a finding matters.
type Severity string

const (
	// Error is something that will not work.
	Error Severity = "Error"
	// Warning is something that the addon's author has to judge.
	Warning Severity = "Warning"
	// Info is something that Berth deals with.
	Info Severity = "Info"
)

// Finding is one thing that the addon's author should know.
type Finding struct {
	Severity Severity `json:"severity"`
	// Object names an object, a file of the chart or a part of the definition.
	Object  string `json:"object"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
}

// elsewhere is a namespace that no source was written for. In the addon's default one, a
// hard-coded namespace could pass unseen.
const elsewhere = "berth-check"

// Check renders the addon with its definition's values and returns the findings, the gravest first.
func Check(a *addon.Addon) []Finding {
	findings := slices.Concat(lookups(a.Content.Chart), variables(a), paths(a), rendered(a))
	order := []Severity{Error, Warning, Info}
	slices.SortStableFunc(findings, func(x, y Finding) int {
		return cmp.Compare(slices.Index(order, x.Severity), slices.Index(order, y.Severity))
	})
	return findings
}

// Unrendered is the finding for an addon whose render has failed.
func Unrendered(a *addon.Addon, err error) Finding {
	return Finding{Error, "addon " + a.Name, fmt.Sprintf("It does not render: %v.", err),
		"Correct the source, or set the values that it needs in the definition."}
}

func rendered(a *addon.Addon) []Finding {
	in := render.Input{Definition: &a.Definition, Content: a.Content, Namespace: a.Namespace.Default, ClusterName: "cluster1", Layers: render.StandIns(a)}
	out, report, err := render.Inspect(in)
	if err != nil {
		finding := Unrendered(a, err)
		if readsDocuments(a) {
			finding.Severity, finding.Fix = Warning, "If valuesFrom supplies what it lacks, check it with berth render. "+finding.Fix
		}
		return []Finding{finding}
	}
	findings := overlays(in)
	in.Namespace, in.Generated = elsewhere, out.Generated
	if moved, movedReport, err := render.Inspect(in); err == nil {
		out, report = moved, movedReport
	} else {
		in.Namespace = a.Namespace.Default
		findings = append(findings, Finding{Warning, "addon " + a.Name,
			fmt.Sprintf("It renders in %s but not in %s: %v.", in.Namespace, elsewhere, err),
			"Correct the source, or list the namespaces that work under namespace.allowed."})
	}
	r := result{addon: a, namespace: in.Namespace, objects: out.Objects, report: report}
	return slices.Concat(findings, r.relocations(), r.strays(), r.hooks(), r.unfollowedRefs(),
		r.unknownAPIs(), r.unanswerable(), r.replaced(),
		r.sizes(), r.claims(), r.conversions(), r.unusedRules(), r.unusedPatches())
}

// result is one render of the addon.
type result struct {
	addon     *addon.Addon
	namespace string
	objects   []addon.Object
	report    render.Report
}

// name leaves out the install namespace, which was picked only for the check.
func (r result) name(id manifest.ID) string {
	if id.Namespace == r.namespace {
		id.Namespace = ""
	}
	return id.String()
}
