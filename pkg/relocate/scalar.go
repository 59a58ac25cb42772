package relocate

import (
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
		e.checkLabel(at.key, text)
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

// isOpaque reports whether a field never holds a namespace, however much it looks like one.
func isOpaque(key string) bool {
	switch key {
	case "apiVersion", "apiGroup", "apiGroups", "group", "kind", "resources", "image", "mountPath", "subPath":
		return true
	}
	return false
}
