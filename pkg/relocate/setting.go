package relocate

import (
	"regexp"
	"slices"
	"strings"
)

const (
	quote = `[\\"']*`
	// earlierEntries and laterEntries match the rest of a list such as a,b or ["a", "b"] or (a|b).
	earlierEntries = `[\s\[(^]*` + quote + `((?:[\w*-]+` + quote + `\s*[,|]\s*` + quote + `)*)$`
	laterEntries   = `^((?:` + quote + `\s*[,|]\s*` + quote + `[\w*-]+)*)`
)

var (
	// assignment matches KEY=, KEY: and the comparisons of PromQL and CEL.
	assignment = regexp.MustCompile(`([\w./-]+)` + quote + `\]?\s*(?:[=!]=|[=!]~|=|:|\sin\s)\s*` + quote + earlierEntries)
	// argument matches a flag, or kubectl's resource type, that is followed by a space.
	argument     = regexp.MustCompile(`(?:(?:^|\s)(--?[\w.-]+)|\b(?:kubectl|oc)\s.*\s(ns|namespaces?))\s+` + earlierEntries)
	listStart    = regexp.MustCompile(`^` + earlierEntries)
	listEnd      = regexp.MustCompile(laterEntries)
	listEntry    = regexp.MustCompile(`[\w*-]+`)
	continuation = regexp.MustCompile(`^[.:@][\w*]`)
)

// keyOf returns the key whose value the mention is, and the entries before it if that is a list.
func (e *editor) keyOf(m mention) (key, earlier string) {
	if match := assignment.FindStringSubmatch(m.before); match != nil {
		return match[1], match[2]
	}
	if match := argument.FindStringSubmatch(m.before); match != nil {
		if match[1] == "-n" && !mayTakeNamespace(m.before) {
			return "", ""
		}
		return match[1] + match[2], match[3]
	}
	if match := listStart.FindStringSubmatch(m.before); match != nil {
		return e.key(), match[1]
	}
	return "", ""
}

// mayTakeNamespace tells kubectl's -n from that of the shell's echo and test.
func mayTakeNamespace(before string) bool {
	command := strings.Fields(before[:strings.LastIndex(before, "-n")])
	return len(command) == 0 || !slices.Contains([]string{"echo", "test", "[", "[[", "grep", "sed"}, command[len(command)-1])
}

// setting judges a mention that is a value by itself, or an entry in a list.
func (e *editor) setting(m mention) string {
	if continuation.MatchString(m.after) {
		return e.unexplained(m)
	}
	key, earlier := e.keyOf(m)
	if !isNamespaceKey(key) {
		if m.namespace == e.From {
			e.checkSetting(m, key)
		}
		return m.namespace
	}
	if target := e.companion(m, key); target != nil {
		return e.follow(target, target.id.Kind, m.namespace, target.id.Name)
	}
	peers := e.listPeers()
	if m.before != "" || m.after != "" {
		peers = listEntry.FindAllString(earlier+m.namespace+listEnd.FindString(m.after), -1)
	}
	return e.bare(m.namespace, key, append(peers, e.repeatedFlag(m)...))
}

// repeatedFlag returns the values of the other arguments that give the same flag.
func (e *editor) repeatedFlag(m mention) []string {
	if !strings.HasPrefix(m.before, "-") || !strings.HasSuffix(m.before, "=") {
		return nil
	}
	var values []string
	list, index := e.list()
	for i, item := range list {
		arg, _ := item.(string)
		if value, ok := strings.CutPrefix(arg, m.before); ok && i != index {
			values = append(values, value)
		}
	}
	return values
}
