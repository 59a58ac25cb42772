package plan

import (
	"slices"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/internal/redact"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/render"
)

// Value is one of the chart's values on a cluster.
type Value struct {
	Path string `json:"path"`
	// Value says (hidden) in place of a secret.
	Value any `json:"value"`
	// From completes "It comes from ...".
	From string `json:"from"`
}

// Values returns the values that the chart gets with a choice, and names the optional sources that are absent.
func (p *Planner) Values(s Snapshot, choice Choice) (values []Value, absent []string, _ *Trouble) {
	r := choice.resolved
	traced, err := render.Trace(s.inputOf(r))
	if err != nil {
		return nil, nil, s.renderFailed(r, err)
	}
	// Only a render shows which other values go into a Secret. Where it fails, their names have to tell.
	intent, t := p.Intend(s)
	secrets := s.Secrets(&intent)
	if t != nil {
		secrets = secrets.With(redact.Suspects(s.supplied())...)
	}
	for _, v := range traced {
		from := originOf(r, v)
		if text, isText := v.Value.(string); from.Kind == origin.Secret {
			v.Value = redact.Hidden
		} else if isText {
			v.Value = secrets.Hide(text)
		} else if slices.ContainsFunc(redact.Texts(v.Value), func(text string) bool { return len(text) >= redact.ShortValue && secrets.Hide(text) != text }) {
			v.Value = redact.Hidden
		}
		values = append(values, Value{Path: v.Path, Value: v.Value, From: from.String()})
	}
	return values, r.Layers.Absent, nil
}

func originOf(r resolve.Resolved, v render.Value) origin.Origin {
	switch v.By {
	case render.ByLayer:
		return r.Layers.Origins[v.Index]
	case render.ByVariable:
		return r.VariableOrigin(r.Variant.Variables[v.Index].Name)
	}
	return origin.Origin{Kind: map[render.Setter]origin.Kind{
		render.ByChart: origin.Chart, render.ByFramework: origin.Framework, render.ByDefinition: origin.Definition, render.ByValues: origin.DeployType,
	}[v.By]}
}

// LayersHash is equal for clusters whose overlays, facts, ConfigMaps and Secrets give equal values. It must not be shown.
func (c Choice) LayersHash() string {
	return withLayers(stored.Release{}, c.resolved.Layers.Values).Input
}
