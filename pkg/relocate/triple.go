package relocate

import (
	"regexp"
	"slices"
)

const (
	tripleKind = `\[([A-Z*]\w*)[\w/?*]*, ?`
	tripleName = `, ?([\w.:?*-]+)\]`
)

var (
	wholeTriple = regexp.MustCompile(tripleKind + `([a-z0-9-]+)` + tripleName)
	tripleStart = regexp.MustCompile(tripleKind + `([\w*-]+, ?)?$`)
	tripleEnd   = regexp.MustCompile(`^` + tripleName)
)

// hasOwnTriple reports whether text names one of the set's objects as [KIND,NAMESPACE,NAME], which
// shows what the middle of its other triples is.
func (e *editor) hasOwnTriple(text string) bool {
	return slices.ContainsFunc(wholeTriple.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return e.find(match[1], match[2], match[3]) != nil
	})
}

// triple judges [KIND,NAMESPACE,NAME], as in a policy engine's filters. Kind and name may be patterns.
func (e *editor) triple(m mention) string {
	start, end := tripleStart.FindStringSubmatch(m.before), tripleEnd.FindStringSubmatch(m.after)
	if start[2] != "" || end == nil {
		// It is the name.
		return m.namespace
	}
	kind, name := start[1], end[1]
	if target := e.find(kind, m.namespace, name); target != nil {
		return e.follow(target, kind, m.namespace, name)
	}
	if m.namespace == e.From && shared(e.From) {
		return e.leaveShared()
	}
	return e.bare(m.namespace, "", nil)
}
