package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/internal/redact"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	// SourceSelector selects the ConfigMaps and Secrets that a definition may read.
	SourceSelector = addon.ValuesLabel + "=true"

	defaultKey = "values.yaml"
	// maxSecretValues bounds the search for them in every message.
	maxSecretValues = 2000
)

// SourceID names a ConfigMap or a Secret on the hub.
type SourceID struct {
	Kind            addon.ValuesKind
	Namespace, Name string
}

// Source is the data of a ConfigMap or a Secret. Clusters share it, and with it the parsing of its documents.
type Source struct {
	SourceID
	// Labelled is true when it has addon.ValuesLabel. No other is ever read.
	Labelled bool
	Data     map[string]string

	documents, secrets sync.Map
}

// SourceOf returns nil for an object of any other kind.
func SourceOf(obj any) *Source {
	s := &Source{Data: map[string]string{}}
	var binary map[string][]byte
	var text, labels map[string]string
	switch obj := obj.(type) {
	case *corev1.ConfigMap:
		s.SourceID, labels, binary, text = SourceID{addon.ConfigMapValues, obj.Namespace, obj.Name}, obj.Labels, obj.BinaryData, obj.Data
	case *corev1.Secret:
		s.SourceID, labels, binary, text = SourceID{addon.SecretValues, obj.Namespace, obj.Name}, obj.Labels, obj.Data, obj.StringData
	default:
		return nil
	}
	for key, value := range binary {
		s.Data[key] = string(value)
	}
	maps.Copy(s.Data, text)
	s.Labelled = labels[addon.ValuesLabel] == "true"
	return s
}

// Place is where a definition may look for values.
type Place struct {
	Kind      addon.ValuesKind
	Namespace addon.ValuesNamespace
}

// PlaceOf returns where the reference looks.
func PlaceOf(ref addon.ValuesReference) Place {
	return Place{ref.Kind, cmp.Or(ref.Namespace, addon.ManagerNamespace)}
}

// Sources is what the hub has for an addon's valuesFrom.
type Sources struct {
	ManagerNamespace string
	Objects          map[SourceID]*Source
	// Read holds the places whose objects are known. Elsewhere an object that is not in Objects may well exist.
	Read map[Place]bool
	// Refused holds those that the hub's RBAC keeps from being read.
	Refused map[Place]bool
}

// NewSources returns those of a hub of which nothing has been read.
func NewSources(managerNamespace string) Sources {
	return Sources{ManagerNamespace: managerNamespace, Objects: map[SourceID]*Source{}, Read: map[Place]bool{}, Refused: map[Place]bool{}}
}

// Clone returns sources whose maps can be changed without changing these.
func (s Sources) Clone() Sources {
	return Sources{s.ManagerNamespace, maps.Clone(s.Objects), maps.Clone(s.Read), maps.Clone(s.Refused)}
}

// NamespaceOf returns the namespace to list for a place, where "" is all.
func (s Sources) NamespaceOf(place Place) string {
	if place.Namespace == addon.ClusterNamespace {
		return corev1.NamespaceAll
	}
	return s.ManagerNamespace
}

// IDOf returns the one object that the reference may read for the cluster.
func (s Sources) IDOf(ref addon.ValuesReference, cluster string) SourceID {
	if ref.Namespace == addon.ClusterNamespace {
		return SourceID{ref.Kind, cluster, ref.Name}
	}
	return SourceID{ref.Kind, s.ManagerNamespace, ref.Name}
}

func (s Sources) find(ref addon.ValuesReference, cluster string) *Source {
	if source := s.Objects[s.IDOf(ref, cluster)]; source != nil && source.Labelled {
		return source
	}
	return nil
}

// Secrets are the values that an addon takes from Secrets.
type Secrets struct {
	All redact.Set
	// Distinct leaves out those too short to be told from a word or a number that is there by chance.
	Distinct redact.Set
}

// Secrets returns those of the references.
func (s Sources) Secrets(refs []addon.ValuesReference, cluster string) (found Secrets) {
	for _, ref := range refs {
		if source := s.find(ref, cluster); source != nil && ref.Kind == addon.SecretValues {
			next := remembered(&source.secrets, ref, func() Secrets { return source.secretsOf(ref) })
			found = Secrets{found.All.And(next.All), found.Distinct.And(next.Distinct)}
		}
	}
	return found
}

func (s *Source) secretsOf(ref addon.ValuesReference) Secrets {
	var texts []string
	// With a path, it is the chart that decides whether the text is a document.
	if p := s.parse(keyOf(ref)); !p.tooMany {
		if _, isText := p.value.(string); !isText {
			texts = redact.Texts(p.value)
		}
	}
	if ref.Path != "" {
		texts = append(texts, s.Data[keyOf(ref)])
	}
	all := redact.Set{}.With(texts...)
	return Secrets{all, redact.Set{}.With(slices.DeleteFunc(texts, func(text string) bool { return len(text) < redact.ShortValue })...)}
}

func remembered[T any](memory *sync.Map, key any, produce func() T) T {
	known, found := memory.Load(key)
	if !found {
		known, _ = memory.LoadOrStore(key, produce())
	}
	return known.(T)
}

func keyOf(ref addon.ValuesReference) string {
	return cmp.Or(ref.Key, defaultKey)
}

type parsed struct {
	value any
	err   error
	// tooMany is true for a Secret's document with more values than can be hidden.
	tooMany bool
}

func (s *Source) parse(key string) parsed {
	return remembered(&s.documents, key, func() parsed {
		value, err := onlyDocument(s.Data[key])
		return parsed{value, err, s.Kind == addon.SecretValues && len(redact.Texts(value)) > maxSecretValues}
	})
}

func onlyDocument(text string) (any, error) {
	docs, err := manifest.Documents([]byte(text))
	switch {
	case err != nil || len(docs) == 0:
		return nil, err
	case len(docs) > 1:
		return nil, fmt.Errorf("line %d: a second document starts here", docs[1].Line())
	}
	return docs[0].Value, docs[0].RepeatedKey()
}

var lineNumber = regexp.MustCompile(`\bline \d+`)

// document returns the values in a key. Of a Secret's fault it tells only the line, since a parser quotes what it cannot read.
func (s *Source) document(key string) (map[string]any, error) {
	p := s.parse(key)
	values, isMap := p.value.(map[string]any)
	switch {
	case p.err != nil && s.Kind == addon.SecretValues:
		return nil, errors.New(strings.TrimPrefix(lineNumber.FindString(p.err.Error())+": it is not one document of valid YAML", ": "))
	case p.err != nil:
		return nil, p.err
	case p.value != nil && !isMap:
		return nil, errors.New("it is no mapping")
	}
	return values, nil
}
