package addon

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// checkShape compares a parsed document with the type that it is to fill. encoding/json would
// stop at the first fault, without its line, and would accept keys in any letter case.
func (p *problems) checkShape(value any, want reflect.Type, where location) {
	if value == nil || want.Kind() == reflect.Interface {
		return
	}
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	switch value := value.(type) {
	case map[string]any:
		if want.Kind() == reflect.Struct || want.Kind() == reflect.Map {
			p.checkKeys(value, want, where)
			return
		}
	case []any:
		if want.Kind() == reflect.Slice {
			for i, item := range value {
				p.checkShape(item, want.Elem(), where.and(i))
			}
			return
		}
	default:
		if want.Kind() == reflect.TypeOf(value).Kind() {
			return
		}
		if want.Kind() == reflect.String {
			p.add(where, "reads as %v, which is not text; quote it", value)
			return
		}
	}
	p.add(where, "must be %s", shapeNames[want.Kind()])
}

var shapeNames = map[reflect.Kind]string{
	reflect.Struct: "a mapping",
	reflect.Map:    "a mapping",
	reflect.Slice:  "a list",
	reflect.String: "text",
	reflect.Bool:   "true or false, without quotes",
}

func (p *problems) checkKeys(value map[string]any, want reflect.Type, where location) {
	valid := keysOf(want)
	for _, key := range slices.Sorted(maps.Keys(value)) {
		if want.Kind() == reflect.Map {
			p.checkShape(value[key], want.Elem(), where.and(key))
		} else if field, ok := valid[key]; ok {
			p.checkShape(value[key], field, where.and(key))
		} else if len(*p) < maxProblems {
			p.add(where.and(key), "is an unknown key; the nearest valid one is %s", nearest(key, want))
		}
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
