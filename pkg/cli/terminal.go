package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// colour is the parameter of an ANSI graphics sequence.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// screen writes lines of text. All that it is given may have come from a cluster or a file, so it
// escapes whatever a terminal would act on.
type screen struct {
	out               io.Writer
	terminal, colours bool
	// err is the first error of a write.
	err error
}

func newScreen(out io.Writer) *screen {
	file, isFile := out.(*os.File)
	terminal := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &screen{out: out, terminal: terminal, colours: terminal && os.Getenv("NO_COLOR") == ""}
}

// span is text in one colour.
type span struct {
	colour colour
	text   string
}

func (s *screen) linef(format string, args ...any) {
	s.line(span{text: fmt.Sprintf(format, args...)})
}

func (s *screen) line(spans ...span) {
	var line strings.Builder
	for _, part := range spans {
		if text := printable(part.text); s.colours && part.colour != plain {
			fmt.Fprintf(&line, "\x1b[%sm%s\x1b[0m", part.colour, text)
		} else {
			line.WriteString(text)
		}
	}
	s.write(strings.TrimRight(line.String(), " ") + "\n")
}

func (s *screen) write(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.out, text)
	}
}

func warn(cmd *cobra.Command, warnings ...string) {
	s := newScreen(cmd.ErrOrStderr())
	for _, warning := range warnings {
		s.line(span{yellow, "Warning: "}, span{text: warning})
	}
}

// printable returns the text as one line, with each character that a terminal acts on spelt out.
func printable(text string) string {
	if strings.Contains(text, "\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	var out strings.Builder
	for _, r := range text {
		if actsOnTerminal(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// actsOnTerminal includes the marks that reorder or break a line.
func actsOnTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
