package addon

import "fmt"

// VariantFor returns what the target gets: the Tailor's choice, or else the addon's content
// with the variables that the definition maps.
func (a *Addon) VariantFor(target Target) (Variant, error) {
	if a.Tailor != nil {
		return a.Tailor(target)
	}
	variant := Variant{Content: a.Content, Extras: a.Extras}
	for _, variable := range target.Config.CustomizedVariables {
		path, mapped := a.Variables[variable.Name]
		if !mapped {
			variant.Notices = append(variant.Notices, fmt.Sprintf(
				"Variable %s is not applied: the definition of %s does not list it under variables.", variable.Name, a.Name))
			continue
		}
		variant.Variables = append(variant.Variables, Variable{Name: variable.Name, Path: path, Value: variable.Value})
	}
	return variant, nil
}
