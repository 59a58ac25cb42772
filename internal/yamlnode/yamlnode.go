// Package yamlnode hands unstructured values to YAML libraries so that text stays text.
//
// The libraries' own conversions go through YAML text, and quote only what they would themselves misread.
package yamlnode

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// notText matches what some YAML 1.1 or 1.2 reader takes for a boolean, a number, a time or a special key.
var notText = regexp.MustCompile(`^(?:[yYnN]|[yY]es|YES|[nN]o|NO|[oO](?:n|ff)|ON|OFF|=|<<|` +
	`[-+]?(?:0[xob][0-9a-fA-F_]+|[0-9_.][0-9_.:]*(?:[eE][-+]?[0-9]+)?)|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt \t].*)?)$`)

// Of returns the value with sorted keys, and with a tag on every node.
func Of(value any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	switch value := value.(type) {
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, Of(key), Of(value[key]))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range value {
			node.Content = append(node.Content, Of(item))
		}
	case string:
		node.Value = value
		// A block that starts with white space does not read back the same, and the two versions
		// disagree on whether these three characters end a line.
		fragile := value != "" && value[0] <= ' ' || strings.ContainsAny(value, "\u0085\u2028\u2029")
		if fragile || node.ShortTag() != "!!str" || notText.MatchString(value) {
			node.Style = yaml.DoubleQuotedStyle
		}
	case float64:
		if node.Value = fmt.Sprint(value); !strings.Contains(node.Value, ".") {
			// YAML 1.1 reads 1e+21 as text.
			node.Value = strings.Replace(node.Value, "e", ".0e", 1)
		}
	case int64, bool:
		node.Value = fmt.Sprint(value)
	default:
		_ = node.Encode(value) // Only a type's own marshaller can fail, and unstructured values have none.
	}
	node.Tag = node.ShortTag()
	return node
}
