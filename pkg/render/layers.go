package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/berth-addon/berth/internal/valuepath"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Layer is one source of values between the definition's and the variables.
type Layer struct {
	// Name is for errors. One that named the cluster would keep clusters from sharing a render.
	Name string
	// Values is a document, merged as Helm merges a values file. It counts when Path is empty.
	Values map[string]any `json:",omitempty"`
	// Text sets the value at Path, and is held to a variable's rules unless it is Verbatim.
	Path string `json:",omitempty"`
	Text string `json:",omitempty"`
	// Verbatim allows quotes, line breaks and {{ wherever the chart lets them arrive as text.
	Verbatim bool `json:",omitempty"`
}

func bindLayer(layer Layer, declared map[string]any) (s setting, err error) {
	if layer.Path == "" {
		s.typed, err = asHelmReads(layer.Values)
		s.document = true
		return s, err
	}
	if s, err = settingAt(layer.Path, declared); err != nil {
		return s, err
	}
	if s.verbatim = layer.Verbatim; !layer.Verbatim {
		err = ValidateText(layer.Text)
	} else if !utf8.ValidString(layer.Text) || strings.ContainsAny(layer.Text, "\u0085\u2028\u2029") {
		err = errors.New("its value is not UTF-8 text with ordinary line breaks: store it in base64, and have the chart take that")
	}
	if err != nil {
		return s, err
	}
	switch _, isText := s.replaced.(string); {
	case isText || s.replaced == nil:
		s.typed = layer.Text
	case isScalar(s.replaced):
		s.typed, err = convert(layer.Path, strings.TrimSpace(layer.Text), s.replaced)
	case layer.Verbatim:
		s.typed, err = structured(layer.Path, layer.Text, s.replaced)
		s.document = true
	default:
		// A managed cluster could otherwise give itself a whole block of values.
		err = fmt.Errorf("the chart's value %s is a map or a list, and a fact sets only a single value: name one of its keys or items", layer.Path)
	}
	return s, err
}

// structured reads the text as YAML of the replaced value's shape. It does not repeat the parser's error, which may quote a password.
func structured(path, text string, replaced any) (any, error) {
	_, wantMap := replaced.(map[string]any)
	if docs, err := manifest.Documents([]byte(text)); err == nil && len(docs) == 1 && docs[0].RepeatedKey() == nil {
		if _, isMap := docs[0].Value.(map[string]any); !isScalar(docs[0].Value) && isMap == wantMap {
			return asHelmReads(docs[0].Value)
		}
	}
	example := "a list, such as [a, b]"
	if wantMap {
		example = "a map, such as {a: b}"
	}
	return nil, fmt.Errorf("the chart's value %s is a map or a list: write it in YAML or JSON as %s", path, example)
}

// asHelmReads returns a private copy with the types that Helm gives to a values file.
func asHelmReads[T any](value T) (copied T, _ error) {
	text, err := json.Marshal(value)
	if err != nil {
		return copied, err
	}
	return copied, json.Unmarshal(text, &copied)
}

// rewriteTexts returns a copy of a value in which each text, and each key of a map, has gone through rewrite.
func rewriteTexts(value any, rewrite func(text string, isKey bool) string) any {
	switch value := value.(type) {
	case string:
		return rewrite(value, false)
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, child := range value {
			fields[rewrite(key, true)] = rewriteTexts(child, rewrite)
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, child := range value {
			items[i] = rewriteTexts(child, rewrite)
		}
		return items
	}
	return value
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

// documents returns the values of the layers that have no path.
func (in Input) documents() (found []any) {
	for _, layer := range in.Layers {
		if layer.Path == "" {
			found = append(found, layer.Values)
		}
	}
	return found
}

// StandIns returns layers for a render with no cluster: a sample wherever a fact or a key would fill a value that is empty.
func StandIns(a *addon.Addon) (layers []Layer) {
	if a.Content.Chart == nil || len(a.Facts)+len(a.ValuesFrom) == 0 {
		return nil
	}
	declared, _ := declaredValues(Input{Definition: &a.Definition, Content: a.Content}) // The render will report that error.
	add := func(path string, optional bool) {
		if s, err := settingAt(path, declared); err == nil && !optional && (s.replaced == nil || s.replaced == "") {
			layers = append(layers, Layer{Name: "a sample for " + path, Path: path, Text: "sample"})
		}
	}
	for _, fact := range a.Facts {
		if fact.Default != nil {
			layers = append(layers, Layer{Name: "the default for " + fact.Path, Path: fact.Path, Text: *fact.Default})
		} else {
			add(fact.Path, fact.Optional)
		}
	}
	for _, ref := range a.ValuesFrom {
		add(ref.Path, ref.Optional)
	}
	return layers
}
