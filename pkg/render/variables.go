package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/berth-addon/berth/internal/valuepath"
	"github.com/berth-addon/berth/pkg/addon"
)

// MaxVariables is the most that one config may have. Each costs a render, and more when that fails.
const MaxVariables = 500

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

// validateTexts holds every key and text of a list or a map to the rules of a variable.
func validateTexts(value any) (err error) {
	valuepath.Leaves(map[string]any{"": value}, func(path valuepath.Path, leaf any) {
		text, _ := leaf.(string)
		for _, step := range path {
			text += " " + step.Key
		}
		if err == nil {
			err = ValidateText(text)
		}
	})
	return err
}
