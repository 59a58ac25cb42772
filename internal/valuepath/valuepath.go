// Package valuepath names a place in a chart's values or in an object, as helm's --set does: a.b, a[0].b, or a.example\.com/b.
package valuepath

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Path leads from the top of a document to one value.
type Path []Step

// Step is a key of a map, or with Item an index of a list.
type Step struct {
	Key   string
	Index int
	Item  bool
}

const key = `(\\.|[^.\[\\])+`

var (
	// Syntax matches a whole path.
	Syntax = regexp.MustCompile(`^` + key + `(\.` + key + `|\[[0-9]{1,4}\])*$`)

	steps   = regexp.MustCompile(`\[[0-9]+\]|` + key)
	escape  = regexp.MustCompile(`\\(.)`)
	escaper = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `[`, `\[`)
)

// Parse reads a path.
func Parse(text string) (Path, error) {
	if !Syntax.MatchString(text) {
		return nil, fmt.Errorf("%q is not a path: write it as image.tag, args[0] or podLabels.example\\.com/team", text)
	}
	var path Path
	for _, step := range steps.FindAllString(text, -1) {
		if step[0] == '[' {
			index, _ := strconv.Atoi(strings.Trim(step, "[]")) // Syntax allows four digits.
			path = append(path, Step{Index: index, Item: true})
		} else {
			path = append(path, Step{Key: escape.ReplaceAllString(step, "$1")})
		}
	}
	return path, nil
}

func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.Item:
			fmt.Fprintf(&text, "[%d]", step.Index)
		case i > 0:
			text.WriteString("." + escaper.Replace(step.Key))
		default:
			text.WriteString(escaper.Replace(step.Key))
		}
	}
	return text.String()
}

// ErrShape is a path that takes a key of what is no map, or an item of what is no list.
var ErrShape = errors.New("it does not lead through maps and lists")

// Get returns the value at the path, and whether the document has one there, even a null one.
func (p Path) Get(document any) (value any, found bool, err error) {
	value, found = document, true
	for _, step := range p {
		if value, found, err = step.in(value); err != nil {
			return nil, false, err
		}
	}
	return value, found, nil
}

func (s Step) in(parent any) (value any, found bool, _ error) {
	fields, isMap := parent.(map[string]any)
	items, isList := parent.([]any)
	switch {
	case parent == nil:
	case isMap && !s.Item:
		value, found = fields[s.Key]
	case !isList || !s.Item:
		return nil, false, ErrShape
	case s.Index < len(items):
		value, found = items[s.Index], true
	}
	return value, found, nil
}

// With returns the document with the value at the path, and modifies neither. An index may be one past the end of its list.
//
// Helm replaces a list whole. So one that the document lacks is first taken from defaults, and keeps its other items.
func (p Path) With(document, defaults, value any) (any, error) {
	if len(p) == 0 {
		return value, nil
	}
	step := p[0]
	child, found, _ := step.in(document) // What has another shape is replaced.
	inherited, _, _ := step.in(defaults)
	if !found && len(p) > 1 && p[1].Item {
		child = inherited
	}
	child, err := p[1:].With(child, inherited, value)
	if err != nil {
		return nil, err
	}
	if !step.Item {
		fields, _ := document.(map[string]any)
		changed := make(map[string]any, len(fields)+1)
		maps.Copy(changed, fields)
		changed[step.Key] = child
		return changed, nil
	}
	items, _ := document.([]any)
	if step.Index > len(items) {
		return nil, fmt.Errorf("item [%d] would leave a gap in a list of %d", step.Index, len(items))
	}
	return slices.Concat(items[:step.Index], []any{child}, items[min(step.Index+1, len(items)):]), nil
}

// Leaves visits each single value, empty map and empty list of a document, in the order of their keys.
func Leaves(document map[string]any, visit func(Path, any)) {
	if len(document) > 0 {
		Path(nil).walk(document, visit)
	}
}

func (p Path) walk(value any, visit func(Path, any)) {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		append(slices.Clip(p), Step{Key: key}).walk(fields[key], visit)
	}
	for i, item := range items {
		append(slices.Clip(p), Step{Index: i, Item: true}).walk(item, visit)
	}
	if len(fields)+len(items) == 0 {
		visit(p, value)
	}
}
