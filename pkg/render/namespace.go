package render

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/relocate"
)

// relocate puts the objects into the install namespace, with the references that name another.
func (r *run) relocate(objs []*unstructured.Unstructured) []*unstructured.Unstructured {
	r.report.WrittenFor = writtenFor(r.in, objs)
	options := relocate.Options{From: r.report.WrittenFor, To: r.in.Namespace, Pinned: pinnedBy(r.in.Definition.Objects)}
	result := relocate.Relocate(objs, options)
	r.report.Relocated, r.report.Doubts = result.Relocated, result.Warnings
	return result.Objects
}

func writtenFor(in Input, objs []*unstructured.Unstructured) string {
	if declared := in.Definition.Namespace.WrittenFor; declared != "" || asTemplate(in) {
		return declared
	}
	if in.Content.Chart != nil {
		stale, _ := relocate.InferStale(objs, in.Namespace)
		return stale
	}
	inferred, _ := relocate.Infer(objs)
	return inferred
}
