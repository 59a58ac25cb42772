package check

import (
	"fmt"
	"slices"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

// paths finds the facts and keys that set a value which the chart does not declare.
func paths(a *addon.Addon) (findings []Finding) {
	check := func(list string, i int, path string) {
		if err := render.ValidateVariable(a, path); path != "" && err != nil {
			findings = append(findings, Finding{Warning, fmt.Sprintf("%s[%d]", list, i), fmt.Sprintf("It may set no value: %v.", err),
				"Correct its path. If the chart reads a value that it does not declare, give that a default under values."})
		}
	}
	for i, fact := range a.Facts {
		check("facts", i, fact.Path)
	}
	for i, ref := range a.ValuesFrom {
		check("valuesFrom", i, ref.Path)
	}
	return findings
}

// overlays renders each on its own, over an input that renders.
func overlays(in render.Input) (findings []Finding) {
	standIns := in.Layers
	for i, overlay := range in.Definition.Overlays {
		name := fmt.Sprintf("overlays[%d]", i)
		in.Layers = append([]render.Layer{{Name: name, Values: overlay.Values}}, standIns...)
		if _, err := render.Render(in); err != nil {
			findings = append(findings, Finding{Warning, "addon " + in.Definition.Name, fmt.Sprintf("It does not render with %s alone: %v.", name, err),
				"Correct its values, unless the clusters that it selects get the rest from elsewhere."})
		}
	}
	return findings
}

// readsDocuments reports whether the hub holds values that a check cannot stand in for.
func readsDocuments(a *addon.Addon) bool {
	return slices.ContainsFunc(a.ValuesFrom, func(ref addon.ValuesReference) bool { return ref.Path == "" && !ref.Optional })
}
