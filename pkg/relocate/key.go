package relocate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var word = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z0-9]+`)

// words splits a key in any of the usual styles into lower-case words.
func words(key string) []string {
	found := word.FindAllString(key, -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

func oneOf(list string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(strings.Fields(list), "|") + `)$`)
}

var (
	namespaceWord = oneOf(`[a-z0-9]*namespaces? ns`)
	// Before "namespace", these mean a prefix of metrics, or a namespace of another system.
	otherSystemWord = oneOf(`metrics? statsd cloudwatch containerd xml`)
	// After "namespace", these mean something about a namespace rather than its name.
	otherValueWord = oneOf(`prefix(es)? suffix(es)? labels? annotations? selectors? key file path`)
)

// isNamespaceKey reports whether a key, flag or variable takes the names of namespaces.
func isNamespaceKey(key string) bool {
	if key == "-n" || key == nameLabel {
		return true
	}
	_, after := splitKey(key)
	return hasWord(key, namespaceWord) && !otherSystemWord.MatchString(qualifier(key)) && !slices.ContainsFunc(after, otherValueWord.MatchString)
}

// splitKey returns the words of a key before and after the one that says "namespace".
func splitKey(key string) (before, after []string) {
	parts := words(key)
	i := slices.IndexFunc(parts, namespaceWord.MatchString)
	if i < 0 {
		return nil, nil
	}
	return parts[:i], parts[i+1:]
}

// qualifier returns the word before "namespace", which says whose it is.
func qualifier(key string) string {
	if before, _ := splitKey(key); len(before) > 0 {
		return before[len(before)-1]
	}
	return ""
}

func hasWord(key string, among *regexp.Regexp) bool {
	return slices.ContainsFunc(words(key), among.MatchString)
}

// key returns the word that says what the string in hand is: the name of an environment variable,
// the flag before an argument, or else the field's own key.
func (e *editor) key() string {
	at := e.above(0)
	list, index := e.list()
	switch at.key {
	case "value", "values", "regex", "replacement":
		if labels := listAt(at.in, "sourceLabels"); at.key == "regex" {
			return onlyText(append(slices.Clip(labels), listAt(at.in, "source_labels")...))
		}
		return cmp.Or(textAt(at.in, "name"), textAt(at.in, "key"), textAt(at.in, "targetLabel"), textAt(at.in, "target_label"), e.above(1).key)
	case "name", "names", "matchNames", "include", "exclude":
		if parent := e.above(1).key; isNamespaceKey(parent) || parent == "namespaceSelector" {
			return at.key + " namespaces"
		}
	case "namespace":
		if parent := e.above(1).key; otherSystemWord.MatchString(parent) {
			return parent + " namespace"
		}
	case "resourceNames":
		if slices.Contains(listAt(at.in, "resources"), any("namespaces")) {
			return "namespaces"
		}
	case "args", "command", "extraArgs":
		if index > 0 {
			if flag, _ := list[index-1].(string); !strings.ContainsAny(flag, "= ") {
				return flag
			}
		}
	}
	return at.key
}

func onlyText(list []any) string {
	if len(list) != 1 {
		return ""
	}
	text, _ := list[0].(string)
	return text
}
