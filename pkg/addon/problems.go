package addon

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-addon/berth/pkg/manifest"
)

// location is a path of keys and list indexes.
type location []any

func at(steps ...any) location { return steps }

func (l location) and(steps ...any) location { return slices.Concat(l, steps) }

func (l location) String() string {
	var text strings.Builder
	for _, step := range l {
		if index, ok := step.(int); ok {
			text.WriteString("[" + strconv.Itoa(index) + "]")
		} else {
			text.WriteString("." + fmt.Sprint(step))
		}
	}
	return cmp.Or(strings.TrimPrefix(text.String(), "."), "the definition")
}

type problem struct {
	where   location
	message string
	line    int
}

type problems []problem

// add records a problem. Its message continues a sentence that starts with the field.
func (p *problems) add(where location, format string, args ...any) {
	if len(*p) < maxProblems {
		*p = append(*p, problem{where: where, message: fmt.Sprintf(format, args...)})
	}
}

func (p problems) errorIn(doc manifest.Document) error {
	for i, found := range p {
		path := make([]string, len(found.where))
		for j, step := range found.where {
			path[j] = fmt.Sprint(step)
		}
		p[i].line = doc.Line(path...)
	}
	slices.SortStableFunc(p, func(a, b problem) int { return a.line - b.line })
	errs := make([]error, len(p))
	for i, found := range p {
		errs[i] = fmt.Errorf("line %d: %s %s", found.line, found.where, found.message)
	}
	return InvalidError{errors.Join(errs...)}
}
