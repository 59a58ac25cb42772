package manifest

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// notText matches what some YAML 1.1 or 1.2 reader takes for a number, a time or a special key.
// The library quotes only what it would itself misread.
var notText = regexp.MustCompile(`^(?:=|<<|[-+]?(?:0[xob][0-9a-fA-F_]+|[0-9_.][0-9_.:]*(?:[eE][-+]?[0-9]+)?)|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt \t].*)?)$`)

// Encode writes the objects as a YAML stream with sorted keys. Strings stay strings for readers
// of both YAML 1.1 and 1.2.
func Encode(w io.Writer, objs []*unstructured.Unstructured) error {
	// The buffer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	for i, obj := range objs {
		if i > 0 {
			_, _ = out.WriteString("---\n")
		}
		if err := encodeDocument(out, obj.Object); err != nil {
			return fmt.Errorf("write %s: %w", IDOf(obj), err)
		}
	}
	return out.Flush()
}

// encodeDocument uses an encoder of its own, since one keeps every event of its stream in memory.
func encodeDocument(w io.Writer, value any) error {
	node, err := nodeOf(value)
	if err != nil {
		return err
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(node); err != nil {
		return err
	}
	return encoder.Close()
}

func nodeOf(value any) (*yaml.Node, error) {
	switch value := value.(type) {
	case string:
		return stringNode(value), nil
	case float64:
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.Contains(text, ".") {
			// YAML 1.1 reads 1e+21 as text.
			text = strings.Replace(text, "e", ".0e", 1)
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}, nil
	case int64, bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}, nil
	case []any:
		return collectionNode(yaml.SequenceNode, value)
	case map[string]any:
		pairs := make([]any, 0, 2*len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			pairs = append(pairs, key, value[key])
		}
		return collectionNode(yaml.MappingNode, pairs)
	default:
		node := &yaml.Node{}
		return node, node.Encode(value)
	}
}

func collectionNode(kind yaml.Kind, children []any) (*yaml.Node, error) {
	node := &yaml.Node{Kind: kind, Content: make([]*yaml.Node, len(children))}
	for i, child := range children {
		var err error
		if node.Content[i], err = nodeOf(child); err != nil {
			return nil, err
		}
	}
	return node, nil
}

func stringNode(text string) *yaml.Node {
	node := &yaml.Node{}
	node.SetString(text)
	_, boolean := yaml11Booleans[text]
	// A block that starts with white space does not read back the same, and the two versions
	// disagree on whether these three characters end a line.
	fragile := text != "" && text[0] <= ' ' || strings.ContainsAny(text, "\u0085\u2028\u2029")
	if boolean || fragile || notText.MatchString(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
