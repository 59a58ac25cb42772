package render

import (
	"encoding/json"
	"fmt"
	"maps"

	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// overrides returns a private copy of the input's values over the definition's, and of its documents over those.
func overrides(in Input) (map[string]any, error) {
	return mergeDocuments(in, append([]any{in.Definition.Values, in.Values}, in.documents()...)...)
}

func mergeDocuments(in Input, documents ...any) (map[string]any, error) {
	documents, err := asHelmReads(documents)
	if err != nil {
		return nil, fmt.Errorf("values of addon %s: %w", in.Definition.Name, err)
	}
	values := map[string]any{}
	for _, document := range documents {
		next, _ := document.(map[string]any)
		values = loader.MergeMaps(values, next)
	}
	return values, nil
}

// givenValues returns all that the chart is given: the settings over the definition's values, and the built-in values that it needs.
func givenValues(in Input, settings []setting) (values, builtIn map[string]any, err error) {
	if values, err = overrides(in); err != nil {
		return nil, nil, err
	}
	if builtIn = frameworkValues(in, values); in.ClusterName == "" {
		delete(builtIn, clusterNameValue)
	}
	if len(in.Layers) > 0 {
		// The documents take their turns among the settings.
		if values, err = mergeDocuments(in, in.Definition.Values, in.Values); err != nil {
			return nil, nil, err
		}
	}
	if in.Workloads.Template.NamespaceNamed {
		values[NamespaceNamedValue] = true
	}
	for _, s := range settings {
		if values, err = s.writtenTo(values); err != nil {
			return nil, nil, settingError{s.name, err}
		}
	}
	maps.Copy(values, builtIn)
	return values, builtIn, nil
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

// asHelmReads returns a private copy with the types that Helm gives to a values file.
func asHelmReads[T any](value T) (copied T, err error) {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &copied)
	}
	return copied, err
}
