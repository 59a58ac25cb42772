package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/berth-addon/berth/internal/objectsize"
)

// Documents parses a YAML or JSON stream as Kubernetes would, and leaves out empty documents.
//
// apimachinery makes the values. Its stream decoder is not used, because that tells no lines,
// expands aliases without a limit on their size, and silently drops what follows a flow mapping.
func Documents(data []byte) ([]Document, error) {
	text, err := Text(data)
	if err == nil {
		err = objectsize.Check(text)
	}
	if err != nil {
		return nil, err
	}
	// YAML's parser refuses some JSON: values that follow each other, and an escaped emoji.
	docs, jsonErr := jsonDocuments(text)
	if jsonErr != nil {
		if docs, err = yamlDocuments(text); err != nil && utilyaml.IsJSONBuffer(text) {
			return nil, jsonErr
		}
	}
	return slices.DeleteFunc(docs, func(doc Document) bool { return doc.Value == nil }), err
}

func jsonDocuments(text []byte) (docs []Document, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for line, end := 1, 0; ; end = int(decoder.InputOffset()) {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			// The decoder's own offset leaves out the space between documents.
			if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[end:], &raw)); ok {
				line += bytes.Count(text[end:end+int(syntax.Offset)-1], []byte("\n"))
			}
			return nil, fmt.Errorf("document %d: line %d: %w", len(docs)+1, line, err)
		}
		line += bytes.Count(text[end:decoder.InputOffset()], []byte("\n"))
		doc := Document{number: len(docs) + 1, line: line - bytes.Count(raw, []byte("\n")), raw: raw}
		if err := utiljson.Unmarshal(raw, &doc.Value); err != nil {
			return nil, doc.errorAt(nil, err)
		}
		if depth(doc.Value) > maxDepth {
			return nil, doc.errorAt(nil, errTooDeep)
		}
		docs = append(docs, doc)
	}
}

func yamlDocuments(text []byte) (docs []Document, err error) {
	var aliases expansion
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for line := 1; ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, fmt.Errorf("document %d: %s", len(docs)+1, explainSyntax(err))
		}
		doc := Document{number: len(docs) + 1, line: root.Content[0].Line, node: root.Content[0]}
		if err := aliases.check(doc.node, 0, false); err != nil {
			return nil, fmt.Errorf("document %d: %w", doc.number, err)
		}
		for ; line < root.Line; line++ {
			text = afterLine(text)
		}
		// Unmarshal stops at the end of the first document.
		if err := utilyaml.Unmarshal(text, &doc.Value); err != nil {
			return nil, doc.errorAt(nil, err)
		}
		docs = append(docs, doc)
	}
}

// afterLine ends a line wherever the YAML parser does.
func afterLine(text []byte) []byte {
	text = text[max(0, bytes.IndexAny(text, "\n\r\u0085\u2028\u2029")):]
	if rest, ok := bytes.CutPrefix(text, []byte("\r\n")); ok {
		return rest
	}
	_, size := utf8.DecodeRune(text)
	return text[size:]
}

// explainSyntax adds the usual causes, which are hard to see, to the parser's two vaguest messages.
func explainSyntax(err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.HasSuffix(message, "cannot start any token"):
		if !strings.HasPrefix(message, "line ") {
			message = "line 1: " + message // The parser leaves out this one.
		}
		return message + "; indent with spaces rather than tabs, remove any Markdown fence, and quote a value that starts with @ or %"
	case strings.HasSuffix(message, "mapping values are not allowed in this context"):
		return message + "; check the indentation, that a plain space follows each key's colon, that a value with a colon is quoted, " +
			"and that no // comment comes before"
	}
	return message
}
