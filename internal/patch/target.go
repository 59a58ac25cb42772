package patch

import (
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// Target selects the objects that match all that it gives.
type Target struct {
	// Group is a regular expression for the whole API group.
	Group string `json:"group,omitempty"`
	// Version is a regular expression for the whole API version, without its group.
	Version string `json:"version,omitempty"`
	// Kind is a regular expression for the whole kind.
	Kind string `json:"kind,omitempty"`
	// Name is a regular expression for the whole name.
	Name string `json:"name,omitempty"`
	// Namespace is a regular expression for the whole namespace. The one that the source was written for also matches the install namespace.
	Namespace string `json:"namespace,omitempty"`
	// LabelSelector is written as for kubectl --selector.
	LabelSelector string `json:"labelSelector,omitempty"`
	// AnnotationSelector is a label selector that is matched against the annotations.
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// ownTarget selects the object that a strategic merge patch names.
func ownTarget(text []byte) (*Target, error) {
	// Only these are read, since the rest of the metadata may hold directives.
	var named struct {
		metav1.TypeMeta
		Metadata struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
	}
	if err := utiljson.Unmarshal(text, &named); err != nil || named.Kind == "" || named.Metadata.Name == "" {
		return nil, malformed("does not say what it changes; give it a kind and a metadata.name as text, or add a target")
	}
	gvk, exactly := named.GroupVersionKind(), regexp.QuoteMeta
	return &Target{Group: exactly(gvk.Group), Version: exactly(gvk.Version), Kind: exactly(named.Kind),
		Name: exactly(named.Metadata.Name), Namespace: exactly(named.Metadata.Namespace)}, nil
}

type selector struct {
	id                  *types.SelectorRegex
	labels, annotations labels.Selector
	// sought describes the target in a message.
	sought string
}

func (t Target) compile(namespace string) (s selector, err error) {
	var sought []string
	for _, field := range []struct {
		key      string
		text     *string
		selector *labels.Selector
	}{
		{"group", &t.Group, nil}, {"version", &t.Version, nil}, {"kind", &t.Kind, nil}, {"name", &t.Name, nil}, {"namespace", &t.Namespace, nil},
		{"labelSelector", &t.LabelSelector, &s.labels}, {"annotationSelector", &t.AnnotationSelector, &s.annotations},
	} {
		*field.text = strings.ReplaceAll(*field.text, placeholder, namespace)
		example := "a name or a regular expression, such as web-.*"
		if field.selector == nil {
			_, err = regexp.Compile(*field.text)
		} else {
			example = "a selector, such as app=web"
			*field.selector, err = labels.Parse(*field.text)
		}
		if err != nil {
			return s, fieldError{fmt.Errorf("must be %s: %w", example, err), []any{"target", field.key}}
		}
		if *field.text != "" {
			sought = append(sought, field.key+" "+strings.ReplaceAll(*field.text, `\.`, "."))
		}
	}
	s.sought = strings.Join(sought, ", ")
	s.id, err = types.NewSelectorRegex(&types.Selector{ResId: resid.ResId{
		Gvk: resid.Gvk{Group: t.Group, Version: t.Version, Kind: t.Kind}, Name: t.Name, Namespace: t.Namespace}})
	return s, err
}

func (s selector) matches(obj *unstructured.Unstructured, opts Options) bool {
	gvk, namespace := obj.GroupVersionKind(), obj.GetNamespace()
	// Or a patch that was written against the source would stop applying when the agent moves.
	asWritten := opts.WrittenFor != "" && namespace == opts.Namespace && s.id.MatchNamespace(opts.WrittenFor)
	return s.id.MatchGvk(resid.Gvk{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind}) && s.id.MatchName(obj.GetName()) &&
		(asWritten || s.id.MatchNamespace(namespace)) &&
		s.labels.Matches(labels.Set(obj.GetLabels())) && s.annotations.Matches(labels.Set(obj.GetAnnotations()))
}
