package generated

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// maxTraced bounds the renders that are spent on finding which call a transformed value comes from.
const maxTraced = 64

// Sample is a render with probes.
type Sample struct {
	Objects []*unstructured.Unstructured
	Calls   []Call
}

// Sampler renders the chart with another source.
type Sampler func(Source) (Sample, error)

// Survey says where the result of each call lands. The zero value knows of no place.
type Survey struct {
	namespace string
	uses      []*use
	fields    []*surveyed
}

// use is a call of the sample, with its places.
type use struct {
	Call
	args   string
	places []rankedPlace
	// shipsKey is true when an object holds the private key.
	shipsKey bool
}

// surveyed is a field that depends on a generated value.
type surveyed struct {
	Field
	layer     *layer
	sightings []sighting
	// transformed are the turns of the calls that it depends on without showing their result.
	transformed []string
}

// NewSurvey finds the probes of the sample. It renders once more if the chart has random strings, and
// then once for each of them only if a Secret or ConfigMap holds one in a form that cannot be recognised.
func NewSurvey(namespace string, sample Sample, again Sampler) Survey {
	s := Survey{namespace: namespace}
	for _, c := range sample.Calls {
		s.uses = append(s.uses, &use{Call: c, args: c.argsHash()})
	}
	varied, compared := Sample{}, false
	if slices.ContainsFunc(sample.Calls, Call.varies) {
		var err error
		varied, err = again(varying(func(Call) bool { return true }))
		compared = err == nil
	}
	if compared {
		trace(s.compare(viewOf(sample), viewOf(varied)), sample.Calls, again)
	} else {
		first := viewOf(sample)
		for _, field := range first.order {
			s.note(field, first.peel(field))
		}
	}
	s.fields = slices.DeleteFunc(s.fields, func(f *surveyed) bool { return len(f.sightings)+len(f.transformed) == 0 })
	s.place()
	return s
}

// view is a sample that is ready to be searched.
type view struct {
	texts
	needles []needle
}

func viewOf(sample Sample) view {
	return view{textsOf(sample.Objects), needlesOf(sample.Calls)}
}

func (v view) peel(field Field) *layer {
	return peel(v.at[field], v.needles, encodings)
}

func (s *Survey) note(field Field, l *layer) *surveyed {
	f := &surveyed{Field: field, layer: l, sightings: l.sightings()}
	s.fields = append(s.fields, f)
	return f
}

// compare notes each field, and returns those that differ by more than the probes in them.
func (s *Survey) compare(first, varied view) (unexplained []*surveyed) {
	steady := view{first.texts, slices.DeleteFunc(slices.Clone(first.needles), func(n needle) bool { return n.varies })}
	for _, field := range first.order {
		switch other, found := varied.at[field]; {
		case !found:
			// Its object or item has a random name, so no later render could find it.
		case other == first.at[field]:
			s.note(field, steady.peel(field))
		default:
			f := s.note(field, first.peel(field))
			if (field.inSecret() || field.Object.GroupKind() == configMapKind) && f.layer.skeleton() != varied.peel(field).skeleton() {
				unexplained = append(unexplained, f)
			}
		}
	}
	return unexplained
}

// trace varies one call at a time, to see which of the fields follow it.
func trace(fields []*surveyed, calls []Call, again Sampler) {
	if len(fields) == 0 {
		return
	}
	calls = slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return !c.varies() })
	for _, c := range calls[:min(len(calls), maxTraced)] {
		sample, err := again(varying(func(other Call) bool { return other.Turn == c.Turn }))
		if err != nil {
			continue
		}
		varied := viewOf(sample)
		for _, f := range fields {
			if varied.at[f.Field] != f.layer.text && varied.peel(f.Field).skeleton() != f.layer.skeleton() {
				f.transformed = append(f.transformed, c.Turn)
			}
		}
	}
}

// use returns one without places for a call that the sample did not make.
func (s Survey) use(turn string) *use {
	if i := slices.IndexFunc(s.uses, func(u *use) bool { return u.Turn == turn }); i >= 0 {
		return s.uses[i]
	}
	return &use{}
}

// Fields returns those from which a value can be recovered, or which can be pinned.
func (s Survey) Fields() (fields []Field) {
	for _, f := range s.fields {
		if len(f.sightings) > 0 || f.inSecret() {
			fields = append(fields, f.Field)
		}
	}
	return fields
}
