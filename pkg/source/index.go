package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// maxValues bounds the YAML that is parsed at once. A value takes a hundred times the two bytes that can spell it.
const maxValues = 1_000_000

var errTooManyValues = fmt.Errorf("it has more than the limit of %d values", maxValues)

// countValues estimates how many values a YAML text has, without parsing it.
func countValues(text []byte) (count int) {
	for _, separator := range []string{"\n", "\r", ",", "[", "{", "- ", ": ", "? "} {
		count += bytes.Count(text, []byte(separator))
	}
	return count
}

// releasesOf decodes only one chart's entries of an index, so a fault in another's does not matter.
func releasesOf(text []byte, chart string) (releases []release, _ error) {
	if countValues(text) > maxValues {
		if text = narrowed(text, chart); text == nil || countValues(text) > maxValues {
			return nil, errTooManyValues
		}
	}
	var index struct {
		Entries map[string]yaml.Node `yaml:"entries"`
	}
	err := yaml.Unmarshal(text, &index)
	if entry, ok := index.Entries[chart]; ok && err == nil {
		err = entry.Decode(&releases)
	}
	return releases, err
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
