package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// spelling is one way in which a value may be written.
type spelling struct {
	text string
	// word is true when it counts only as a whole word.
	word bool
}

var urlPassword = regexp.MustCompile(`://[^\s:/@]*:([^\s/]+)@`)

// pieces returns the value, and the parts of it that are quoted on their own.
func pieces(value string) []string {
	found := append(lines(value), value, strings.TrimSpace(value))
	for _, match := range urlPassword.FindAllStringSubmatch(value, -1) {
		found = append(found, match[1])
		if plain, err := url.PathUnescape(match[1]); err == nil {
			found = append(found, plain)
		}
	}
	return distinct(found)
}

// lines leaves out those that are only a file's punctuation.
func lines(value string) (found []string) {
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); strings.ContainsFunc(line, inWord) || len(line) >= ShortValue {
			found = append(found, line)
		}
	}
	return found
}

func spellingsOf(value string) []spelling {
	short := len(value) < ShortValue
	texts := slices.Concat(quoted(value), escaped(value))
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		if texts = append(texts, encoding.EncodeToString([]byte(value))); !short {
			texts = append(texts, embedded(encoding, value)...)
		}
	}
	var found []spelling
	for _, text := range distinct(texts) {
		found = append(found, spelling{text: text, word: short})
	}
	return found
}

// quoted goes two deep, for a document in a string that an error or a diff quotes in turn.
func quoted(value string) []string {
	found := []string{value, strings.ReplaceAll(value, "'", "''")}
	for range 2 {
		for _, text := range distinct(found) {
			found = append(found, inner(strconv.Quote(text)), inner(strconv.QuoteToASCII(text)), asJSON(text, true), asJSON(text, false))
		}
	}
	return found
}

func asJSON(value string, escapeHTML bool) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(value) // Every string can be encoded.
	return inner(strings.TrimSuffix(text.String(), "\n"))
}

func inner(quoted string) string {
	return quoted[1 : len(quoted)-1]
}

func escaped(value string) []string {
	query := url.QueryEscape(value)
	return []string{query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value), url.User(value).String()}
}

// embedded returns the characters that the value alone decides, at each place in a group of three bytes where it may start.
func embedded(encoding *base64.Encoding, value string) (found []string) {
	for offset := range 3 {
		text := encoding.EncodeToString(append(make([]byte, offset), value...))
		found = append(found, text[(8*offset+5)/6:8*(offset+len(value))/6])
	}
	return found
}

func distinct(texts []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}
