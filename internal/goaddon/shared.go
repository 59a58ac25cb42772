package goaddon

import (
	"runtime"
	"sync"
	"weak"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// copies holds a weak pointer to each object that an answer has, by its digest.
var copies sync.Map

// shared returns the one copy of equal objects, so that a thousand clusters do not mean a thousand copies of a CRD.
func shared(obj *unstructured.Unstructured) *unstructured.Unstructured {
	digest, own := digestOf(obj), weak.Make(obj)
	if known, found := copies.Load(digest); found {
		if first := known.(weak.Pointer[unstructured.Unstructured]).Value(); first != nil {
			return first
		}
	}
	copies.Store(digest, own)
	runtime.AddCleanup(obj, func(digest string) { copies.CompareAndDelete(digest, own) }, digest)
	return obj
}
