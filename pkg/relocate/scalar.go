package relocate

import (
	"cmp"
	"slices"
	"strings"
)

// nameLabel is the label in which Kubernetes repeats a Namespace's name.
const nameLabel = "kubernetes.io/metadata.name"

// scalar returns what the string in hand becomes.
func (e *editor) scalar(text string) string {
	at, parent := e.above(0), e.above(1)
	switch {
	case e.holder.id.Kind == "Secret" && len(e.trail) == 2 && parent.key == "data":
		return e.secretData(text)
	case at.key == "namespace" && parent.key == "service" && !slices.Contains(e.vacated, text):
		e.checkStrayService(text, textAt(at.in, "name"))
		return text
	case !e.mentioned(text):
		return text
	case e.inSelector():
		return e.selectorValue(text)
	case isLabels(parent.key):
		e.checkPodLabel(text)
		return text
	case isOpaque(at.key):
		return text
	case slices.Contains(e.vacated, text):
		if namespace, ok := e.reference(text); ok {
			return namespace
		}
	}
	return e.content(text)
}

// content returns what a string becomes that may hold a whole file.
func (e *editor) content(text string) string {
	if edited, ok := e.document(text); ok {
		return edited
	}
	return e.text(text)
}

func (e *editor) mentioned(text string) bool {
	return slices.ContainsFunc(e.vacated, func(namespace string) bool { return strings.Contains(text, namespace) })
}

func isLabels(key string) bool {
	return key == "labels" || key == "selector" || key == "nodeSelector" || strings.HasSuffix(key, "Labels")
}

// checkPodLabel reports a label from which an agent may read its namespace. Labels never change,
// since selectors outside the set may rely on them.
func (e *editor) checkPodLabel(text string) {
	if key := e.above(0).key; text == e.From && e.above(3).key == "template" && isNamespaceKey(key) {
		e.warn("still names %s, because labels are not changed; if the agent reads its namespace here, change the source", text)
	}
}

// isOpaque reports whether a field never holds a namespace, however much it looks like one.
func isOpaque(key string) bool {
	switch key {
	case "apiVersion", "apiGroup", "apiGroups", "group", "kind", "resources", "image", "mountPath", "subPath":
		return true
	}
	return false
}

// reference judges a namespace that stands beside a name, as in a subject or a webhook's service.
func (e *editor) reference(namespace string) (dest string, ok bool) {
	at, parent := e.above(0), e.above(1)
	if list, _ := e.list(); list != nil || parent.key == "metadata" {
		return "", false
	}
	prefix, isNamespace := strings.CutSuffix(at.key, "Namespace")
	var name, kind string
	switch {
	case at.key == "namespace":
		name, kind = textAt(at.in, "name"), cmp.Or(textAt(at.in, "kind"), kindOfKey(parent.key))
	case isNamespace:
		name, kind = cmp.Or(textAt(at.in, prefix+"Name"), textAt(at.in, prefix)), kindOfKey(prefix)
	}
	target := e.find(kind, namespace, name)
	switch {
	case name == "" || name == "*":
		return "", false
	case target == nil && (kind == "" || isNamespace):
		// The name may as well be that of a lock which the agent has yet to create.
		return "", false
	default:
		return e.follow(target, kind, namespace, name), true
	}
}

// kindOfKey returns the kind that a key such as secretRef refers to, if it says.
func kindOfKey(key string) string {
	key = strings.TrimSuffix(strings.Join(words(key), ""), "ref")
	for _, kind := range []string{"ServiceAccount", "Service", "Secret", "ConfigMap"} {
		if strings.HasSuffix(key, strings.ToLower(kind)) {
			return kind
		}
	}
	return ""
}

// follow returns the namespace for a reference to target, which is nil when it is not the set's.
func (e *editor) follow(target *member, kind, namespace, name string) string {
	switch {
	case target != nil && (namespace == e.From || target.pinned):
		return target.dest
	case target == nil && namespace == e.From && !isClusterService(namespace, name):
		e.warn("still names %s, because the set has no %s %s; if that moves too, add it to the set or change the source",
			namespace, cmp.Or(kind, "object"), name)
	}
	return namespace
}

func isClusterService(namespace, name string) bool {
	return namespace == "default" && name == "kubernetes" || namespace == "kube-system" && name == "kube-dns"
}

// checkStrayService reports a reference that is stale from some namespace other than From.
func (e *editor) checkStrayService(namespace, name string) {
	if own := e.find("Service", e.To, name); own != nil && namespace != "" && namespace != own.dest && e.find("Service", namespace, name) == nil {
		e.warn("names %s, but the set's Service %s is in %s; if it means that Service, say that the source was written for %s",
			namespace, name, own.dest, namespace)
	}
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
