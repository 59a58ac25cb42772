package sandbox

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/berth-addon/berth/internal/objectsize"
	"github.com/berth-addon/berth/pkg/addon"
)

// packedContent is an addon.Content on its way to a worker.
type packedContent struct {
	Chart     *packedChart
	Manifests [][]byte
}

// packedChart adds the subcharts, which a chart.Chart does not export.
type packedChart struct {
	// Rest is the JSON of the chart without its files.
	Rest             []byte
	Templates, Files []*common.File
	Subcharts        []*packedChart
}

// checkSizes spares a worker the copies of a file that it would only refuse.
func checkSizes(c *chart.Chart) error {
	if c == nil {
		return nil
	}
	crds := slices.DeleteFunc(slices.Clone(c.Files), func(file *common.File) bool { return !strings.HasPrefix(file.Name, "crds/") })
	for _, file := range slices.Concat(c.Templates, crds) {
		if err := objectsize.Check(file.Data); err != nil {
			return fmt.Errorf("%s: %w", path.Join(c.ChartFullPath(), file.Name), err)
		}
	}
	for _, sub := range c.Dependencies() {
		if err := checkSizes(sub); err != nil {
			return err
		}
	}
	return nil
}

func packContent(content *addon.Content) (packed *packedContent, err error) {
	packed = &packedContent{}
	if content.Chart != nil {
		packed.Chart, err = packChart(content.Chart)
	} else {
		packed.Manifests, err = packObjects(content.Manifests)
	}
	return packed, err
}

func packChart(c *chart.Chart) (*packedChart, error) {
	rest := *c
	rest.Templates, rest.Files = nil, nil
	text, err := json.Marshal(rest)
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", c.Name(), err)
	}
	packed := &packedChart{Rest: text, Templates: c.Templates, Files: c.Files}
	for _, sub := range c.Dependencies() {
		packedSub, err := packChart(sub)
		if err != nil {
			return nil, err
		}
		packed.Subcharts = append(packed.Subcharts, packedSub)
	}
	return packed, nil
}

func (p *packedContent) unpack(digest string) (content *addon.Content, err error) {
	content = &addon.Content{Digest: digest}
	if p.Chart != nil {
		content.Chart, err = p.Chart.unpack()
	} else {
		content.Manifests, err = unpackObjects(p.Manifests)
	}
	return content, err
}

func (p *packedChart) unpack() (*chart.Chart, error) {
	c := &chart.Chart{}
	if err := json.Unmarshal(p.Rest, c); err != nil {
		return nil, err
	}
	c.Templates, c.Files = p.Templates, p.Files
	for _, packedSub := range p.Subcharts {
		sub, err := packedSub.unpack()
		if err != nil {
			return nil, err
		}
		c.AddDependency(sub)
	}
	return c, nil
}

func (p *packedContent) size() int {
	size := p.Chart.size()
	for _, body := range p.Manifests {
		size += len(body)
	}
	return size
}

func (p *packedChart) size() int {
	if p == nil {
		return 0
	}
	size := len(p.Rest)
	for _, file := range slices.Concat(p.Templates, p.Files) {
		size += len(file.Data)
	}
	for _, sub := range p.Subcharts {
		size += sub.size()
	}
	return size
}
