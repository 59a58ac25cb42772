package relocate

import (
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxEmbedding bounds documents within documents, each of which is parsed again.
const maxEmbedding = 4

// document edits a string that holds JSON or YAML by the same rules as an object. Only the
// namespaces are replaced in its text, so that its layout and comments stay.
func (e *editor) document(text string) (edited string, ok bool) {
	start := strings.TrimSpace(text)
	if e.embedded >= maxEmbedding || !strings.Contains(text, "\n") && !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return "", false
	}
	roots, ok := parseEmbedded(text)
	if !ok {
		return "", false
	}
	e.embedded++
	defer func() { e.embedded-- }()
	values := treeOf(roots)
	patch := newSplicer(text)
	for i, root := range roots.Content {
		value := values.([]any)[i]
		e.value(value)
		patch.apply(root, value)
	}
	edited = patch.String()
	if edited != text {
		if after, ok := parseEmbedded(edited); !ok || !reflect.DeepEqual(treeOf(after), values) {
			e.warn("holds a document that could not be changed without rewriting it; change its namespaces in the source")
			return text, true
		}
	}
	return edited, true
}

// parseEmbedded returns the documents of text as a sequence, unless it is other text that only
// happens to parse.
func parseEmbedded(text string) (*yaml.Node, bool) {
	roots := &yaml.Node{Kind: yaml.SequenceNode}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); err != nil {
			return roots, errors.Is(err, io.EOF) && len(roots.Content) > 0 && hasPlainKeys(roots)
		}
		root := doc.Content[0]
		if root.Kind == yaml.ScalarNode && root.Value != "" {
			return nil, false
		}
		roots.Content = append(roots.Content, root)
	}
}

// hasPlainKeys is false for a script, in which a colon turns a whole command into a key.
func hasPlainKeys(node *yaml.Node) bool {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if isKey && (child.Kind != yaml.ScalarNode || child.Style == 0 && strings.ContainsAny(child.Value, " =")) || !hasPlainKeys(child) {
			return false
		}
	}
	return true
}

// treeOf reads every scalar as a string, and an alias as nothing: it changes with its anchor.
func treeOf(node *yaml.Node) any {
	switch node.Kind {
	case yaml.ScalarNode:
		return node.Value
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, child := range node.Content {
			list[i] = treeOf(child)
		}
		return list
	case yaml.MappingNode:
		mapping := make(fields, len(node.Content)/2)
		for pair := range slices.Chunk(node.Content, 2) {
			mapping[pair[0].Value] = treeOf(pair[1])
		}
		return mapping
	default:
		return nil
	}
}
