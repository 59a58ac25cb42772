package relocate

import (
	"cmp"
	"slices"
	"strings"
)

// companion returns the object that a neighbouring setting names, as --service-name does beside
// --service-namespace. It is nil unless the set has that object.
func (e *editor) companion(m mention, key string) *member {
	before, after := splitKey(key)
	if len(before) == 0 || len(after) > 0 || strings.HasPrefix(m.after, ",") || strings.HasSuffix(m.before, ",") {
		return nil
	}
	subject := strings.Join(before, "")
	settings := e.neighbours()
	name := cmp.Or(settings[subject+"name"], settings[subject])
	if name == "" {
		return nil
	}
	if kind := kindOfKey(subject); kind != "" {
		return e.find(kind, m.namespace, name)
	}
	// Without a kind, a name that objects in two places share is no evidence.
	target := e.find("", m.namespace, name)
	if target == nil || slices.ContainsFunc(e.byName[name], func(other *member) bool { return other.dest != "" && other.dest != target.dest }) {
		return nil
	}
	return target
}

// neighbours returns the arguments, variables or fields beside the string in hand, by the words
// of their keys run together.
func (e *editor) neighbours() map[string]string {
	settings := map[string]string{}
	add := func(key, value string) {
		// Of two spellings of a key, the same one must win whatever the order of a map.
		key = strings.Join(words(key), "")
		settings[key] = max(settings[key], value)
	}
	at, parent := e.above(0), e.above(1)
	switch list, _ := e.list(); {
	case list != nil:
		args := slices.Collect(itemsAt[string](at.in, at.key))
		for i, arg := range args {
			if flag, value, joined := strings.Cut(arg, "="); joined {
				add(flag, value)
			} else if i+1 < len(args) && strings.HasPrefix(arg, "-") {
				add(arg, args[i+1])
			}
		}
	case at.key == "value":
		for variable := range itemsAt[fields](parent.in, parent.key) {
			add(textAt(variable, "name"), textAt(variable, "value"))
		}
	default:
		for key := range at.in {
			add(key, textAt(at.in, key))
		}
	}
	return settings
}
