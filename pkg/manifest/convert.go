package manifest

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"
)

// yaml11Booleans are the words that Kubernetes, a YAML 1.1 reader, takes for booleans and YAML 1.2 does not.
var yaml11Booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// nodeCost is roughly the memory that a value takes apart from its text. Without it, aliases of
// empty lists would be free.
const nodeCost = 16

// converter turns YAML nodes into the values that Kubernetes would see. The libraries that do so
// lose the line numbers and expand aliases before a limit can apply.
type converter struct {
	expanded int
}

func (c *converter) convert(node *yaml.Node, depth int, aliased bool) (any, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("line %d: %w", node.Line, errTooDeep)
	}
	if aliased {
		if c.expanded += nodeCost + len(node.Value); c.expanded > maxAliasExpansion {
			return nil, fmt.Errorf("line %d: its aliases expand past the limit of %d MiB", node.Line, maxAliasExpansion>>20)
		}
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.convert(node.Alias, depth, true)
	case yaml.MappingNode:
		return c.mapping(node, depth, aliased)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, child := range node.Content {
			var err error
			if list[i], err = c.convert(child, depth+1, aliased); err != nil {
				return nil, err
			}
		}
		return list, nil
	default:
		return scalar(node)
	}
}

func (c *converter) mapping(node *yaml.Node, depth int, aliased bool) (any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		key, err := c.convert(pair[0], depth+1, aliased)
		if err != nil {
			return nil, err
		}
		value, err := c.convert(pair[1], depth+1, aliased)
		if err != nil {
			return nil, err
		}
		switch key := key.(type) {
		case string:
			if pair[0].Tag != "!!merge" {
				fields[key] = value
			} else if !merge(fields, value) {
				return nil, fmt.Errorf("line %d: << takes a mapping or a list of mappings", pair[0].Line)
			}
		case bool, int64, float64:
			fields[fmt.Sprint(key)] = value
		default:
			return nil, fmt.Errorf("line %d: a key must be text; quote it, or render the file first if it is a template", pair[0].Line)
		}
	}
	return fields, nil
}

// merge applies a << key, in whose list the earlier mappings win.
func merge(into map[string]any, value any) bool {
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		fields, ok := source.(map[string]any)
		if !ok {
			return false
		}
		maps.Copy(into, fields)
	}
	return true
}

func scalar(node *yaml.Node) (any, error) {
	if truth, ok := yaml11Booleans[node.Value]; ok && (node.Style == 0 || node.Tag == "!!bool") {
		return truth, nil
	}
	switch node.Tag {
	case "!!null", "!!bool", "!!int", "!!float", "!!binary":
	default:
		return node.Value, nil
	}
	var value any
	if err := node.Decode(&value); err != nil {
		return nil, fmt.Errorf("line %d: %w", node.Line, err)
	}
	switch number := value.(type) {
	case int:
		return int64(number), nil
	case uint64:
		return float64(number), nil
	case float64:
		if math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fmt.Errorf("line %d: Kubernetes has no number %s; quote it", node.Line, node.Value)
		}
		// Kubernetes reads YAML by way of JSON, where 1.0 has become 1.
		if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
			return int64(number), nil
		}
	}
	return value, nil
}
