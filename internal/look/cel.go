package look

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"
)

// The work agent evaluates CEL on the cluster, so an object can be compared there without its values coming to the hub.

// telling returns a detail whose answer is the text of the expression.
func telling(condition, expression string) Detail {
	return Detail{Conditions: []workv1.ConditionRule{{
		Condition: condition, Type: workv1.CelConditionExpressionsType, CelExpressions: []string{"true"}, MessageExpression: expression,
	}}}
}

// literal relies on JSON being CEL, as far as a manifest goes.
func literal(value any) string {
	text, _ := json.Marshal(value) // It was decoded from JSON.
	return string(text)
}

// field is an expression for a part of the object that may be absent.
type field string

func fieldAt(path ...string) field {
	f := field("object")
	for _, key := range path {
		f = f.at(key)
	}
	return f
}

func (f field) at(key any) field {
	return field(fmt.Sprintf("%s[?%s]", f, literal(key)))
}

func (f field) or(absent any) string {
	return fmt.Sprintf("%s.orValue(dyn(%s))", f, literal(absent))
}

// is holds when the field has just this value.
func (f field) is(value any) string {
	return f.or(nil) + " == " + literal(value)
}

// A text that is longer than longestValue would crowd an expression, so only its length and both its ends are compared.
const (
	longestValue = 10_000
	comparedEnd  = 1000
)

// absentOr holds when the field is absent or has this value.
func (f field) absentOr(value any) string {
	text, _ := value.(string)
	runes := []rune(text)
	if len(literal(text)) <= longestValue {
		return f.or(value) + " == " + literal(value)
	}
	return fmt.Sprintf(`[%s].all(text, text == "" || size(text) == %d && text.startsWith(%s) && text.endsWith(%s))`,
		f.or(""), len(runes), literal(string(runes[:comparedEnd])), literal(string(runes[len(runes)-comparedEnd:])))
}

// has holds when the field has all that the value says. The cluster adds defaults, drops what is empty, and rewrites quantities.
func (f field) has(value any) string {
	var terms []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range sortedKeys(value) {
			if key != "resources" || !isMap(value[key]) {
				terms = append(terms, f.at(key).has(value[key]))
			}
		}
	case []any:
		terms = []string{fmt.Sprintf("size(%s) == %d", f.or([]any{}), len(value))}
		for i, item := range value {
			terms = append(terms, f.at(i).has(item))
		}
	case nil:
	case string, bool, int64:
		if value == "" || value == false || value == int64(0) {
			return f.or(value) + " == " + literal(value)
		}
		return f.is(value)
	default:
		return f.is(value)
	}
	return allOf(terms...)
}

func sortedKeys(fields map[string]any) []string {
	return slices.Sorted(maps.Keys(fields))
}

func isMap(value any) bool {
	_, is := value.(map[string]any)
	return is
}

func allOf(terms ...string) string {
	terms = slices.DeleteFunc(terms, func(term string) bool { return term == "true" })
	if len(terms) == 0 {
		return "true"
	}
	return strings.Join(terms, " && ")
}
