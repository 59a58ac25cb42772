package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const notesSuffix = "NOTES.txt"

// release is a private copy of a chart with its values, good for one run of Helm's engine.
type release struct {
	chart *chart.Chart
	scope common.Values
	// builtIn are the values that stand in for the addon-framework's.
	builtIn map[string]any
	// granted is what the cluster need not be asked.
	granted *common.Capabilities
}

// newRelease does what `helm install` does before it renders.
func newRelease(in Input, settings []setting) (release, error) {
	c := copyChart(in.Content.Chart)
	caps, err := capabilities(in)
	if err != nil {
		return release{}, err
	}
	if err := checkKubeVersion(c, caps); err != nil {
		return release{}, err
	}
	values, builtIn, err := givenValues(in, settings)
	if err != nil {
		return release{}, err
	}
	if err := chartutil.ProcessDependencies(c, values); err != nil {
		return release{}, fmt.Errorf("subcharts of %s: %w", c.Name(), err)
	}
	options := common.ReleaseOptions{Name: in.Definition.Release(), Namespace: in.Namespace, Revision: max(1, in.Release), IsInstall: in.Release <= 1, IsUpgrade: in.Release > 1}
	// Helm's own schema validation would fetch any URL, and read any file, that a schema names.
	const skipSchema = true
	scope, err := commonutil.ToRenderValuesWithSchemaValidation(c, values, options, caps, skipSchema)
	if err != nil {
		return release{}, fmt.Errorf("values of chart %s: %w", c.Name(), err)
	}
	return release{chart: c, scope: scope, builtIn: builtIn, granted: caps}, nil
}

func checkKubeVersion(c *chart.Chart, caps *common.Capabilities) error {
	needs, has := c.Metadata.KubeVersion, caps.KubeVersion.String()
	if needs != "" && !chartutil.IsCompatibleRange(needs, has) {
		return fmt.Errorf("chart %s needs Kubernetes %s and the cluster runs %s: upgrade the cluster or use another version of the chart",
			c.Name(), needs, has)
	}
	return nil
}

// copyChart copies all that Helm writes to while it enables, renames and imports from subcharts.
func copyChart(original *chart.Chart) *chart.Chart {
	c, metadata := *original, *original.Metadata
	c.Metadata = &metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	c.SetDependencies()
	// Helm loads subcharts in a random order, which would reorder their CRDs and so change the revision.
	for _, sub := range slices.SortedFunc(slices.Values(original.Dependencies()), byNameAndVersion) {
		c.AddDependency(copyChart(sub))
	}
	return &c
}

func byNameAndVersion(a, b *chart.Chart) int {
	return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
}

func eachChart(c *chart.Chart, visit func(*chart.Chart)) {
	visit(c)
	for _, sub := range c.Dependencies() {
		eachChart(sub, visit)
	}
}

// crds returns the objects in the crds/ folders of the chart and its enabled subcharts.
func (r release) crds() ([]*unstructured.Unstructured, error) {
	var objs []*unstructured.Unstructured
	for _, crd := range r.chart.CRDObjects() {
		decoded, err := decodeLines(string(crd.File.Data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", crd.Filename, err)
		}
		objs = append(objs, decoded...)
	}
	return objs, nil
}

// objects renders the templates, in the order of their file names.
func (r release) objects(funcs template.FuncMap, a *asker) ([]*unstructured.Unstructured, error) {
	caps := askable(r.granted, toldAPIs(a.in.Answers, a.crds))
	defer a.noteAPIs(caps.APIVersions, r.granted.APIVersions)
	r.scope["Capabilities"], funcs["lookup"] = caps, a.lookup
	eachChart(r.chart, markFiles)
	texts, err := engine.Engine{CustomTemplateFuncs: funcs}.Render(r.chart, r.scope) //nolint:staticcheck // A pure render has no context.
	if err != nil {
		return nil, err
	}
	var objs []*unstructured.Unstructured
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		if strings.HasSuffix(file, notesSuffix) {
			continue
		}
		decoded, err := decodeTemplate(texts[file])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		objs = append(objs, decoded...)
	}
	return objs, nil
}

// validate lets a schema either require the addon-framework's values or forbid them, since the owner gave none of them.
func (r release) validate() (unfollowed []string, err error) {
	values, _ := r.scope["Values"].(common.Values)
	if unfollowed, err = validateValues(r.chart, values); err == nil || len(r.builtIn) == 0 {
		return unfollowed, err
	}
	values = maps.Clone(values)
	maps.DeleteFunc(values, func(name string, _ any) bool { return r.builtIn[name] != nil })
	return validateValues(r.chart, values)
}
