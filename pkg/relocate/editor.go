package relocate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// editor rewrites one object in place.
type editor struct {
	*inventory
	holder *member
	// trail leads from the object to the value in hand.
	trail []step
	// embedded counts the documents within strings that the trail passes through.
	embedded int
	// relocated is true once the object, or a reference in it, has left From.
	relocated bool
	warnings  []Warning
}

func (e *editor) object(obj *unstructured.Unstructured) {
	// The object's own namespace is no reference, so the walk must not meet it.
	unstructured.RemoveNestedField(obj.Object, "metadata", "namespace")
	e.mapping(searchable(obj))
	if e.holder.dest != "" {
		if obj.Object["metadata"] == nil {
			obj.Object["metadata"] = fields{}
		}
		obj.SetNamespace(e.holder.dest)
		if !e.holder.pinned {
			e.record(e.holder.id.Namespace, e.holder.dest)
		}
	}
	if e.holder.doubt != "" {
		e.warnAt("metadata.namespace", e.holder.doubt)
	}
	switch id := e.holder.id; {
	case id.Group == "" && id.Kind == "Namespace" && id.Name == e.From && e.From != "":
		e.renameNamespace(obj)
	case id.Kind == "RoleBinding":
		e.qualifySubjects(obj)
	default:
		e.checkNeeds()
	}
}

// record notes that one namespace was replaced by another.
func (e *editor) record(was, now string) {
	e.relocated = e.relocated || e.From != "" && was == e.From && now != was
}

func (e *editor) renameNamespace(obj *unstructured.Unstructured) {
	if slices.ContainsFunc(e.byName[e.To], func(m *member) bool { return m.id.GroupKind() == e.holder.id.GroupKind() }) {
		e.warnAt("metadata.name", fmt.Sprintf("not renamed, because the set also has the Namespace %s; remove the one that is not needed", e.To))
		return
	}
	obj.SetName(e.To)
	e.record(e.From, e.To)
	if labels := mappingAt(obj.Object, "metadata", "labels"); labels[nameLabel] == e.From {
		labels[nameLabel] = e.To
	}
}

// qualifySubjects names the namespace of a subject that relied on being beside its RoleBinding.
func (e *editor) qualifySubjects(binding *unstructured.Unstructured) {
	for subject := range itemsAt[fields](binding.Object, "subjects") {
		if subject["kind"] != "ServiceAccount" || textAt(subject, "namespace") != "" {
			continue
		}
		was := e.holder.id.Namespace
		switch account := e.find("ServiceAccount", was, textAt(subject, "name")); {
		case account != nil && account.dest != e.holder.dest:
			subject["namespace"] = account.dest
		case account == nil && !e.home(was) && was != e.holder.dest:
			subject["namespace"] = was
		}
	}
}

func (e *editor) mapping(in fields) {
	// Rules read a value's siblings, so a change must wait or the result would depend on map order.
	var changed map[string]string
	for key, value := range in {
		e.trail = append(e.trail, step{in: in, key: key})
		e.checkKey(key)
		if text, ok := e.value(value); ok {
			if changed == nil {
				changed = map[string]string{}
			}
			changed[key] = text
		}
		e.trail = e.trail[:len(e.trail)-1]
	}
	for key, text := range changed {
		in[key] = text
	}
}

// value edits a mapping or a list in place, and returns the replacement of a string.
func (e *editor) value(value any) (replacement string, changed bool) {
	switch value := value.(type) {
	case fields:
		e.mapping(value)
	case []any:
		// Backwards, because of two equal entries the chart's own usually comes last.
		for i, item := range slices.Backward(value) {
			e.trail = append(e.trail, step{index: i})
			if text, ok := e.value(item); ok {
				value[i] = text
			}
			e.trail = e.trail[:len(e.trail)-1]
		}
	case string:
		before := len(e.warnings)
		if replacement = e.scalar(value); len(e.warnings) == before && replacement == value && e.mentioned(value) {
			e.checkName(value)
		}
		e.record(value, replacement)
		return replacement, replacement != value
	}
	return "", false
}

func (e *editor) warn(format string, args ...any) {
	e.warnAt(e.path(), fmt.Sprintf(format, args...))
}

func (e *editor) warnAt(path, message string) {
	e.warnings = append(e.warnings, Warning{Path: path, Message: message})
}
