package relocate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// splicer carries the changes to a parsed document back into its text, from start to end.
type splicer struct {
	text string
	out  strings.Builder
	// copied is how much of text is in out.
	copied int
	// offset is where line and column are in text.
	line, column, offset int
}

func newSplicer(text string) *splicer {
	return &splicer{text: text, line: 1, column: 1}
}

// apply compares a node with what it has become.
func (s *splicer) apply(node *yaml.Node, value any) {
	switch value := value.(type) {
	case string:
		if node.Kind == yaml.ScalarNode && node.Value != value {
			s.replace(node, value)
		}
	case []any:
		if node.Kind == yaml.SequenceNode && len(node.Content) == len(value) {
			for i, child := range node.Content {
				s.apply(child, value[i])
			}
		}
	case fields:
		if node.Kind != yaml.MappingNode {
			return
		}
		// Of a repeated key, only the last value was read.
		last := map[string]*yaml.Node{}
		for pair := range slices.Chunk(node.Content, 2) {
			last[pair[0].Value] = pair[1]
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if last[pair[0].Value] == pair[1] {
				s.apply(pair[1], value[pair[0].Value])
			}
		}
	}
}

var (
	token = regexp.MustCompile(`[\w-]+`)
	// notText matches the names of namespaces that YAML would read as something else.
	notText = regexp.MustCompile(`^([0-9][0-9a-fox-]*|y|n|yes|no|on|off|true|false|null)$`)
)

// replace finds each changed word in the text by counting its occurrences from the start of the
// scalar, since quoting and folding shift offsets but add no words.
func (s *splicer) replace(node *yaml.Node, value string) {
	old, edited := token.FindAllStringIndex(node.Value, -1), token.FindAllString(value, -1)
	if len(old) != len(edited) {
		return
	}
	at, seen := max(s.seek(node.Line, node.Column), s.copied), 0
	if node.Anchor != "" && strings.HasPrefix(s.text[at:], "&"+node.Anchor) {
		at += 1 + len(node.Anchor)
	}
	for i, span := range old {
		was, now := node.Value[span[0]:span[1]], edited[i]
		if was == now {
			continue
		}
		for range strings.Count(node.Value[seen:span[0]], was) + 1 {
			next := strings.Index(s.text[at:], was)
			if next < 0 {
				return
			}
			at += next + len(was)
		}
		if node.Style == 0 && now == value && notText.MatchString(now) {
			now = strconv.Quote(now)
		}
		s.out.WriteString(s.text[s.copied:at-len(was)] + now)
		s.copied, seen = at, span[1]
	}
}

func (s *splicer) seek(line, column int) int {
	for s.offset < len(s.text) && (s.line < line || s.line == line && s.column < column) {
		r, size := utf8.DecodeRuneInString(s.text[s.offset:])
		s.offset += size
		s.column++
		if r == '\n' {
			s.line, s.column = s.line+1, 1
		}
	}
	return s.offset
}

// String returns the edited text.
func (s *splicer) String() string {
	return s.out.String() + s.text[s.copied:]
}
