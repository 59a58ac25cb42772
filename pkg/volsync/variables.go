package volsync

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

// A check lists what is wrong with a setting's value.
type check func(value string) []string

// valueChecks stop the values that would render well and then be refused on the managed cluster.
var valueChecks = map[string]check{
	"replicaCount":     isCount,
	"nameOverride":     isNameOrEmpty,
	"fullnameOverride": isNameOrEmpty,
}

// bind ties each variable to the chart's top-level value of the same name, and has a notice for the others.
func bind(variables []addonv1.CustomizedVariable, defaults map[string]any) (bound []addon.Variable, notices []string, err error) {
	for _, v := range variables {
		if v.Name == imageVariable {
			continue
		}
		// Such text is refused whichever values the chart in use has.
		if err := render.ValidateText(v.Value); err != nil {
			return nil, nil, fmt.Errorf("variable %s: %w", v.Name, err)
		}
		switch defaults[v.Name].(type) {
		case nil:
			notices = append(notices, fmt.Sprintf("Variable %s is not applied: the VolSync chart has no such value.", v.Name))
		case map[string]any, []any:
			notices = append(notices, fmt.Sprintf("Variable %s is not applied: that value of the VolSync chart is a list or a mapping.", v.Name))
		default:
			if err := valueChecks[v.Name].apply("variable "+v.Name, v.Value); err != nil {
				return nil, nil, err
			}
			bound = append(bound, addon.Variable{Name: v.Name, Path: v.Name, Value: v.Value})
		}
	}
	return bound, notices, nil
}

// variable returns the last variable with that name.
func variable(variables []addonv1.CustomizedVariable, name string) (value string, set bool) {
	for _, v := range slices.Backward(variables) {
		if v.Name == name {
			return v.Value, true
		}
	}
	return "", false
}

// apply accepts everything when there is no check.
func (c check) apply(origin, value string) error {
	if c == nil {
		return nil
	}
	if problems := c(value); len(problems) > 0 {
		return fmt.Errorf("%s has the invalid value %q: %s", origin, value, strings.Join(problems, "; "))
	}
	return nil
}

func isCount(value string) []string {
	if _, err := strconv.ParseUint(value, 10, 31); err != nil {
		return []string{"must be a whole number, 0 or more"}
	}
	return nil
}

func isNameOrEmpty(value string) []string {
	if value == "" {
		return nil
	}
	return validation.IsDNS1035Label(value)
}
