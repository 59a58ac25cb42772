// Package volsync is the built-in VolSync addon. It takes the labels, annotations and variables
// that volsync-addon-controller took, so that a hub can change managers without changing them.
package volsync

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/manifests"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

// Name is the addon's name, and the folder of its chart below each chart key.
const Name = "volsync"

const (
	defaultChartKey = "stable-0.16"
	installLabel    = "addons.open-cluster-management.io/volsync"
)

// Chart is one of VolSync's own charts.
type Chart struct {
	Content *addon.Content
	// Images is the file images.yaml beside it, if any, which sets the chart's default image.
	Images []byte
}

// New returns the addon. official maps chart keys to VolSync's own charts and may be empty:
// the built-in chart answers to the default key, stable-0.16, unless one of them does.
func New(official map[string]Chart) (*addon.Addon, error) {
	definition, builtIn, err := load()
	if err != nil {
		return nil, fmt.Errorf("load the built-in VolSync addon: %w", err)
	}
	charts := catalogue{defaultChartKey: {content: builtIn}}
	for key, chart := range official {
		if chart.Content == nil || chart.Content.Chart == nil {
			return nil, fmt.Errorf("the VolSync source for chart key %q is not a Helm chart", key)
		}
		var images map[string]string
		if err := yaml.Unmarshal(chart.Images, &images); err != nil {
			return nil, fmt.Errorf("images.yaml of chart key %q must map %s to an image: %w", key, imageVariable, err)
		}
		charts[key] = edition{content: adapt(chart.Content), image: images[imageVariable]}
	}
	return &addon.Addon{
		Definition:        definition,
		Content:           charts[defaultChartKey].content,
		Tailor:            charts.tailor,
		InstallLabel:      installLabel,
		ConfigMapSelector: manifestTypeLabel + "=" + manifestType,
	}, nil
}

func load() (addon.Definition, *addon.Content, error) {
	text, err := manifests.VolSync.ReadFile(path.Join(Name, "addon.yaml"))
	if err != nil {
		return addon.Definition{}, nil, err
	}
	definition, err := addon.Parse(text)
	if err != nil {
		return addon.Definition{}, nil, err
	}
	folder, err := fs.Sub(manifests.VolSync, path.Join(Name, definition.Source.Chart))
	if err != nil {
		return addon.Definition{}, nil, err
	}
	content, err := source.ChartFS(folder)
	if err != nil {
		return addon.Definition{}, nil, err
	}
	content.Unasked = true
	return definition, content, nil
}

// adapt returns a copy of an official chart that installs what the built-in one does.
func adapt(official *addon.Content) *addon.Content {
	chart := *official.Chart
	// The ServiceMonitor would appear on every OpenShift cluster at a takeover, since
	// volsync-addon-controller never told the chart of that API.
	chart.Templates = slices.DeleteFunc(slices.Clone(chart.Templates), func(template *common.File) bool {
		return strings.HasPrefix(template.Name, "templates/servicemonitor")
	})
	return &addon.Content{Chart: &chart, Digest: official.Digest, Unasked: true}
}
