package manifest

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits on one file or stream.
const (
	// MaxSize is the most bytes that it may have.
	MaxSize = 64 << 20
	// maxDepth is how deeply its mappings and lists may nest.
	maxDepth = 200
	// maxAliasExpansion is the most bytes that its YAML aliases may stand for.
	maxAliasExpansion = 4 << 20
)

// nodeCost is roughly the memory that a value takes apart from its text. Without it, aliases of
// empty lists would be free.
const nodeCost = 16

var errTooDeep = fmt.Errorf("it nests deeper than the limit of %d levels", maxDepth)

// expansion counts the bytes that a stream's aliases stand for.
type expansion int

// check refuses, with its line, what apimachinery would expand without end or refuse without one.
func (e *expansion) check(node *yaml.Node, level int, aliased bool) error {
	if aliased {
		*e += expansion(nodeCost + len(node.Value))
	}
	switch {
	case level > maxDepth:
		return fmt.Errorf("line %d: %w", node.Line, errTooDeep)
	case *e > maxAliasExpansion:
		return fmt.Errorf("line %d: its aliases expand past the limit of %d MiB", node.Line, maxAliasExpansion>>20)
	case node.Alias != nil:
		return e.check(node.Alias, level, true)
	case node.Tag == "!!float" && strings.ContainsAny(node.Value, "nN"):
		return fmt.Errorf("line %d: Kubernetes has no number %s; quote it", node.Line, node.Value)
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && (len(child.Content) > 0 || child.Tag == "!!null") {
			return fmt.Errorf("line %d: a key must be text; quote it, or render the file first if it is a template", child.Line)
		}
		if err := e.check(child, level+1, aliased); err != nil {
			return err
		}
	}
	return nil
}

func depth(value any) (levels int) {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			levels = max(levels, 1+depth(child))
		}
	case []any:
		for _, child := range value {
			levels = max(levels, 1+depth(child))
		}
	}
	return levels
}
