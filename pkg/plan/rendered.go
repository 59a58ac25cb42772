package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/stored"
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

	items []work.Item
	// upgradeOnly and late mark items, as the fields of addon.Object do.
	upgradeOnly, late map[manifest.ID]bool
	hooks             []hook
	// deleteHooks are those of them that an uninstall runs, packed.
	deleteHooks string
	// known holds the generated values, with those of earlier renders that this one did not use.
	known       render.Generated
	claims      bool
	stems       []manifest.ID
	pullSecret  bool
	conversions []string
	// kinds holds the CRD that serves each of the addon's own, by APIVERSION/KIND, and version is the chart's.
	kinds   map[string]manifest.ID
	version string
	// schemas and counts remember the look.Detail and the fieldCount of each CRD by its digest, since every pass may need them.
	schemas, counts sync.Map
	// secretFields is the result of sensitive, once searched.
	searched     sync.Once
	secretFields []stored.Field
}

// again returns the input with the values that this render of it generated.
func (r *rendered) again(input render.Input) render.Input {
	if r.err == nil {
		input.Generated = r.known
	}
	return input
}

// unfinished returns nil if the render ran to its end, whether or not it failed.
func (r *rendered) unfinished() *render.UnfinishedError {
	stopped, _ := errors.AsType[*render.UnfinishedError](r.err)
	return stopped
}

func (r *rendered) schemaDetail(crd work.Item) look.Detail {
	detail, known := r.schemas.Load(crd.Digest)
	if !known {
		detail, _ = r.schemas.LoadOrStore(crd.Digest, look.SchemaDetail(crd))
	}
	return detail.(look.Detail)
}

func renderForAnyCluster(renderer Renderer, input render.Input) *rendered {
	if uses, err := renderer.UsesClusterName(input); err != nil {
		return &rendered{err: err}
	} else if uses {
		return &rendered{perCluster: true, err: errors.New("the chart needs the cluster's name")}
	}
	return renderAndEncode(renderer, input)
}

func renderAndEncode(renderer Renderer, input render.Input) *rendered {
	output, err := renderer.Render(input)
	if err != nil {
		return &rendered{err: err, Output: render.Output{Questions: render.QuestionsOf(err)}}
	}
	r := &rendered{Output: output, upgradeOnly: map[manifest.ID]bool{}, late: map[manifest.ID]bool{}, kinds: map[string]manifest.ID{}}
	if c := input.Content.Chart; c != nil {
		r.version = c.Metadata.Version
	}
	r.Objects, r.Hooks = nil, nil
	all := slices.Clone(output.Objects)
	for _, h := range output.Hooks {
		all = append(all, h.Object)
	}
	for i, obj := range all {
		all[i].Option = input.Content.OptionFor(manifest.IDOf(obj.Unstructured))
	}
	items, err := work.Encode(input.Definition.Name, all)
	known, tooMany := stored.MergeGenerated(string(input.Generated), string(output.Generated))
	if err = cmp.Or(err, tooMany); err != nil {
		return &rendered{err: err}
	}
	r.items, r.known = slices.Clip(items[:len(output.Objects)]), render.Generated(known)
	r.hooks = hooksOf(output.Hooks, items[len(output.Objects):], r.items)
	if r.deleteHooks, err = packDeleteHooks(r.hooks); err != nil {
		return &rendered{err: err}
	}
	for i, obj := range all {
		if i < len(output.Objects) {
			r.note(obj, input)
		}
		r.pullSecret = r.pullSecret || render.UsesSecret(obj, guard.PullSecret)
	}
	return r
}

func (r *rendered) note(obj addon.Object, input render.Input) {
	id, namespace := manifest.IDOf(obj.Unstructured), input.Namespace
	if obj.UpgradeOnly {
		r.upgradeOnly[id] = true
	}
	if obj.Late {
		r.late[id] = true
	}
	matters := id.Namespace == namespace && !input.Definition.Disposable(id)
	switch id.Kind {
	case "PersistentVolumeClaim":
		r.claims = r.claims || matters
	case "StatefulSet":
		stems := work.ClaimStems(obj.Unstructured)
		r.claims, r.stems = r.claims || len(stems) > 0 && matters, append(r.stems, stems...)
		if policy, _, _ := unstructured.NestedString(obj.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"); policy == "Delete" {
			r.Notices = append(r.Notices, fmt.Sprintf("The policy whenDeleted: Delete of %s is not applied: Berth deletes no volume claim.", id))
		}
	case "CustomResourceDefinition":
		for _, kind := range servedKinds(obj.Unstructured) {
			r.kinds[kind] = id
		}
		served, _, _ := unstructured.NestedString(obj.Object, "spec", "conversion", "webhook", "clientConfig", "service", "namespace")
		if served == namespace {
			r.conversions = append(r.conversions, id.Name)
		}
	}
}
