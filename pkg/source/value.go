package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/berth-addon/berth/pkg/addon"
)

// Define is Local for a definition that is a Go value. Its relative paths start at the working directory.
func Define(definition addon.Definition) (*addon.Addon, error) {
	definition, err := checked(definition)
	if err != nil {
		return nil, err
	}
	loaded, err := withSource(definition, "")
	if err != nil {
		return nil, fmt.Errorf("addon %s: %w", definition.Name, err)
	}
	return withDefaults(loaded), nil
}

// Embedded is Define for a chart among the files. Source.Chart is its folder there, and may be empty for their root.
func Embedded(definition addon.Definition, files fs.FS) (*addon.Addon, error) {
	if files == nil || definition.Source != (addon.Source{Chart: definition.Source.Chart}) {
		return nil, fmt.Errorf("addon %s: an embedded chart needs files, and of the source at most Chart, which is its folder among them", definition.Name)
	}
	definition.Source.Chart = cmp.Or(definition.Source.Chart, ".")
	definition, err := checked(definition)
	if err != nil {
		return nil, err
	}
	loaded := &addon.Addon{Definition: definition}
	folder, err := fs.Sub(files, path.Clean(definition.Source.Chart))
	if err == nil {
		if _, err = fs.Stat(folder, "Chart.yaml"); errors.Is(err, fs.ErrNotExist) {
			err = errors.New("there is no Chart.yaml; set Source.Chart to the chart's folder among the files")
		}
	}
	if err == nil {
		loaded.Content, err = ChartFS(folder)
	}
	if err != nil {
		return nil, fmt.Errorf("addon %s: chart %q: %w", definition.Name, definition.Source.Chart, err)
	}
	return withDefaults(loaded), nil
}

// checked returns a copy that has passed the rules for a file.
func checked(definition addon.Definition) (addon.Definition, error) {
	definition.APIVersion, definition.Kind = cmp.Or(definition.APIVersion, addon.APIVersion), cmp.Or(definition.Kind, addon.Kind)
	text, err := json.MarshalIndent(definition, "", " ")
	parsed := definition
	if err == nil {
		parsed, err = addon.Parse(text)
	}
	if err != nil {
		return parsed, fmt.Errorf("the definition of addon %q: %w", definition.Name, err)
	}
	return parsed, nil
}
