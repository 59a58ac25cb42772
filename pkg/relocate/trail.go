package relocate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// step is a key of a mapping, or an index of a list when in is nil.
type step struct {
	in    fields
	key   string
	index int
}

// above returns the nth key above the value in hand, from 0, with the mapping that has it.
func (e *editor) above(n int) step {
	for _, s := range slices.Backward(e.trail) {
		if s.in == nil {
			continue
		}
		if n--; n < 0 {
			return s
		}
	}
	return step{}
}

// list returns the list that holds the value in hand, if one does, and the value's index.
func (e *editor) list() ([]any, int) {
	if n := len(e.trail); n >= 2 && e.trail[n-1].in == nil && e.trail[n-2].in != nil {
		return listAt(e.trail[n-2].in, e.trail[n-2].key), e.trail[n-1].index
	}
	return nil, 0
}

func (e *editor) under(key string) bool {
	return slices.ContainsFunc(e.trail, func(s step) bool { return s.key == key })
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

// path spells the trail as a warning gives it.
func (e *editor) path() string {
	var path strings.Builder
	for _, s := range e.trail {
		switch {
		case s.in == nil:
			path.WriteString("[" + strconv.Itoa(s.index) + "]")
		case plainKey.MatchString(s.key):
			path.WriteString("." + s.key)
		default:
			path.WriteString("[" + strconv.Quote(s.key) + "]")
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}
