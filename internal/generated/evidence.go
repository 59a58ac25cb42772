package generated

import (
	"cmp"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Existing is the text that a field has now.
type Existing struct {
	Field
	Text string
	// Held marks a text from the addon's own works, and not from the cluster.
	Held bool
}

// evidence is a text that stands where a call's result will.
type evidence struct {
	part part
	text string
	held bool
	rank int
}

// evidenceIn returns the evidence for each turn, the strongest first.
func (s Survey) evidenceIn(existing []Existing) map[string][]evidence {
	all := map[string][]evidence{}
	for _, f := range s.fields {
		for _, e := range existing {
			if e.Field != f.Field {
				continue
			}
			f.layer.read(e.Text, true, func(n needle, text string, whole bool) {
				if text != "" && utf8.ValidString(text) {
					all[n.turn] = append(all[n.turn], evidence{part: n.part, text: text, held: e.Held, rank: e.rank(whole)})
				}
			})
		}
	}
	for _, found := range all {
		slices.SortStableFunc(found, func(a, b evidence) int { return cmp.Compare(b.rank, a.rank) })
	}
	return all
}

func (e Existing) rank(whole bool) (rank int) {
	for _, counts := range []bool{whole && e.inSecret(), !e.Held, whole, e.inSecret()} {
		if rank *= 2; counts {
			rank++
		}
	}
	return rank
}

// read reports what the existing text has where the layer has a probe.
func (l *layer) read(existing string, whole bool, found func(n needle, text string, whole bool)) {
	for i, s := range l.spans {
		switch fills := whole && l.fills(s); {
		case s.inner != nil:
			if decoded, err := base64.StdEncoding.DecodeString(l.counterpart(i, existing)); err == nil {
				s.inner.read(string(decoded), fills, found)
			}
		case s.needle.part == plainPart:
			found(s.needle, l.counterpart(i, existing), fills)
		default:
			for _, block := range l.counterBlocks(s, existing) {
				found(s.needle, block, fills)
			}
		}
	}
}

// counterpart returns the stretch of the existing text that has the surroundings of span i, or "".
func (l *layer) counterpart(i int, existing string) string {
	s := l.spans[i]
	if l.fills(s) {
		return existing
	}
	for _, pattern := range []string{l.linePattern(i, true), l.linePattern(i, false), l.nearPattern(i)} {
		re, err := regexp.Compile(pattern)
		if err != nil {
			continue
		}
		ours, theirs := re.FindAllStringSubmatchIndex(l.text, -1), re.FindAllStringSubmatch(existing, -1)
		at := slices.IndexFunc(ours, func(match []int) bool { return match[2] == s.start && match[3] == s.end })
		if at >= 0 && len(ours) == len(theirs) {
			return theirs[at][1]
		}
		// Lines that look alike have come or gone, so their order proves nothing.
		if at >= 0 && len(theirs) > 0 {
			if text := l.underHeading(i, pattern, existing); text != "" {
				return text
			}
		}
	}
	return ""
}

// underHeading looks for the line of span i below the line that precedes it in the layer.
func (l *layer) underHeading(i int, pattern, existing string) string {
	lines := strings.Split(l.before(i), "\n")
	if len(lines) < 2 || strings.TrimSpace(lines[len(lines)-2]) == "" {
		return ""
	}
	re, err := regexp.Compile(`(?m)^[ \t]*` + regexp.QuoteMeta(strings.TrimSpace(lines[len(lines)-2])) + `[ \t\r]*\n` + pattern)
	if err != nil {
		return ""
	}
	if matches := re.FindAllStringSubmatch(existing, -1); len(matches) == 1 && len(re.FindAllString(l.text, -1)) == 1 {
		return matches[0][1]
	}
	return ""
}

// linePattern matches the line of span i with any values in it. Only their lengths can part two that touch.
func (l *layer) linePattern(i int, sameLengths bool) string {
	from := strings.LastIndexByte(l.text[:l.spans[i].start], '\n') + 1
	rest, _, _ := strings.Cut(l.text[l.spans[i].end:], "\n")
	to := l.spans[i].end + len(rest)
	from = to - len(strings.TrimLeft(l.text[from:to], " \t"))
	var pattern strings.Builder
	for j, s := range l.spans {
		if s.start < from || s.end > to {
			continue
		}
		value := ".+?"
		if sameLengths {
			value = fmt.Sprintf(".{%d}", s.end-s.start)
		}
		if j == i {
			value = "(" + value + ")"
		}
		pattern.WriteString(regexp.QuoteMeta(l.text[from:s.start]) + value)
		from = s.end
	}
	return `(?m)^[ \t]*` + pattern.String() + regexp.QuoteMeta(l.text[from:to]) + `$`
}

var lastWord = regexp.MustCompile(`\w+[^\w\n]+$`)

// nearPattern needs only the word before span i and the character after it, as when the host in a URL has changed.
func (l *layer) nearPattern(i int) string {
	before, end := lastWord.FindString(l.before(i)), `$`
	if before == "" {
		return l.linePattern(i, false)
	}
	if next, size := utf8.DecodeRuneInString(l.text[l.spans[i].end:]); size > 0 && next != '\n' {
		end = regexp.QuoteMeta(string(next))
	}
	return `(?m)\b` + regexp.QuoteMeta(before) + `(.+?)` + end
}

// counterBlocks returns the PEM block that has the span's position. If a bundle has grown or shrunk it
// returns all of its certificates, of which the call's arguments then choose one.
func (l *layer) counterBlocks(s span, existing string) []string {
	ours, theirs := blocksIn(l.text, s.needle.part), blocksIn(existing, s.needle.part)
	at := slices.IndexFunc(ours, func(block string) bool { return strings.Contains(block, s.needle.text) })
	switch {
	case at >= 0 && len(ours) == len(theirs):
		return theirs[at : at+1]
	case s.needle.part == certPart:
		return theirs
	}
	return nil
}

// blocksIn returns the certificates or the keys of a text, without the indentation or escapes around them.
func blocksIn(text string, wanted part) (blocks []string) {
	for _, match := range pemBlock.FindAllStringSubmatch(text, -1) {
		body, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(strings.ReplaceAll(match[2], `\n`, " ")), ""))
		if err == nil && (match[1] == certificateBlock) == (wanted == certPart) {
			blocks = append(blocks, string(pem.EncodeToMemory(&pem.Block{Type: match[1], Bytes: body})))
		}
	}
	return blocks
}
