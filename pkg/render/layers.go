package render

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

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
