package render

import (
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/berth-addon/berth/internal/valuepath"
)

// Setter is the part of an Input that set a value.
type Setter string

// The setters, lowest first.
const (
	ByChart      Setter = "Chart"
	ByFramework  Setter = "Framework"
	ByDefinition Setter = "Definition"
	ByValues     Setter = "Values"
	ByLayer      Setter = "Layer"
	ByVariable   Setter = "Variable"
)

// Value is a single value, an empty map or an empty list that the templates get.
type Value struct {
	Path  string
	Value any
	By    Setter
	// Index is that of the layer or the variable.
	Index int
}

// Trace returns the values that a render of the input would use, each with what set it last. It runs no template.
func Trace(in Input) ([]Value, error) {
	if in.Content == nil || in.Content.Chart == nil {
		return nil, nil
	}
	settings, err := bindSettings(in)
	if err != nil {
		return nil, err
	}
	rel, err := newRelease(in, settings)
	if err != nil {
		return nil, err
	}
	var traced []Value
	values, _ := rel.scope["Values"].(common.Values)
	plain, err := asHelmReads(values.AsMap())
	valuepath.Leaves(plain, func(path valuepath.Path, value any) {
		by, index := rel.setterOf(in, settings, path)
		// Helm copies the global values into every subchart, over its own.
		if i := slices.Index(path, valuepath.Step{Key: common.GlobalKey}); i > 0 {
			if global, at := rel.setterOf(in, settings, path[i:]); global != ByChart {
				by, index = global, at
			}
		}
		traced = append(traced, Value{Path: path.String(), Value: value, By: by, Index: index})
	})
	return traced, err
}

func (r release) setterOf(in Input, settings []setting, path valuepath.Path) (Setter, int) {
	if defines(r.builtIn, path) {
		return ByFramework, 0
	}
	for i, s := range slices.Backward(settings) {
		switch {
		case len(path) < len(s.path) || !slices.Equal(path[:len(s.path)], s.path) || !defines(s.typed, path[len(s.path):]):
		case i < len(in.Layers):
			return ByLayer, i
		default:
			return ByVariable, i - len(in.Layers)
		}
	}
	switch {
	case defines(in.Values, path):
		return ByValues, 0
	case defines(in.Definition.Values, path):
		return ByDefinition, 0
	}
	return ByChart, 0
}

func defines(document any, path valuepath.Path) bool {
	_, found, _ := path.Get(document) // What has another shape lacks it.
	return found
}
