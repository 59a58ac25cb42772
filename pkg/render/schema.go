package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

const schemaURL = "file:///values.schema.json"

// validateValues checks the values against the schemas of the chart and its enabled subcharts.
// It returns the references to other documents, which it did not follow.
func validateValues(c *chart.Chart, values map[string]any) (unfollowed []string, err error) {
	if len(c.Schema) > 0 {
		var schema *jsonschema.Schema
		if schema, unfollowed, err = compileSchema(c.Schema); err != nil {
			return nil, fmt.Errorf("values.schema.json of chart %s: %w", c.Name(), err)
		}
		if err := schema.Validate(values); err != nil {
			return nil, fmt.Errorf("the values do not match the schema of chart %s: %s", c.Name(), violations(err))
		}
	}
	for _, sub := range c.Dependencies() {
		subValues, _ := values[sub.Name()].(map[string]any)
		more, err := validateValues(sub, subValues)
		if err != nil {
			return nil, err
		}
		unfollowed = append(unfollowed, more...)
	}
	slices.Sort(unfollowed)
	return slices.Compact(unfollowed), nil
}

// violations sorts the validator's lines, whose order is random: a status message that changed on
// every pass would be written on every pass.
func violations(err error) string {
	lines := strings.Split(err.Error(), "\n")
	if len(lines) > 1 {
		lines = lines[1:]
	}
	for i, line := range lines {
		lines[i] = strings.TrimLeft(line, " -")
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func compileSchema(text []byte) (*jsonschema.Schema, []string, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, nil, err
	}
	unfollowed := dropOutsideRefs(document)
	compiler := jsonschema.NewCompiler()
	// The default loader reads the manager's own files.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, nil, err
	}
	schema, err := compiler.Compile(schemaURL)
	return schema, unfollowed, err
}

// dropOutsideRefs removes and returns each $ref to a document that the schema does not embed.
func dropOutsideRefs(document any) []string {
	embedded := []string{schemaURL}
	eachMap(document, func(node map[string]any) {
		if id, ok := node["$id"].(string); ok {
			embedded = append(embedded, strings.TrimSuffix(id, "#"))
		}
	})
	var dropped []string
	eachMap(document, func(node map[string]any) {
		ref, _ := node["$ref"].(string)
		target, _, _ := strings.Cut(ref, "#")
		if !slices.ContainsFunc(embedded, func(id string) bool { return strings.HasSuffix(id, target) }) {
			delete(node, "$ref")
			dropped = append(dropped, target)
		}
	})
	return dropped
}

func eachMap(value any, visit func(map[string]any)) {
	switch value := value.(type) {
	case map[string]any:
		visit(value)
		for _, child := range value {
			eachMap(child, visit)
		}
	case []any:
		for _, child := range value {
			eachMap(child, visit)
		}
	}
}
