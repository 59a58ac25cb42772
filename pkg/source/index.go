package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// releasesOf decodes only one chart's entries of an index, so a fault in another's does not matter.
func releasesOf(text []byte, chart string) (releases []release, _ error) {
	if countValues(text) > maxValues {
		if text = narrowed(text, chart); text == nil || countValues(text) > maxValues {
			return nil, errTooManyValues
		}
	}
	// The library's Decode compares all keys of a mapping in pairs, and keeps an error for each pair that is equal.
	var index yaml.Node
	if err := yaml.Unmarshal(text, &index); err != nil || len(index.Content) == 0 {
		return nil, err
	}
	var r indexReader
	for _, entry := range r.as(yaml.SequenceNode, r.field(r.field(index.Content[0], "entries"), chart)).Content {
		next := release{Version: r.as(yaml.ScalarNode, r.field(entry, "version")).Value, Digest: r.as(yaml.ScalarNode, r.field(entry, "digest")).Value}
		if urls := r.as(yaml.SequenceNode, r.field(entry, "urls")).Content; len(urls) > 0 {
			next.URLs = []string{r.as(yaml.ScalarNode, urls[0]).Value}
		}
		releases = append(releases, next)
	}
	return releases, r.err
}

// indexReader reads nodes up to the first fault. What is absent or null reads as empty.
type indexReader struct {
	// keys counts those that it has passed, since each alias leads through a mapping again.
	keys int
	err  error
}

func (r *indexReader) as(kind yaml.Kind, node *yaml.Node) *yaml.Node {
	if node != nil && node.Alias != nil {
		node = node.Alias
	}
	switch {
	case r.err != nil || node == nil || node.ShortTag() == "!!null":
	case node.Kind != kind:
		r.err = fmt.Errorf("line %d: an index has no %s here", node.Line, strings.TrimSpace(fmt.Sprintf("%s %.20s", node.ShortTag(), node.Value)))
	default:
		return node
	}
	return &yaml.Node{}
}

func (r *indexReader) field(mapping *yaml.Node, key string) (value *yaml.Node) {
	content := r.as(yaml.MappingNode, mapping).Content
	if r.keys += len(content) / 2; r.keys > 4*maxValues {
		r.err = errTooManyValues
	}
	for pair := range slices.Chunk(content, 2) {
		if pair[0].Value == key {
			value = pair[1]
		}
	}
	return value
}

var firstEntry = regexp.MustCompile(`(?m)^entries:\s*\n( +)\S`)

// narrowed cuts a large index down to one chart, if it is laid out as Helm writes one. It returns nil if not.
func narrowed(text []byte, chart string) []byte {
	var whole struct {
		Entries map[string]json.RawMessage `json:"entries"`
	}
	if json.Unmarshal(text, &whole) == nil {
		text, _ = json.Marshal(map[string]map[string]json.RawMessage{"entries": {chart: whole.Entries[chart]}}) // It has just been decoded.
		return text
	}
	first := firstEntry.FindSubmatch(text)
	if first == nil {
		return nil
	}
	indent, kept, within := first[1], []byte("entries:\n"), false
	for line := range bytes.Lines(text) {
		rest, indented := bytes.CutPrefix(line, indent)
		if len(bytes.TrimSpace(line)) > 0 && (!indented || rest[0] != ' ' && rest[0] != '-') {
			within = indented && string(bytes.Trim(rest, "\"':\r\n ")) == chart
		}
		if within {
			kept = append(kept, line...)
		}
	}
	return kept
}
