// Package patch applies a definition's patches to rendered objects, as kustomize would.
//
// It uses only the parts of kustomize that work on objects in memory. Its loader and its plugins,
// which read files and run programs, are not linked.
package patch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
)

// placeholder stands for the install namespace. With braces it would be no valid YAML inside {}.
const placeholder = "$(INSTALL_NAMESPACE)"

// Patch changes rendered objects, like an entry of a kustomization's patches.
type Patch struct {
	// Patch is the text of a strategic merge patch or a JSON patch. $(INSTALL_NAMESPACE) stands for the install namespace.
	Patch string `json:"patch" is:"patch"`
	// Target selects the objects. Without it, a strategic merge patch names its own.
	Target *Target `json:"target,omitempty"`
}

// Validate returns what is wrong with the patch whatever it is applied to, and the keys that lead there.
func (p Patch) Validate() (keys []any, err error) {
	_, err = p.steps("namespace")
	if malformed, ok := errors.AsType[fieldError](err); ok {
		return malformed.keys, malformed.error
	}
	return nil, err
}

// fieldError continues a sentence that starts with the field.
type fieldError struct {
	error
	keys []any
}

func malformed(format string, args ...any) error {
	return fieldError{fmt.Errorf(format, args...), []any{"patch"}}
}

// edit returns the patched object as JSON, or nil if it is deleted.
type edit func(*unstructured.Unstructured) ([]byte, error)

func withNamespace(value any, namespace string) ([]byte, error) {
	text, err := json.Marshal(value)
	return bytes.ReplaceAll(text, []byte(placeholder), []byte(namespace)), err
}

// step is one document of a patch, ready for one namespace.
type step struct {
	selector
	edit edit
}

func (p Patch) steps(namespace string) ([]step, error) {
	docs, err := manifest.Documents([]byte(p.Patch))
	switch {
	case err != nil:
		return nil, malformed("cannot be read; within it, %w", err)
	case len(docs) == 0:
		return nil, malformed("is missing; give the text of a strategic merge patch or a JSON patch")
	case len(docs) > 1 && p.Target != nil:
		return nil, malformed("has several documents and one target; give each an entry of its own")
	}
	steps := make([]step, len(docs))
	for i, doc := range docs {
		if err := doc.RepeatedKey(); err != nil {
			return nil, malformed("cannot be read; within it, %w", err)
		}
		if steps[i], err = newStep(doc.Value, p.Target, namespace); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func newStep(value any, target *Target, namespace string) (s step, err error) {
	// Filling in the namespace after parsing keeps one such as 123 or no as text.
	text, err := withNamespace(value, namespace)
	if err != nil {
		return s, err
	}
	switch value.(type) {
	case []any:
		if target == nil {
			return s, malformed("is a JSON patch, which does not say what it changes; add a target")
		}
		s.edit, err = jsonPatch(text)
	case map[string]any:
		if target == nil {
			target, err = ownTarget(text)
		}
		s.edit = strategicMerge(text)
	default:
		err = malformed("is neither a mapping, as a strategic merge patch is, nor a list, as a JSON patch is; write the patch itself here")
	}
	if err == nil {
		s.selector, err = target.compile(namespace)
	}
	return s, err
}
