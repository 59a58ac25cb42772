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

	"github.com/berth-addon/berth/pkg/addon"
)

// MaxVariables is the most that one config may have. Each costs a render, and more when that fails.
const MaxVariables = 500

// setting is a variable with the type of the chart value that it replaces.
type setting struct {
	addon.Variable
	typed    any
	replaced any
}

// variableError is a failure that one variable caused.
type variableError struct {
	name  string
	cause error
}

func (e variableError) Error() string { return fmt.Sprintf("variable %s: %v", e.name, e.cause) }
func (e variableError) Unwrap() error { return e.cause }

// blame names the variable without which, and without those after it, the render succeeds.
func blame(in Input, t *trail, err error) error {
	if _, named := errors.AsType[variableError](err); named {
		return err
	}
	for i, variable := range slices.Backward(in.Variables) {
		in.Variables = in.Variables[:i]
		if _, _, failure := render(in, t); failure == nil {
			return variableError{name: variable.Name, cause: err}
		}
	}
	return err
}

func (s setting) writeTo(values map[string]any) {
	keys := strings.Split(s.Path, ".")
	for _, key := range keys[:len(keys)-1] {
		child, ok := values[key].(map[string]any)
		if !ok {
			child = map[string]any{}
			values[key] = child
		}
		values = child
	}
	values[keys[len(keys)-1]] = s.typed
}

func bindVariables(in Input) ([]setting, error) {
	if len(in.Variables) == 0 {
		return nil, nil
	}
	declared, err := declaredValues(in)
	if err != nil {
		return nil, err
	}
	settings := make([]setting, len(in.Variables))
	for i, variable := range in.Variables {
		if settings[i], err = bind(variable, declared); err != nil {
			return nil, variableError{name: variable.Name, cause: err}
		}
	}
	return settings, nil
}

func bind(variable addon.Variable, declared map[string]any) (setting, error) {
	if err := ValidateText(variable.Value); err != nil {
		return setting{}, err
	}
	replaced, _, err := scalarAt(declared, variable.Path)
	if err != nil {
		return setting{}, err
	}
	typed, err := convert(variable, replaced)
	return setting{Variable: variable, typed: typed, replaced: replaced}, err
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

// scalarAt returns the single value at a dotted path, and whether the chart declares it.
func scalarAt(values map[string]any, path string) (value any, declared bool, err error) {
	value = values
	for key := range strings.SplitSeq(path, ".") {
		parent, isMap := value.(map[string]any)
		if key == "" || (!isMap && value != nil) {
			return nil, false, fmt.Errorf("%q is not a path through maps of the chart's values: correct it", path)
		}
		value, declared = parent[key]
	}
	switch value.(type) {
	case map[string]any, []any:
		return nil, true, fmt.Errorf("the chart's value %s is a map or a list, and a variable sets only a single value", path)
	}
	return value, declared, nil
}

func convert(variable addon.Variable, replaced any) (any, error) {
	text := variable.Value
	isBoolean := text == "true" || text == "false"
	switch replaced.(type) {
	case string:
		return text, nil
	case bool:
		if !isBoolean {
			return nil, fmt.Errorf("the chart's value %s is a boolean: use true or false", variable.Path)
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
		return nil, fmt.Errorf("the chart's value %s is a number: use a decimal one with no leading zero or unit", variable.Path)
	}
	// Helm's numbers are floats, but a template prints a float of a million as 1e+06.
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil && math.Abs(number) >= 1e6 {
		return whole, nil
	}
	return number, nil
}

// ValidateVariable returns an error unless the chart declares a single value at the dotted path.
func ValidateVariable(a *addon.Addon, path string) error {
	if a.Content.Chart == nil {
		return errors.New("plain manifests have no values")
	}
	values, err := declaredValues(Input{Definition: &a.Definition, Content: a.Content})
	if err != nil {
		return err
	}
	_, declared, err := scalarAt(values, path)
	if err == nil && !declared {
		return fmt.Errorf("the chart has no value %s", path)
	}
	return err
}
