package convert

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/berth-addon/berth/pkg/manifest"
)

// action is template code that stands for one YAML value.
type action string

// optionalItem is an item of a list, in YAML's flow style, that is there only when the condition holds.
type optionalItem struct{ condition, item string }

// variable matches what a config can set. OCM also erases all other text in double braces, and Berth keeps that.
var variable = regexp.MustCompile(`\{\{([a-zA-Z_][_a-zA-Z0-9]*)\}\}`)

// writer makes one object's template. Whatever is code, or could be taken for it, goes through the YAML encoder as a token.
type writer struct {
	*chart
	id manifest.ID
	// mark starts each token. It is a hash of the object, which therefore cannot contain it.
	mark string
	// replacements holds each token, and then its code.
	replacements []string
}

func (c *chart) write(id manifest.ID, fields map[string]any) []byte {
	w := &writer{chart: c, id: id, mark: fmt.Sprintf("t%.8x", sha256.Sum256(fmt.Append(nil, fields)))}
	text := c.encode(w.value(fields))
	return []byte(strings.NewReplacer(w.replacements...).Replace(string(text)))
}

func (w *writer) token(before, code string) string {
	token := fmt.Sprintf("%sx%dx", w.mark, len(w.replacements))
	w.replacements = append(w.replacements, before+token, code)
	return token
}

func (w *writer) value(value any) any {
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields[w.text(key)] = w.value(value[key])
		}
		return fields
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = w.value(item)
		}
		return items
	case string:
		return w.text(value)
	case action:
		return w.token("", string(value))
	case optionalItem:
		return w.token("- ", fmt.Sprintf("{{ if %s }}- %s{{ end }}", value.condition, value.item))
	}
	return value
}

// text returns plain text as it is, and a token for any other.
func (w *writer) text(text string) string {
	if strings.Contains(text, w.home+".svc") || text == w.home && text != w.name || strings.HasSuffix(text, "="+w.home) {
		w.warn("%s mentions namespace %s where OCM does not replace it, and Berth does not either. To have it follow a move, write {{ .Release.Namespace }} there in the chart.", w.id, w.home)
	}
	if isPlain(text) {
		return text
	}
	var parts []string
	literal := func(part string) {
		if strings.Contains(part, "{{") {
			w.warn("%s has double braces around something that is no variable's name. Berth keeps that text, which OCM erases.", w.id)
		}
		if part != "" {
			parts = append(parts, strconv.Quote(part))
		}
	}
	end := 0
	for _, match := range variable.FindAllStringSubmatchIndex(text, -1) {
		literal(text[end:match[0]])
		parts, end = append(parts, w.expression(text[match[2]:match[3]])), match[1]
	}
	literal(text[end:])
	return w.token("", fmt.Sprintf(`{{ include "text" (list %s) }}`, strings.Join(parts, " ")))
}

// isPlain reports whether Helm and YAML leave the text alone. Helm trims the end of each document, and the encoder leaves << a merge key.
func isPlain(text string) bool {
	return !strings.Contains(text, "{{") && !strings.Contains(text, "<no") && text != "<<" &&
		strings.TrimSuffix(text, "\n") == strings.TrimRightFunc(text, unicode.IsSpace) && strings.TrimLeftFunc(text, unicode.IsSpace) == text &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
}

func (c *chart) expression(name string) string {
	switch _, known := c.variables[name]; {
	case name == clusterName:
		return ".Values.clusterName"
	case name == installNamespace:
		return `(ternary .Release.Namespace "" ` + namespaceNamed + ")"
	case !known:
		c.variables[name] = ""
	}
	return ".Values.variables." + name
}
