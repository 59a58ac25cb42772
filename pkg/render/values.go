package render

import (
	"encoding/json"
	"fmt"

	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// overrides returns a private copy of the input's values over the definition's, with the types that
// Helm gives to a values file.
func overrides(in Input) (map[string]any, error) {
	var layers [2]map[string]any
	text, err := json.Marshal([2]map[string]any{in.Definition.Values, in.Values})
	if err == nil {
		err = json.Unmarshal(text, &layers)
	}
	if err != nil {
		return nil, fmt.Errorf("values of addon %s: %w", in.Definition.Name, err)
	}
	return loader.MergeMaps(layers[0], layers[1]), nil
}

// declaredValues returns every value that a variable could replace. That includes null ones, and
// those of disabled subcharts, which another variable may enable.
func declaredValues(in Input) (map[string]any, error) {
	values, err := overrides(in)
	if err != nil {
		return nil, err
	}
	c := copyChart(in.Content.Chart)
	eachChart(c, func(c *chart.Chart) {
		for _, dependency := range c.Metadata.Dependencies {
			dependency.Condition, dependency.Tags = "", nil
		}
	})
	if err := chartutil.ProcessDependencies(c, values); err != nil {
		return nil, fmt.Errorf("subcharts of %s: %w", c.Name(), err)
	}
	declared, err := commonutil.MergeValues(c, values)
	if err != nil {
		return nil, fmt.Errorf("values of chart %s: %w", c.Name(), err)
	}
	return declared, nil
}
