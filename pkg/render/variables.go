package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-addon/berth/internal/valuepath"
	"github.com/berth-addon/berth/pkg/addon"
)

// MaxVariables is the most that one config may have. Each costs a render, and more when that fails.
const MaxVariables = 500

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

func bindVariable(variable addon.Variable, declared map[string]any) (setting, error) {
	s, err := settingAt(variable.Path, declared)
	switch {
	case err != nil:
	case isScalar(s.replaced):
		if err = ValidateText(variable.Value); err == nil {
			s.typed, err = convert(variable.Path, variable.Value, s.replaced)
		}
	default:
		if s.typed, err = structured(variable.Path, variable.Value, s.replaced); err == nil {
			err = validateTexts(s.typed)
		}
	}
	return s, err
}

// ValidateText refuses text that no variable may hold. It does not repeat the value, which may be a password.
func ValidateText(value string) error {
	unprintable := func(r rune) bool { return r == '\uFEFF' || unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
	switch {
	case strings.ContainsAny(value, `"'`):
		return errors.New("its value has a quote, which could end a string in the chart: remove it")
	case strings.ContainsFunc(value, unprintable) || !utf8.ValidString(value):
		return errors.New("its value has a line break or another control character: remove it")
	case strings.Contains(value, "{{"):
		return errors.New("its value has {{, which the chart could run as a template: remove it")
	}
	return nil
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

func convert(path, text string, replaced any) (any, error) {
	isBoolean := text == "true" || text == "false"
	switch replaced.(type) {
	case string:
		return text, nil
	case bool:
		if !isBoolean {
			return nil, fmt.Errorf("the chart's value %s is a boolean: use true or false", path)
		}
		return text == "true", nil
	case nil:
		// The chart does not say, so read it as `helm --set` would.
		if isBoolean {
			return text == "true", nil
		}
		if whole, err := strconv.ParseInt(text, 10, 64); err == nil && strconv.FormatInt(whole, 10) == text {
			return whole, nil
		}
		return text, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !json.Valid([]byte(text)) {
		return nil, fmt.Errorf("the chart's value %s is a number: use a decimal one with no leading zero or unit", path)
	}
	// Helm's numbers are floats, but a template prints a float of a million as 1e+06.
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && math.Abs(number) >= 1e6 {
		return whole, nil
	}
	return number, nil
}

// ValidateVariable returns an error unless the chart declares the value at the path, or a list or an empty map that it could add to.
func ValidateVariable(a *addon.Addon, path string) error {
	if a.Content.Chart == nil {
		return errors.New("plain manifests have no values")
	}
	values, err := declaredValues(Input{Definition: &a.Definition, Content: a.Content})
	if err != nil {
		return err
	}
	s, err := settingAt(path, values)
	if err == nil && !s.meant(values) {
		return fmt.Errorf("the chart has no value %s", path)
	}
	return err
}

// meant reports whether the chart declares the value, or invites it as it does with podLabels: {}.
func (s setting) meant(declared map[string]any) bool {
	for end := len(s.path); end > 0; end-- {
		if value, found, _ := s.path[:end].Get(declared); found {
			fields, isMap := value.(map[string]any)
			return end == len(s.path) || !isScalar(value) && (!isMap || len(fields) == 0)
		}
	}
	return false
}
