package look

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/berth-addon/berth/pkg/work"
)

// The conditions that compare a CRD with its manifest. Each has "true" or "false" for its message.
const (
	ServesCondition = "Serves"
	NewerCondition  = "Newer"
)

const (
	// schemaDepth is how many levels of fields are compared.
	schemaDepth = 10
	// unknownField counts for more than all the fields of a schema.
	unknownField = 1 << 30
)

// SchemaDetail asks how a CRD compares with its manifest.
//
// The paths of a large schema's fields would not fit in an expression. So a version is newer if it has more fields than the
// manifest's, or one with a name that the manifest has nowhere.
func SchemaDetail(item work.Item) Detail {
	var crd apiextensionsv1.CustomResourceDefinition
	_ = json.Unmarshal(item.Raw, &crd) // The cluster will refuse what is no CRD.
	needed, names, counts := []string{}, map[string]bool{}, map[string]int{}
	for _, version := range crd.Spec.Versions {
		if version.Served && (!version.Deprecated || version.Storage) {
			needed = append(needed, version.Name)
		}
		if counts[version.Name] = 0; version.Schema != nil {
			counts[version.Name] = countFields(version.Schema.OpenAPIV3Schema, schemaDepth, names)
		}
	}
	serves := fmt.Sprintf(`string(object.spec.scope == %s && object.spec.names.kind == %s && %s.all(n, object.spec.versions.exists(v, v.name == n && v.served)))`,
		literal(crd.Spec.Scope), literal(crd.Spec.Names.Kind), literal(needed))
	newer := fmt.Sprintf(`string(object.spec.scope != %s || [%s].exists(names, object.spec.versions.exists(v, %s > %s[?v.name].orValue(-1))))`,
		literal(crd.Spec.Scope), literal(names), fieldCount("v.?schema.?openAPIV3Schema.orValue({})", schemaDepth), literal(counts))
	return Detail{Conditions: slices.Concat(telling(ServesCondition, serves).Conditions, telling(NewerCondition, newer).Conditions)}
}

// Schema returns the answer to SchemaDetail. A CRD that could not be compared counts as newer.
func (s Sighting) Schema() Schema {
	_, serves := s.Entry.Finding(ServesCondition)
	_, newer := s.Entry.Finding(NewerCondition)
	return Schema{Serves: serves == "true", Newer: newer != "false"}
}

// countFields is fieldCount on the hub. It adds the fields' names to the set.
func countFields(schema *apiextensionsv1.JSONSchemaProps, depth int, names map[string]bool) (count int) {
	switch {
	case schema == nil || depth == 0:
		return 0
	case schema.Items != nil && schema.Items.Schema != nil:
		schema = schema.Items.Schema
	case schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil:
		schema = schema.AdditionalProperties.Schema
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		names[name] = true
		count += 1 + countFields(new(schema.Properties[name]), depth-1, names)
	}
	return count
}

// fieldCount unrolls the walk, since CEL has no recursion.
func fieldCount(schema string, depth int) string {
	if depth == 0 {
		return "0"
	}
	s, p, k := "s"+strconv.Itoa(depth), "p"+strconv.Itoa(depth), "k"+strconv.Itoa(depth)
	inner := fmt.Sprintf(`(has(%[1]s.items) ? %[1]s.items : type(%[1]s.?additionalProperties.orValue(true)) == map ? %[1]s.additionalProperties : %[1]s).?properties.orValue({})`, s)
	return fmt.Sprintf(`[dyn(%s)].map(%s, %s).map(%s, %[4]s.map(%[5]s, (%[5]s in names ? 1 : %[6]d) + %[7]s).sum())[0]`,
		schema, s, inner, p, k, unknownField, fieldCount(p+"["+k+"]", depth-1))
}
