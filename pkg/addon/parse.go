package addon

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	maxDefinitionSize = 1 << 20
	maxProblems       = 20
)

// InvalidError has one line for each problem of a definition.
type InvalidError struct{ error }

// Parse reads and validates a definition, in YAML or JSON. It fills in no defaults.
// The caller adds the file to its error.
func Parse(data []byte) (Definition, error) {
	doc, err := onlyDocument(data)
	if err != nil {
		return Definition{}, err
	}
	// The keys of some other file would all be unknown, which hides the one thing that is wrong.
	found := checkType(doc.Value)
	if len(found) == 0 {
		found.checkShape(doc.Value, reflect.TypeFor[Definition](), "", nil)
	}
	if len(found) > 0 {
		return Definition{}, found.errorIn(doc)
	}
	var definition Definition
	if data, err = json.Marshal(doc.Value); err != nil {
		return Definition{}, err
	}
	if err := json.Unmarshal(data, &definition); err != nil {
		return Definition{}, err
	}
	if found := definition.validate(); len(found) > 0 {
		return Definition{}, found.errorIn(doc)
	}
	return definition, nil
}

func onlyDocument(data []byte) (manifest.Document, error) {
	if len(data) > maxDefinitionSize {
		return manifest.Document{}, fmt.Errorf("it is larger than the limit of %d MiB for a definition", maxDefinitionSize>>20)
	}
	docs, err := manifest.Documents(data)
	switch {
	case err != nil:
		return manifest.Document{}, err
	case len(docs) == 0:
		return manifest.Document{}, errors.New("it is empty; a definition needs apiVersion, kind, name and source")
	case len(docs) > 1:
		return manifest.Document{}, fmt.Errorf("line %d: a second document starts here; put each definition in a file of its own, "+
			"and manifests in a folder", docs[1].Line())
	}
	return docs[0], docs[0].RepeatedKey()
}

func checkType(value any) problems {
	var found problems
	fields, _ := value.(map[string]any)
	if kind, ok := fields["kind"].(string); ok && kind != Kind {
		found.add(at("kind"), "is %q, not %s; name a definition file, a chart or a folder of manifests", kind, Kind)
	} else if version, ok := fields["apiVersion"].(string); ok && version != APIVersion {
		found.add(at("apiVersion"), "is %q, and this version of Berth reads %s", version, APIVersion)
	}
	return found
}
