package generated

import (
	"cmp"
	"encoding/base64"
	"iter"
	"regexp"
	"slices"
	"strings"
)

const (
	// encodings is how often base64 may have been applied: three times by a chart, and once more for a Secret's stringData.
	encodings = 4
	// unmistakable is the length from which a probe is not part of another text by chance.
	unmistakable = 8
)

var pemBlock = regexp.MustCompile(`-----BEGIN ([A-Z ]+)-----([^-]*)-----END [A-Z ]+-----`)

// layer is a field's text, or what a run of base64 in another layer decodes to.
type layer struct {
	text string
	// spans are in order, and do not overlap.
	spans []span
}

// span is a stretch of a layer that is a probe, or else base64 with probes inside.
type span struct {
	start, end int
	needle     needle
	inner      *layer
}

func peel(text string, needles []needle, depth int) *layer {
	l := &layer{text: text}
	for _, n := range needles {
		l.find(n)
	}
	for start, end := range base64Runs(text) {
		if depth == 0 || end-start < unmistakable && end-start < len(text) {
			continue
		}
		if decoded, err := base64.StdEncoding.DecodeString(text[start:end]); err == nil {
			if inner := peel(string(decoded), needles, depth-1); len(inner.spans) > 0 {
				l.add(span{start: start, end: end, inner: inner})
			}
		}
	}
	slices.SortFunc(l.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return l
}

func (l *layer) find(n needle) {
	if len(n.text) < unmistakable && n.text != l.text {
		return
	}
	for from := 0; ; {
		i := strings.Index(l.text[from:], n.text)
		if i < 0 {
			return
		}
		s := span{start: from + i, end: from + i + len(n.text), needle: n}
		if n.part != plainPart {
			for _, block := range pemBlock.FindAllStringIndex(l.text, -1) {
				if block[0] < s.start && s.end < block[1] {
					s.start, s.end = block[0], block[1]
				}
			}
		}
		l.add(s)
		from = s.end
	}
}

func (l *layer) add(s span) {
	if !slices.ContainsFunc(l.spans, func(other span) bool { return s.start < other.end && other.start < s.end }) {
		l.spans = append(l.spans, s)
	}
}

// base64Runs yields the bounds of each longest stretch that could be padded base64.
func base64Runs(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(text); {
			end := start
			for end < len(text) && isBase64(text[end]) {
				end++
			}
			for end > start && end < len(text) && text[end] == '=' && (end-start)%4 != 0 {
				end++
			}
			if end > start && (end-start)%4 == 0 && !yield(start, end) {
				return
			}
			start = max(end, start+1)
		}
	}
}

func isBase64(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '+' || c == '/'
}

// fills reports whether the span is the whole layer.
func (l *layer) fills(s span) bool {
	return s.start == 0 && (s.end == len(l.text) || s.needle.part != plainPart && l.text[s.end:] == "\n")
}

// before returns the text between span i and the one that precedes it.
func (l *layer) before(i int) string {
	if i == 0 {
		return l.text[:l.spans[0].start]
	}
	return l.text[l.spans[i-1].end:l.spans[i].start]
}

// skeleton is the text without its probes. If it changes with a probe, the chart has transformed that probe.
func (l *layer) skeleton() string {
	if len(l.spans) == 0 {
		return l.text
	}
	var text strings.Builder
	for i, s := range l.spans {
		text.WriteString(l.before(i) + "\x00" + s.needle.turn)
		if s.inner != nil {
			text.WriteString(s.inner.skeleton())
		}
	}
	return text.String() + l.text[l.spans[len(l.spans)-1].end:]
}

// sighting is a probe in a field.
type sighting struct {
	needle
	// whole is true when the field holds nothing else.
	whole bool
	// near has the last word before it in each layer, and wide the last two.
	near, wide string
}

var word = regexp.MustCompile(`[\w.-]*\w`)

func (l *layer) sightings() (all []sighting) {
	const reach = 80
	for i, s := range l.spans {
		before := l.before(i)
		words := word.FindAllString(before[max(0, len(before)-reach):], -1)
		last := func(n int) string { return strings.Join(words[max(0, len(words)-n):], " ") }
		if s.inner == nil {
			tag := ":" + string(s.needle.part)
			all = append(all, sighting{needle: s.needle, whole: l.fills(s), near: last(1) + tag, wide: last(2) + tag})
			continue
		}
		for _, in := range s.inner.sightings() {
			all = append(all, sighting{needle: in.needle, whole: in.whole && l.fills(s), near: last(1) + "/" + in.near, wide: last(2) + "/" + in.wide})
		}
	}
	return all
}
