package render

import (
	"regexp"
	"strings"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// UsesSecret reports whether the object names the Secret in a field, a setting or a command, and not only in prose.
func UsesSecret(obj addon.Object, name string) bool {
	if manifest.IDOf(obj.Unstructured).GroupKind() == crdKind {
		return false
	}
	used := false
	eachText("", obj.Object, func(_, text string) {
		used = used || strings.Contains(text, name) && asValue(name).MatchString(text)
	})
	return used
}

// asValue matches a line that has the name, outside a comment, as a value, an entry of a list or an argument.
func asValue(name string) *regexp.Regexp {
	const (
		quotes  = `[\\"']*`
		setting = `([^#\n]*([=:,\[(/>]|:-)|[ \t]*-?)[ \t]*` + quotes
		ends    = quotes + `([ \t\r]*($|[,;#<\]})/])| -)`
		command = `([^#\n]*\s)??(--?\w[\w-]*|(kubectl|oc) [^#\n]*)[ =/]` + quotes
	)
	name = regexp.QuoteMeta(name)
	return regexp.MustCompile(`(?m)^(` + setting + name + ends + `|` + command + name + `($|[^\w-]))`)
}
