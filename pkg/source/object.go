package source

import (
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/manifest"
)

// FromSpec returns the addon of a parsed spec, given the archive that Fetch returned for its source.
// An inline source has none. It reads no file, and does not use the network.
func FromSpec(spec v1alpha1.AddonDefinitionSpec, archive []byte) (*addon.Addon, error) {
	loaded, err := describeSpec(spec)
	if err != nil || loaded.Content != nil {
		return loaded, err
	}
	if loaded.Content, err = packedChart(archive); err != nil {
		return nil, fmt.Errorf("chart %s: %w", titleOf(spec.Source), err)
	}
	return loaded, nil
}

// describeSpec leaves Content nil for a remote chart.
func describeSpec(spec v1alpha1.AddonDefinitionSpec) (_ *addon.Addon, err error) {
	loaded := &addon.Addon{Definition: spec.Definition}
	if spec.Inline != "" {
		if loaded.Content, err = inlineManifests(spec.Inline); err != nil {
			return nil, fmt.Errorf("spec.source.inline: %w", err)
		}
	}
	return withDefaults(loaded), nil
}

func inlineManifests(text string) (*addon.Content, error) {
	objs, err := decodeManifests("", []byte(text))
	if err != nil {
		return nil, err
	}
	if len(objs) == 0 {
		// An empty agent would uninstall the running one.
		return nil, errors.New("it has no objects")
	}
	return contentOf(objs)
}

// definedByObject returns the addon of a file that holds one AddonDefinition as the hub has it, perhaps
// among other objects. It returns nil for any other file.
func definedByObject(data []byte) (*addon.Addon, error) {
	docs, _ := manifest.Documents(data) // addon.Parse reports that error.
	var found []unstructured.Unstructured
	for _, doc := range docs {
		fields, _ := doc.Value.(map[string]any)
		if fields["apiVersion"] != addon.APIVersion || fields["kind"] != addon.Kind || fields["spec"] == nil {
			continue
		}
		if err := doc.RepeatedKey(); err != nil {
			return nil, err
		}
		found = append(found, unstructured.Unstructured{Object: fields})
	}
	switch {
	case len(found) == 0:
		return nil, nil
	case len(found) > 1:
		return nil, fmt.Errorf("it holds %d AddonDefinitions; put each in a file of its own", len(found))
	}
	raw, err := json.Marshal(found[0].Object["spec"])
	if err != nil {
		return nil, err
	}
	spec, err := v1alpha1.ParseSpec(found[0].GetName(), raw)
	if err != nil {
		return nil, err
	}
	return describeSpec(spec)
}
