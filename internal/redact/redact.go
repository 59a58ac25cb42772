// Package redact hides the values of Secrets in text that quotes a cluster, a chart or the hub.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Hidden stands for a value.
const Hidden = "(hidden)"

const (
	// ShortValue is the length below which a value, such as "1" or "app", would be found in most texts by chance.
	ShortValue = 6
	// shortestPart keeps a replica count from being a secret because a random password has that digit.
	shortestPart = 3
)

// Set is the texts to hide. The zero value hides nothing, and no method changes a Set.
type Set struct {
	values    []string
	spellings []spelling
}

// With returns a set that hides the texts too.
func (s Set) With(texts ...string) Set {
	s.values, s.spellings = slices.Clip(s.values), slices.Clip(s.spellings)
	known := sets.New(s.values...)
	for _, text := range texts {
		if strings.TrimSpace(text) == "" || known.Has(text) {
			continue
		}
		known.Insert(text)
		s.values = append(s.values, text)
		for _, piece := range pieces(text) {
			s.spellings = append(s.spellings, spellingsOf(piece)...)
		}
	}
	return s
}

// WithParts adds those of the texts that one of the set's values contains, such as the password that went into a URL.
func (s Set) WithParts(texts ...string) Set {
	return s.With(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !s.hasPart(text) })...)
}

// And returns a set that hides what either does.
func (s Set) And(other Set) Set {
	if len(s.values) == 0 {
		return other
	}
	return Set{slices.Concat(s.values, other.values), slices.Concat(s.spellings, other.spellings)}
}

// Empty reports whether the set hides nothing.
func (s Set) Empty() bool {
	return len(s.values) == 0
}

// hasPart goes line by line, since a template may have indented the text.
func (s Set) hasPart(text string) bool {
	wanted := lines(text)
	if len(text) < shortestPart || len(wanted) == 0 {
		return false
	}
	return slices.ContainsFunc(s.values, func(value string) bool {
		return !slices.ContainsFunc(wanted, func(line string) bool { return len(find(spellingsOf(line), value)) == 0 })
	})
}

// Hide replaces every value in the text. It must come before anything that shortens the text, which could cut a value in two.
func (s Set) Hide(text string) string {
	spans := find(s.spellings, text)
	if len(spans) == 0 {
		return text
	}
	// A text may have been through Hide before, and a value may be part of the marker.
	spans = append(spans, find([]spelling{{text: Hidden}}, text)...)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i, found := range spans {
		// Values that overlap go as one. Replacing them in turn would leave the end of the second.
		if i == 0 || found.start > done {
			out.WriteString(text[done:found.start])
			out.WriteString(Hidden)
		}
		done = max(done, found.end)
	}
	return out.String() + text[done:]
}

type span struct{ start, end int }

func find(spellings []spelling, text string) (spans []span) {
	for _, s := range spellings {
		for from := 0; ; {
			i := strings.Index(text[from:], s.text)
			if i < 0 {
				break
			}
			found := span{from + i, from + i + len(s.text)}
			if !s.word || found.standsAlone(text) {
				spans = append(spans, found)
			}
			from = found.start + 1
		}
	}
	return spans
}

// escape matches the end of a text whose last letter or digit only spells another character.
var escape = regexp.MustCompile(`(\\[nrt]|\\u[[:xdigit:]]{4}|%[[:xdigit:]]{2})$`)

func (s span) standsAlone(text string) bool {
	const longestEscape = 6
	before, _ := utf8.DecodeLastRuneInString(text[:s.start])
	after, _ := utf8.DecodeRuneInString(text[s.end:])
	return !inWord(after) && (!inWord(before) || escape.MatchString(text[max(0, s.start-longestEscape):s.start]))
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}
