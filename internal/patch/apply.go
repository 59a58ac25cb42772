package patch

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Options describe the render that is patched.
type Options struct {
	// Namespace is the install namespace.
	Namespace string
	// WrittenFor is the namespace that the source hard-codes. It may be empty.
	WrittenFor string
	// Validate judges each patched object, so that a fault is laid to the patch that made it.
	Validate func(*unstructured.Unstructured) error
}

// Unused is a patch, or one of its documents, that matches no object.
type Unused struct {
	// Name reads "patches[2]".
	Name string
	// Target reads "kind Deployment, name web".
	Target string
}

// Notice tells the fleet's owner.
func (u Unused) Notice() string {
	return fmt.Sprintf("The definition's %s is not applied: no object has %s.", u.Name, u.Target)
}

// Apply applies the patches in order. It modifies no object, and returns those that no patch matches as they are.
func Apply(patches []Patch, objs []*unstructured.Unstructured, opts Options) ([]*unstructured.Unstructured, []Unused, error) {
	var unused []Unused
	for i, p := range patches {
		name := fmt.Sprintf("patches[%d]", i)
		steps, err := p.steps(opts.Namespace)
		if err != nil {
			return nil, nil, fmt.Errorf("the definition's %s %w", name, err)
		}
		for _, s := range steps {
			var matched bool
			if objs, matched, err = s.applyToAll(objs, opts); err != nil {
				return nil, nil, fmt.Errorf("the definition's %s %w", name, err)
			}
			if !matched {
				unused = append(unused, Unused{Name: name, Target: s.sought})
			}
		}
	}
	return objs, unused, nil
}

func (s step) applyToAll(objs []*unstructured.Unstructured, opts Options) (result []*unstructured.Unstructured, matched bool, err error) {
	for _, obj := range objs {
		if !s.matches(obj, opts) {
			result = append(result, obj)
			continue
		}
		matched = true
		patched, err := s.applyTo(obj, opts)
		if err != nil {
			return nil, false, fmt.Errorf("fails on %s: %w", manifest.IDOf(obj), err)
		}
		if patched != nil {
			result = append(result, patched)
		}
	}
	return result, matched, nil
}

func (s step) applyTo(obj *unstructured.Unstructured, opts Options) (patched *unstructured.Unstructured, err error) {
	// One addon's odd patch must not stop the manager of all.
	defer func() {
		if cause := recover(); cause != nil {
			patched, err = nil, fmt.Errorf("it does not have the object's shape: %v", cause)
		}
	}()
	text, err := s.edit(obj)
	if err != nil || text == nil {
		return nil, err
	}
	patched = &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(text, &patched.Object); err != nil {
		return nil, err
	}
	// Relocation has placed the object, and the references to it, by these.
	if was, is := manifest.IDOf(obj), manifest.IDOf(patched); was.GroupKind() != is.GroupKind() || was.Namespace != is.Namespace {
		return nil, errors.New("a patch may not change an object's group, kind or namespace; to place it elsewhere, use a rule with pinTo")
	}
	return patched, opts.Validate(patched)
}
