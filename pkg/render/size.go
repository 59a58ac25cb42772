package render

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// MaxObjectBytes is the most JSON that one object may have. A ManifestWork holds 500 KiB.
const MaxObjectBytes = 450 << 10

var crdKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// fit drops a CRD's descriptions on request, or when it is too large with them, which it reports.
func fit(obj addon.Object, requested bool) (forced bool, err error) {
	id := manifest.IDOf(obj.Unstructured)
	isCRD := id.GroupKind() == crdKind
	if isCRD && requested {
		for _, version := range mapsAt(mapAt(obj.Object, "spec"), "versions") {
			dropDescriptions(mapAt(version, "schema", "openAPIV3Schema"))
		}
	}
	text, err := json.Marshal(obj.Object)
	switch {
	case err != nil:
		return false, fmt.Errorf("%s: %w", id, err)
	case len(text) <= MaxObjectBytes:
		return false, nil
	case isCRD && !requested:
		_, err := fit(obj, true)
		return true, err
	}
	return false, fmt.Errorf("%s has %d KiB, and a ManifestWork can carry at most %d KiB of one object: split it or leave it out",
		id, len(text)>>10, MaxObjectBytes>>10)
}

// dropDescriptions follows only the keywords that hold schemas, so that a property named
// description, or a default that has one, stays.
func dropDescriptions(node map[string]any) {
	if node == nil {
		return
	}
	delete(node, "description")
	for _, keyword := range []string{"properties", "patternProperties", "definitions"} {
		for name := range mapAt(node, keyword) {
			dropDescriptions(mapAt(node, keyword, name))
		}
	}
	for _, keyword := range []string{"items", "additionalProperties", "not", "allOf", "anyOf", "oneOf"} {
		dropDescriptions(mapAt(node, keyword))
		for _, child := range mapsAt(node, keyword) {
			dropDescriptions(child)
		}
	}
}
