package v1alpha1

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/berth-addon/berth/pkg/addon"
)

// inlinePath stands in Source.Manifests for inline manifests, to which all rules for a folder apply.
const inlinePath = "source.inline"

// wireSpec hides the keys of a file that an object spells otherwise.
type wireSpec struct {
	addon.Definition
	APIVersion string     `json:"apiVersion,omitempty"`
	Kind       string     `json:"kind,omitempty"`
	Name       string     `json:"name,omitempty"`
	Source     wireSource `json:"source"`
}

type wireSource struct {
	addon.Source
	Inline string `json:"inline,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (s AddonDefinitionSpec) MarshalJSON() ([]byte, error) {
	wire := wireSpec{Definition: s.Definition, Name: s.Name, Source: wireSource{s.Source, s.Inline}}
	if s.Inline != "" {
		wire.Source.Manifests = ""
	}
	return json.Marshal(wire)
}

// UnmarshalJSON implements json.Unmarshaler. It validates nothing; ParseSpec does.
func (s *AddonDefinitionSpec) UnmarshalJSON(data []byte) error {
	var wire wireSpec
	err := json.Unmarshal(data, &wire)
	s.Definition, s.Inline = wire.Definition, wire.Source.Inline
	s.Name, s.Source = wire.Name, wire.Source.Source
	return err
}

// lineNumber matches how addon.Parse starts each problem. An object has no lines.
var lineNumber = regexp.MustCompile(`(?m)^line \d+: `)

// ParseSpec validates the spec, in JSON, of the object of that name, and fills in the addon's name.
// Whoever may write a definition must gain nothing on the hub, so it refuses a source that is a path.
func ParseSpec(name string, data []byte) (AddonDefinitionSpec, error) {
	file, inline, err := asFile(name, data)
	if err != nil {
		return AddonDefinitionSpec{}, err
	}
	definition, err := addon.Parse(file)
	if _, invalid := errors.AsType[addon.InvalidError](err); invalid {
		err = errors.New(lineNumber.ReplaceAllString(err.Error(), "spec."))
	}
	if err != nil {
		return AddonDefinitionSpec{}, err
	}
	if source := definition.Source; inline == "" && source.Repository == "" && !strings.HasPrefix(source.Chart, "oci://") {
		return AddonDefinitionSpec{}, errors.New("spec.source is a path, which an object on the hub may not name; " +
			"use source.repository, an oci:// reference or source.inline")
	}
	if err := definition.Registration.Confined(); err != nil {
		return AddonDefinitionSpec{}, err
	}
	return AddonDefinitionSpec{Definition: definition, Inline: inline}, nil
}

// asFile returns the definition file that says what the spec does.
func asFile(name string, data []byte) (file []byte, inline string, _ error) {
	var fields map[string]any
	if err := json.Unmarshal(data, &fields); err != nil || fields == nil {
		return nil, "", errors.New("spec must be a mapping with the key source")
	}
	fields["apiVersion"], fields["kind"] = addon.APIVersion, addon.Kind
	if fields["name"] == nil {
		fields["name"] = name
	}
	if source, _ := fields["source"].(map[string]any); source["inline"] != nil {
		if inline, _ = source["inline"].(string); inline == "" || len(source) > 1 {
			return nil, "", errors.New("spec.source.inline must be the text of some manifests, and the only key of spec.source")
		}
		fields["source"] = addon.Source{Manifests: inlinePath}
	}
	file, err := json.Marshal(fields)
	if err != nil {
		return nil, "", fmt.Errorf("spec: %w", err)
	}
	return file, inline, nil
}
