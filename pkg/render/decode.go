package render

import (
	"bytes"
	"maps"
	"slices"
	"sort"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/objectsize"
	"github.com/berth-addon/berth/pkg/manifest"
)

// decodeTemplate splits as Helm does, because charts rely on its leniency: a template that trims
// the line break after --- is not valid YAML.
func decodeTemplate(text string) ([]*unstructured.Unstructured, error) {
	if err := objectsize.Check([]byte(text)); err != nil {
		return nil, err
	}
	documents := releaseutil.SplitManifests(text)
	order := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(order))
	var objs []*unstructured.Unstructured
	for _, key := range order {
		decoded, err := decodeLines(documents[key])
		if err != nil {
			return nil, err
		}
		objs = append(objs, decoded...)
	}
	return objs, nil
}

// decodeLines ends the last line as Helm does, or a block scalar there would lose its line break.
func decodeLines(text string) ([]*unstructured.Unstructured, error) {
	data, err := manifest.Text([]byte(text))
	if err != nil {
		return nil, err
	}
	return manifest.Decode(append(bytes.TrimSuffix(data, []byte("\n")), '\n'))
}
