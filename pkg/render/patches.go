package render

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/patch"
)

// patch follows relocation, so that a patch has the last word on a namespace. It precedes the
// workloads' settings, or a container that it adds would miss the mirrors and the proxy.
func (r *run) patch(objs []*unstructured.Unstructured) (patched []*unstructured.Unstructured, err error) {
	options := patch.Options{Namespace: r.in.Namespace, WrittenFor: r.report.WrittenFor, Validate: validateObject}
	patched, r.report.UnusedPatches, err = patch.Apply(r.in.Definition.Patches, objs, options)
	for _, unused := range r.report.UnusedPatches {
		r.out.Notices = append(r.out.Notices, unused.Notice())
	}
	return patched, err
}
