package addon

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/berth-addon/berth/internal/textrule"
)

// checkShape compares a parsed document with the field that it is to fill. encoding/json would
// stop at the first fault, without its line, and would accept keys in any letter case.
func (p *problems) checkShape(value any, want reflect.Type, tag reflect.StructTag, where location) {
	fields, isMapping := value.(map[string]any)
	items, isList := value.([]any)
	text, isText := value.(string)
	switch kind := want.Kind(); {
	case kind == reflect.Pointer && value != nil:
		p.checkShape(value, want.Elem(), tag, where)
	case kind == reflect.Struct && (isMapping || value == nil):
		p.checkFields(fields, want, where)
	case kind == reflect.Map && isMapping:
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			p.checkText(key, textrule.ForKeys(tag), where.and(key))
			p.checkShape(fields[key], want.Elem(), tag, where.and(key))
		}
	case kind == reflect.Slice && isList:
		for i, item := range items {
			p.checkShape(item, want.Elem(), tag, where.and(i))
		}
	case kind == reflect.String && (isText || value == nil):
		p.checkText(text, textrule.ForValues(tag), where)
	case kind == reflect.String && !isMapping && !isList:
		p.add(where, "reads as %v, which is not text; quote it", value)
	case value != nil && kind != reflect.Interface && kind != reflect.TypeOf(value).Kind():
		p.add(where, "must be %s", shapeNames[kind])
	}
}

var shapeNames = map[reflect.Kind]string{
	reflect.Struct: "a mapping",
	reflect.Map:    "a mapping",
	reflect.Slice:  "a list",
	reflect.String: "text",
	reflect.Bool:   "true or false, without quotes",
}

func (p *problems) checkFields(fields map[string]any, want reflect.Type, where location) {
	valid, before := keysOf(want), len(*p)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if _, ok := valid[key]; !ok && len(*p) < maxProblems {
			p.add(where.and(key), "is an unknown key; the nearest valid one is %s", nearest(key, want))
		}
	}
	// An unknown key is most often the missing one, misspelt.
	mistyped := len(*p) > before
	for field := range want.Fields() {
		key, _, optional := strings.Cut(field.Tag.Get("json"), ",")
		absent := fields[key] == nil || fields[key] == "" && field.Type.Kind() == reflect.String
		switch {
		case absent && (optional || mistyped):
		case absent && field.Type.Kind() != reflect.Struct && (field.Type.Kind() != reflect.String || textrule.ForValues(field.Tag) == nil):
			p.add(where.and(key), "is missing")
		default:
			p.checkShape(fields[key], field.Type, field.Tag, where.and(key))
		}
	}
}

func (p *problems) checkText(text string, rules []textrule.Rule, where location) {
	broken := slices.IndexFunc(rules, func(rule textrule.Rule) bool { return !rule.Allows(text) })
	switch {
	case broken < 0:
	case where[len(where)-1] == text:
		p.add(where, "%s; %s", rules[broken].Fault, rules[broken].Fix)
	case text == "":
		p.add(where, "is missing; %s", rules[broken].Fix)
	default:
		p.add(where, "%q %s; %s", text, rules[broken].Fault, rules[broken].Fix)
	}
}

// keysOf returns the keys of a struct, with their types.
func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			keys[key] = field.Type
		}
	}
	return keys
}

// nearest also looks one level down, for a key that has lost its indentation.
func nearest(key string, in reflect.Type) string {
	valid := keysOf(in)
	candidates := slices.Sorted(maps.Keys(valid))
	key = key[:min(len(key), 64)]
	// In per cent of the longer word, or every short key would be near every other.
	distance := func(candidate string) int {
		return 100 * levenshtein.ComputeDistance(strings.ToLower(key), strings.ToLower(candidate)) / max(len(key), len(candidate))
	}
	best := slices.MinFunc(candidates, func(a, b string) int { return distance(a) - distance(b) })
	for _, parent := range candidates {
		if _, ok := keysOf(valid[parent])[key]; ok && distance(best) > 10 {
			return parent + "." + key
		}
	}
	return best
}
