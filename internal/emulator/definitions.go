package emulator

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/revision"
)

func (s *Store) addDefinition(obj *unstructured.Unstructured) error {
	current, err := revision.Of(obj)
	if err == nil {
		s.Definitions[obj.GetName()], s.definitions[obj.GetName()] = current, obj
	}
	return err
}

func validateDefinition(obj *unstructured.Unstructured) error {
	current, err := revision.Of(obj)
	if err == nil {
		_, err = current.Parse()
	}
	return err
}

// Definition returns the AddonDefinition as it came, or nil.
func (s *Store) Definition(name string) *unstructured.Unstructured {
	return s.definitions[name]
}
