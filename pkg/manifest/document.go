package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

var errTooDeep = fmt.Errorf("it nests deeper than the limit of %d levels", maxDepth)

// Document is one document of a YAML or JSON stream.
type Document struct {
	// Value is made of the types that an unstructured object may hold.
	Value any

	number, line int
	// node is set for YAML, and raw for JSON.
	node *yaml.Node
	raw  []byte
}

// Documents parses a YAML or JSON stream as Kubernetes would, and leaves out empty documents.
func Documents(data []byte) ([]Document, error) {
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	if start := bytes.TrimSpace(text); len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return yamlDocuments(text)
	}
	docs, jsonErr := jsonDocuments(text)
	if jsonErr == nil || errors.Is(jsonErr, errTooDeep) {
		return docs, jsonErr
	}
	// YAML may start with a bracket too: flow style, or JSON documents with --- between them.
	if docs, err := yamlDocuments(text); err == nil {
		return docs, nil
	}
	return nil, jsonErr
}

func yamlDocuments(text []byte) ([]Document, error) {
	var docs []Document
	var values converter
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for number := 1; ; number++ {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, fmt.Errorf("document %d: %s", number, explainSyntax(err))
		}
		node := root.Content[0]
		value, err := values.convert(node, 0, false)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
		if value != nil {
			docs = append(docs, Document{Value: value, number: number, line: node.Line, node: node})
		}
	}
}

// explainSyntax adds the usual causes, which are hard to see, to the parser's two vaguest messages.
func explainSyntax(err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.HasSuffix(message, "cannot start any token"):
		return message + "; indent with spaces rather than tabs, remove any Markdown fence, and quote a value that starts with @ or %"
	case strings.HasSuffix(message, "mapping values are not allowed in this context"):
		return message + "; check the indentation, that a plain space follows each key's colon, and that a value with a colon is quoted"
	}
	return message
}

func jsonDocuments(text []byte) ([]Document, error) {
	var docs []Document
	line, counted := 1, 0
	lineAt := func(offset int) int {
		offset = max(counted, min(offset, len(text)))
		line += bytes.Count(text[counted:offset], []byte("\n"))
		counted = offset
		return line
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for number := 1; ; number++ {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, fmt.Errorf("document %d: line %d: %w", number, lineAt(syntaxOffset(text, int(decoder.InputOffset()))), err)
		}
		doc := Document{number: number, line: lineAt(int(decoder.InputOffset()) - len(raw)), raw: raw}
		if err := utiljson.Unmarshal(raw, &doc.Value); err != nil {
			return nil, doc.errorAt(nil, err)
		}
		if deeperThan(doc.Value, maxDepth) {
			return nil, doc.errorAt(nil, errTooDeep)
		}
		if doc.Value != nil {
			docs = append(docs, doc)
		}
	}
}

// syntaxOffset finds the fault in the document at which the decoder stopped. The decoder's own
// offset leaves out the space between documents.
func syntaxOffset(text []byte, start int) int {
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(text[start:], new(json.RawMessage)), &syntax) {
		return start + int(syntax.Offset) - 1
	}
	return start
}

func deeperThan(value any, levels int) bool {
	if levels < 0 {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			if deeperThan(child, levels-1) {
				return true
			}
		}
	case []any:
		for _, child := range value {
			if deeperThan(child, levels-1) {
				return true
			}
		}
	}
	return false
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
