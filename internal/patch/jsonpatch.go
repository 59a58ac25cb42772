package patch

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// maxCopied bounds a JSON patch's copy operations, each of which can double an object.
const maxCopied = 1 << 20

// jsonPatch calls the library behind kustomize's filter. The filter itself passes the result
// through float64 and YAML text, which changes large numbers and some text.
func jsonPatch(text []byte) (edit, error) {
	operations, err := jsonpatch.DecodePatch(text)
	if err != nil {
		return nil, malformed("is not a JSON patch, whose items have op, path, and value or from: %w", err)
	}
	for _, operation := range operations {
		// The library would skip all that comes before the first slash.
		for _, pointer := range []func() (string, error){operation.Path, operation.From} {
			if path, err := pointer(); err == nil && path != "" && path[0] != '/' {
				return nil, malformed("has the path %q; write it with slashes, as in /spec/replicas", path)
			}
		}
	}
	options := jsonpatch.NewApplyOptions()
	options.AccumulatedCopySizeLimit = maxCopied
	return func(obj *unstructured.Unstructured) ([]byte, error) {
		before, err := json.Marshal(obj.Object)
		if err != nil {
			return nil, err
		}
		return operations.ApplyWithOptions(before, options)
	}, nil
}
