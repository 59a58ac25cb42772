package plan

import (
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// rendered is a render, encoded, with the facts that planning needs of its objects.
type rendered struct {
	// Output is without its objects.
	render.Output
	err error
	// perCluster stands in for a render that clusters cannot share.
	perCluster bool

	items       []work.Item
	upgradeOnly map[manifest.ID]bool
	claims      bool
	pullSecret  bool
	conversions []string
}

func renderForAnyCluster(input render.Input) *rendered {
	if render.UsesClusterName(input) {
		return &rendered{perCluster: true, err: errors.New("the chart needs the cluster's name")}
	}
	return renderAndEncode(input)
}

func renderAndEncode(input render.Input) *rendered {
	output, err := render.Render(input)
	if err != nil {
		return &rendered{err: err}
	}
	r := &rendered{Output: output, upgradeOnly: map[manifest.ID]bool{}}
	r.Objects = nil
	if r.items, err = work.Encode(input.Definition.Name, output.Objects); err != nil {
		return &rendered{err: err}
	}
	for _, obj := range output.Objects {
		r.note(obj, input.Namespace)
		r.pullSecret = r.pullSecret || render.UsesSecret(obj, guard.PullSecret)
	}
	return r
}

func (r *rendered) note(obj addon.Object, namespace string) {
	id := manifest.IDOf(obj.Unstructured)
	if obj.UpgradeOnly {
		r.upgradeOnly[id] = true
	}
	switch id.Kind {
	case "PersistentVolumeClaim":
		r.claims = r.claims || id.Namespace == namespace
	case "StatefulSet":
		templates, _, _ := unstructured.NestedSlice(obj.Object, "spec", "volumeClaimTemplates")
		r.claims = r.claims || len(templates) > 0 && id.Namespace == namespace
	case "CustomResourceDefinition":
		served, _, _ := unstructured.NestedString(obj.Object, "spec", "conversion", "webhook", "clientConfig", "service", "namespace")
		if served == namespace {
			r.conversions = append(r.conversions, id.Name)
		}
	}
}
