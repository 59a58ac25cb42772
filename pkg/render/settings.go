package render

import (
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-addon/berth/internal/valuepath"
)

// setting is a layer or a variable, with the type of the chart value that it replaces.
type setting struct {
	name string
	// path is empty for a whole document.
	path     valuepath.Path
	typed    any
	replaced any
	// declared holds the lists of which the path may name one item.
	declared map[string]any
	// document is true for what is trusted as a values file is, and verbatim as in Layer.
	document, verbatim bool
}

// settingError is a failure that one setting caused.
type settingError struct {
	name  string
	cause error
}

func (e settingError) Error() string { return fmt.Sprintf("%s: %v", e.name, e.cause) }

func (e settingError) Unwrap() error { return e.cause }

// blame names the setting without which, and without those after it, the render succeeds.
func blame(in Input, t *trail, err error) error {
	if _, named := errors.AsType[settingError](err); named {
		return err
	}
	for i, variable := range slices.Backward(in.Variables) {
		in.Variables = in.Variables[:i]
		if _, _, failure := render(in, t); failure == nil {
			return settingError{"variable " + variable.Name, err}
		}
	}
	for i, layer := range slices.Backward(in.Layers) {
		in.Layers = in.Layers[:i]
		if _, _, failure := render(in, t); failure == nil {
			return settingError{layer.Name, err}
		}
	}
	return err
}

// writtenTo merges a map into the one that is there, and replaces anything else. Helm modifies its values, so they get copies.
func (s setting) writtenTo(values map[string]any) (map[string]any, error) {
	value := runtime.DeepCopyJSONValue(s.typed)
	if fields, isMap := value.(map[string]any); isMap {
		before, _, _ := s.path.Get(values) // What has another shape is replaced.
		earlier, _ := before.(map[string]any)
		value = loader.MergeMaps(earlier, fields)
	}
	var lists any
	if slices.ContainsFunc(s.path, func(step valuepath.Step) bool { return step.Item }) {
		lists = rewriteTexts(s.declared, func(text string, _ bool) string { return text })
	}
	written, err := s.path.With(values, lists, value)
	if err != nil {
		return nil, fmt.Errorf("the value %s cannot be set, since %w: name an item that exists, or the next", s.path, err)
	}
	return written.(map[string]any), nil
}

// bindSettings returns the layers and then the variables.
func bindSettings(in Input) ([]setting, error) {
	if len(in.Layers)+len(in.Variables) == 0 {
		return nil, nil
	}
	declared, err := declaredValues(in)
	if err != nil {
		return nil, err
	}
	var settings []setting
	for _, layer := range in.Layers {
		s, err := bindLayer(layer, declared)
		if s.name = layer.Name; err != nil {
			return nil, settingError{s.name, err}
		}
		settings = append(settings, s)
	}
	for _, variable := range in.Variables {
		s, err := bindVariable(variable, declared)
		if s.name = "variable " + variable.Name; err != nil {
			return nil, settingError{s.name, err}
		}
		settings = append(settings, s)
	}
	return settings, nil
}

// settingAt returns a setting that has no value yet.
func settingAt(path string, declared map[string]any) (s setting, err error) {
	if s.path, err = valuepath.Parse(path); err != nil {
		return s, err
	}
	if s.replaced, _, err = s.path.Get(declared); err != nil {
		return s, fmt.Errorf("%q is not a path through maps and lists of the chart's values: correct it", path)
	}
	s.declared = declared
	return s, nil
}
