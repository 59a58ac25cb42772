package relocate

import (
	"slices"
	"strings"
)

// Names and labels never change, since other objects and people rely on them. The checks in this
// file report those that a chart built from its namespace.

// checkName reports the string in hand if it is a name, a label or a selector's value with From in it.
func (e *editor) checkName(text string) {
	at, parent := e.above(0), e.above(1)
	switch {
	case text == e.From && (e.holder.id.Kind == "Namespace" || e.embedded > 0 || e.inSelector() && e.holdsName(e.selectedLabel())):
		// Other rules have judged the namespace itself, and a setting in a file.
	case e.inSelector() || isLabels(parent.key) || isLabels(at.key):
		e.checkBuilt("label", text)
	case isNameKey(at.key) && !isNamespaceKey(e.key()):
		e.checkBuilt("name", text)
	}
}

func isNameKey(key string) bool {
	return key == "name" || key == "serviceAccount" || strings.HasSuffix(key, "Name") || strings.HasSuffix(key, "Names")
}

func (e *editor) checkBuilt(what, text string) {
	if e.builtFromNamespace(text) {
		e.warn("the %s %s still contains %s, because %ss are not changed; if it must follow the namespace, or differ between two installations, change the source",
			what, text, e.From, what)
	}
}

// builtFromNamespace tells From as a namespace from From as the product's name, which is in most names.
func (s *inventory) builtFromNamespace(text string) bool {
	count := s.countFrom(text)
	if count == 0 || s.productInNames == 0 {
		return count > 0
	}
	// A chart makes a name unique by adding its namespace to the name that its other objects have.
	stem, added := strings.CutSuffix(text, "-"+s.From)
	return count > s.productInNames || added && s.hasNamespaced(stem) && !s.hasNamespaced(text)
}

func (s *inventory) hasNamespaced(name string) bool {
	return slices.ContainsFunc(s.byName[name], func(m *member) bool { return m.dest != "" })
}

// countFrom returns how often From is a whole part of a name, other than within To.
func (s *inventory) countFrom(name string) int {
	if s.From == "" || !strings.Contains(name, s.From) {
		return 0
	}
	if strings.Contains(s.To, s.From) {
		name = strings.ReplaceAll(name, s.To, "")
	}
	// With every separator doubled, two neighbouring parts do not share one.
	spread := strings.NewReplacer("-", "--", "_", "--", ".", "--", ":", "--", "/", "--").Replace
	return strings.Count("-"+spread(name)+"-", "-"+spread(s.From)+"-")
}
