package patch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/berth-addon/berth/internal/yamlnode"
)

// directive matches the keys that steer a strategic merge, in JSON.
var directive = regexp.MustCompile(`"(\$(?:patch|retainKeys|(?:setElementOrder|deleteFromPrimitiveList)/[^"\\]*))":`)

func strategicMerge(text []byte) edit {
	return func(obj *unstructured.Unstructured) ([]byte, error) {
		var patch unstructured.Unstructured
		if err := utiljson.Unmarshal(text, &patch.Object); err != nil {
			return nil, err
		}
		// The identity that a patch gives selects objects, and does not change them.
		delete(patch.Object, "apiVersion")
		delete(patch.Object, "kind")
		patch.SetName(obj.GetName())
		patch.SetNamespace(obj.GetNamespace())
		schema := openapi.SchemaForResourceType(yaml.TypeMeta{APIVersion: obj.GetAPIVersion(), Kind: obj.GetKind()})
		if err := checkMergeKeys("", patch.Object, schema); err != nil {
			return nil, err
		}
		before := yamlnode.Of(obj.Object)
		spareOtherLists(before, text)
		merged, err := patchstrategicmerge.Filter{Patch: yaml.NewRNode(yamlnode.Of(patch.Object))}.Filter([]*yaml.RNode{yaml.NewRNode(before)})
		if err != nil || len(merged) == 0 {
			return nil, err
		}
		fields, err := merged[0].Map()
		if err != nil {
			return nil, err
		}
		after, err := json.Marshal(fields)
		if left := directive.FindSubmatch(after); left != nil {
			return nil, fmt.Errorf("%s has no effect where it stands, as in a list that is replaced whole; use a JSON patch", left[1])
		}
		return after, err
	}
}

// checkMergeKeys refuses an item that lacks its list's merge key, for which kustomize empties the list.
func checkMergeKeys(field string, value any, schema *openapi.ResourceSchema) error {
	if schema == nil {
		return nil
	}
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if err := checkMergeKeys(key, value[key], schema.Field(key)); err != nil {
				return err
			}
		}
	case []any:
		_, key := schema.PatchStrategyAndKey()
		for _, item := range value {
			fields, _ := item.(map[string]any)
			onlyDirective := len(fields) == 1 && fields["$patch"] != nil
			if key != "" && !onlyDirective && (fields[key] == nil || fields[key] == "") {
				return fmt.Errorf("an item of %s has no %s, by which that list is merged; give it one", field, key)
			}
			if err := checkMergeKeys(field, item, schema.Elements()); err != nil {
				return err
			}
		}
	}
	return nil
}

// spareOtherLists gives each list that the patch does not name a schema without a merge key.
// kustomize rebuilds every list that has one, and so loses port 53/UDP beside a plain port 53.
func spareOtherLists(node *yaml.Node, patch []byte) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && child.Kind == yaml.SequenceNode && !bytes.Contains(patch, []byte(`"`+node.Content[i-1].Value+`":`)) {
			child.LineComment = `{"type": "array"}`
		}
		spareOtherLists(child, patch)
	}
}
