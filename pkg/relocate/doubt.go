package relocate

import (
	"fmt"
	"slices"
	"strings"
)

// The checks in this file change nothing. They report what the rules leave and may be wrong.

// checkStrayService reports a reference that is stale from some namespace other than From.
func (e *editor) checkStrayService(namespace, name string) {
	if own := e.find("Service", e.To, name); own != nil && namespace != "" && namespace != own.dest && e.find("Service", namespace, name) == nil {
		e.warn("names %s, but the set's Service %s is in %s; if it means that Service, say that the source was written for %s",
			namespace, name, own.dest, namespace)
	}
}

// checkNeeds reports the references that cannot follow a pinned object, having no namespace.
func (e *editor) checkNeeds() {
	if len(e.vacated) == 0 {
		return
	}
	for _, n := range podNeeds(e.holder.source) {
		if m := e.find(n.kind, e.holder.id.Namespace, n.name); m != nil && m.source != nil && m.dest != e.holder.dest {
			e.warnAt("spec", fmt.Sprintf("its Pods need the %s %s, which is in %s; copy that to %s, or pin both", n.kind, n.name, m.dest, e.holder.dest))
		}
	}
}

// checkLabel reports a label that is said to hold a namespace. Labels never change, since
// selectors outside the set may rely on them.
func (e *editor) checkLabel(label, text string) {
	if text == e.From && isNamespaceKey(label) && e.holder.id.Kind != "Namespace" {
		e.warn("still names %s, because labels are not changed; if the addon looks for its namespace here, change the source", text)
	}
}

// checkSelector reports a selector that matches From by a label other than a namespace's name.
func (e *editor) checkSelector(label string) {
	if label != "" && e.selectsOutsideLabel(label) {
		e.warn("still selects namespaces labelled %s=%s; if it means the addon's own, give %s that label or change the source", label, e.From, e.To)
		return
	}
	e.checkLabel(label, e.From)
}

// checkKey reports a key that names From. Keys never change, since one might overwrite another.
func (e *editor) checkKey(key string) {
	if e.From == "" || !strings.Contains(key, e.From) {
		return
	}
	if key == e.From && isNamespaceKey(e.above(1).key) || strings.Contains(key, "."+e.From+".svc") {
		e.warn("still names %s, because keys are not changed; if it means the addon's own namespace, change the source", e.From)
	} else if isLabels(e.above(1).key) {
		e.checkBuilt("label", key)
	}
}

var (
	proseWord = oneOf(`names? description summary message title help text notes? readme`)
	// settingFields hold what a program is configured with.
	settingFields = []string{"args", "command", "env", "data", "stringData", "parameters"}
	// configuredKinds are those whose names a program is commonly given.
	configuredKinds = []string{"ConfigMap", "Secret", "Service", "ServiceAccount", "Deployment", "DaemonSet", "StatefulSet"}
)

// checkSetting reports a value, or an entry in a list, whose key does not say that it is a namespace.
func (e *editor) checkSetting(m mention, key string) {
	listed := strings.HasSuffix(m.before, ",") || strings.HasPrefix(m.after, ",")
	switch {
	case !e.distinctive && !slices.ContainsFunc(settingFields, e.under):
	case !e.distinctive && strings.Contains(m.before, "{") && strings.HasSuffix(m.before, `="`):
		// A query's matcher names its label, and a dashboard has hundreds for the product's name.
	case e.above(0).key == "name" || hasWord(key, proseWord):
	case e.above(0).key == "command" && m.before == "" && m.after == "":
		// It is a program, or one of its subcommands.
	case m.namespace == "default":
		// It is too common a word to mean anything.
	case !listed && slices.ContainsFunc(configuredKinds, func(kind string) bool { return e.find(kind, e.From, m.namespace) != nil }):
		// It is as likely the name of that object.
	default:
		e.warnUnexplained()
	}
}

// unexplained leaves a mention within a longer name or path. A product's name is in too many
// of those to report.
func (e *editor) unexplained(m mention) string {
	if e.distinctive && m.namespace == e.From && e.above(0).key != "name" {
		e.warnUnexplained()
	}
	return m.namespace
}

// checkCompound reports a word such as NAMESPACE-NAME.
func (e *editor) checkCompound(word string) {
	switch {
	case e.countFrom(word) == 0 || e.above(0).key == "name":
	case e.distinctive && len(e.byName[word]) == 0:
		e.warnUnexplained()
	case len(e.byName[word]) > 0 || e.productInNames > 0:
		e.checkBuilt("name", word)
	}
}

func (e *editor) warnUnexplained() {
	e.warn("still contains %s, with nothing to show that it is a namespace; if it is, change the source", e.From)
}
