package goaddon

import (
	"runtime"
	"sync"
	"weak"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// objects holds a weak pointer to each object that an answer has, by its digest.
var objects sync.Map

// shared returns the one copy of equal objects, so that a thousand clusters do not mean a thousand copies of a CRD.
func shared(obj *unstructured.Unstructured) *unstructured.Unstructured {
	digest, own := digestOf(obj), weak.Make(obj)
	if known, found := objects.Load(digest); found {
		if first := known.(weak.Pointer[unstructured.Unstructured]).Value(); first != nil {
			return first
		}
	}
	objects.Store(digest, own)
	runtime.AddCleanup(obj, func(digest string) { objects.CompareAndDelete(digest, own) }, digest)
	return obj
}
