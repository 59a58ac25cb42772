package emulator

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
)

// addSource stores a ConfigMap or a Secret as one that a definition may name.
func (s *Store) addSource(obj metav1.Object) {
	if source := resolve.SourceOf(obj); source != nil {
		s.Sources.Objects[source.SourceID], s.sources[source.SourceID] = source, obj.(runtime.Object)
	}
}

// storedSource returns the ConfigMap or the Secret that a file would change.
func (s *Store) storedSource(file *unstructured.Unstructured) (runtime.Object, bool) {
	obj, found := s.sources[resolve.SourceID{Kind: addon.ValuesKind(file.GetKind()), Namespace: file.GetNamespace(), Name: file.GetName()}]
	return obj, found
}
