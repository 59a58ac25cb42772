package generated

import (
	"strings"

	"github.com/berth-addon/berth/internal/stored"
)

// part says which text of a result is meant.
type part string

const (
	plainPart part = ""
	certPart  part = "cert"
	keyPart   part = "key"
)

// needle is a text that shows where a probe has landed.
type needle struct {
	turn   string
	part   part
	text   string
	varies bool
}

func needlesOf(calls []Call) (needles []needle) {
	for _, c := range calls {
		add := func(part part, text string) {
			if text != "" {
				needles = append(needles, needle{turn: c.Turn, part: part, text: text, varies: c.varies()})
			}
		}
		switch c.class() {
		case random, passwordHash, cipherText:
			add(plainPart, strings.TrimPrefix(decode[string](c.Result), c.hashPrefix()))
		case privateKey:
			add(keyPart, firstLine(decode[string](c.Result)))
		case certificate:
			pair := decode[stored.KeyPair](c.Result)
			add(certPart, firstLine(pair.Cert))
			if _, given := c.givenKey(); !given {
				add(keyPart, firstLine(pair.Key))
			}
		default:
		}
	}
	return needles
}

// firstLine of a PEM block's body stays the same however a chart indents or quotes the block.
func firstLine(block string) string {
	_, body, _ := strings.Cut(block, "\n")
	line, _, _ := strings.Cut(body, "\n")
	return line
}
