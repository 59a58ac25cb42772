package cli

import (
	"strings"
	"unicode/utf8"
)

// table aligns rows. Its columns only ever widen, so that rows printed later line up.
type table struct {
	screen *screen
	widths []int
}

func (t *table) fit(row []span) {
	for i, cell := range row {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		t.widths[i] = max(t.widths[i], cell.width())
	}
}

func (s span) width() int {
	return utf8.RuneCountInString(printable(s.text))
}

func (t *table) print(rows [][]span) {
	for _, row := range rows {
		t.fit(row)
	}
	for _, row := range rows {
		var spans []span
		for i, cell := range row {
			spans = append(spans, cell, span{text: strings.Repeat(" ", t.widths[i]-cell.width()+2)})
		}
		t.screen.line(spans...)
	}
}

func cells(texts ...string) []span {
	row := make([]span, len(texts))
	for i, text := range texts {
		row[i].text = text
	}
	return row
}
