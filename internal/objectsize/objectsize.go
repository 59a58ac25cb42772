// Package objectsize finds an oversized object in YAML or JSON without parsing it, since a parser takes
// up to sixty times the text's size.
package objectsize

import (
	"bytes"
	"fmt"
)

// Max is the most text that one object may have, without its indentation. An API server takes requests of 3 MiB.
const Max = 4 << 20

// Check returns an error with the line of the first object that is too large. A list's items count one by one.
func Check(text []byte) error {
	if len(text) <= Max {
		return nil
	}
	start := 0
	for document := range bytes.SplitSeq(text, []byte(separator)) {
		if at, found := oversized(document); found {
			return fmt.Errorf("line %d: an object is larger than the limit of %d MiB, and no cluster would take it; split it or leave it out",
				1+bytes.Count(text[:start+at], []byte("\n")), Max>>20)
		}
		start += len(document) + len(separator)
	}
	return nil
}

const separator = "\n---"

// oversized returns the offset at which such an object begins.
func oversized(document []byte) (at int, found bool) {
	if len(document) <= Max {
		return 0, false
	}
	body := bytes.TrimSpace(bytes.TrimPrefix(document, []byte("---")))
	for bytes.HasPrefix(body, []byte("#")) {
		_, body, _ = bytes.Cut(body, []byte("\n"))
		body = bytes.TrimSpace(body)
	}
	if bytes.HasPrefix(body, []byte("[")) || bytes.HasPrefix(body, []byte("{")) && !bytes.HasPrefix(body, []byte("{{")) {
		return oversizedFlow(document)
	}
	return oversizedBlock(document)
}

// oversizedBlock starts to count anew at each item of the document itself, or of its key items.
func oversizedBlock(document []byte) (at int, found bool) {
	size, offset, inList, itemIndent := 0, 0, true, -1
	for line := range bytes.Lines(document) {
		text := bytes.TrimLeft(line, " ")
		indent, words := len(line)-len(text), bytes.TrimSpace(text)
		isItem := bytes.HasPrefix(words, []byte("- ")) || string(words) == "-"
		switch {
		case len(words) == 0 || words[0] == '#' || string(words) == "---" || bytes.HasPrefix(words, []byte("{{")):
		case inList && isItem && (itemIndent < 0 || indent == itemIndent):
			size, itemIndent = 0, indent
		case indent == 0 && !isItem:
			inList, itemIndent = bytes.HasPrefix(words, []byte("items:")), -1
		}
		if size == 0 {
			at = offset
		}
		if size, offset = size+len(words), offset+len(line); size > Max {
			return at, true
		}
	}
	return 0, false
}

// oversizedFlow does so for JSON, in which values may also follow each other.
func oversizedFlow(document []byte) (at int, found bool) {
	size, depth, listDepth, quoted := 0, 0, 0, false
	for i := 0; i < len(document); i++ {
		switch c := document[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c <= ' ':
			continue
		case c == '{' || c == '[':
			if depth == listDepth || depth == 0 {
				size, at = 0, i
			}
			if c == '[' && (depth == 0 || depth == 1 && endsInItems(document[:i])) {
				listDepth = depth + 1
			}
			depth++
		case c == '}' || c == ']':
			if depth--; depth < listDepth {
				listDepth = 0
			}
		}
		if size++; size > Max {
			return at, true
		}
	}
	return 0, false
}

func endsInItems(text []byte) bool {
	return bytes.HasSuffix(bytes.TrimRight(text, "\": \t\r\n"), []byte("items"))
}
