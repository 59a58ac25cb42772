package manifest

import (
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Document is one document of a YAML or JSON stream.
type Document struct {
	// Value is made of the types that an unstructured object may hold.
	Value any

	number, line int
	// node is set for YAML, and raw for JSON.
	node *yaml.Node
	raw  []byte
}

// Line returns the line of the field at a path of keys and list indexes, or else of the nearest
// field above it.
func (d Document) Line(path ...string) int {
	node, shift := d.node, 0
	if node == nil {
		var root yaml.Node
		if len(path) == 0 || yaml.Unmarshal(d.raw, &root) != nil || len(root.Content) == 0 {
			return d.line
		}
		node, shift = root.Content[0], d.line-1
	}
	line := d.line
	for _, step := range path {
		label, child := childOf(node, step)
		if child == nil {
			break
		}
		node, line = child, label.Line+shift
	}
	return line
}

// childOf returns the node at one step below parent, and the node at which that entry begins.
func childOf(parent *yaml.Node, step string) (label, child *yaml.Node) {
	if parent.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent.Content) {
			return parent.Content[i], parent.Content[i]
		}
		return nil, nil
	}
	for i := len(parent.Content) - 2; i >= 0; i -= 2 {
		if parent.Content[i].Value == step {
			return parent.Content[i], parent.Content[i+1]
		}
	}
	return nil, nil
}

// RepeatedKey returns an error that names the first key which one YAML mapping has twice.
// Value holds the last of the two, as it does for Helm and kubectl.
func (d Document) RepeatedKey() error {
	if d.node == nil {
		return nil
	}
	return repeatedKey(d.node)
}

func repeatedKey(node *yaml.Node) error {
	first := map[string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			if line, seen := first[child.Value]; seen {
				return fmt.Errorf("line %d: key %q is already on line %d; merge the two", child.Line, child.Value, line)
			}
			first[child.Value] = child.Line
		}
		if err := repeatedKey(child); err != nil {
			return err
		}
	}
	return nil
}

func (d Document) errorAt(path []string, err error) error {
	return fmt.Errorf("document %d: line %d: %w", d.number, d.Line(path...), err)
}
