package look

import (
	"slices"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// Presence is whether a cluster has an object, or a kind. The zero value allows no write.
type Presence int

// The answers.
const (
	Pending Presence = iota
	// Unserved is for a kind or version that the cluster lacks.
	Unserved
	// Unreadable is for an object that the work agent may not read.
	Unreadable
	Absent
	Present
)

// Report is what the look's work says. The zero value has no answers.
type Report struct {
	seen *work.Seen
}

// Read returns the report of a work, which may be nil.
func Read(seen *work.Seen) Report {
	if seen == nil || !seen.Answered || seen.Terminating() {
		return Report{}
	}
	return Report{seen}
}

// Sighting is an answer, with the probes that it takes.
type Sighting struct {
	Presence Presence
	Entry    work.Entry
	Probes   []Probe
}

func (r Report) sight(p Probe) Sighting {
	s := Sighting{Probes: []Probe{p}}
	if r.seen == nil {
		return s
	}
	switch s.Entry, _ = r.seen.Entry(p.ID); {
	case s.Entry.APIVersion() != p.APIVersion:
		s.Entry = work.Entry{}
	case s.Entry.Unknown():
		s.Presence = Unserved
	case s.Entry.Missing:
		s.Presence = Absent
	case s.Entry.Present:
		s.Presence = Present
	case s.Entry.Unreadable:
		s.Presence = Unreadable
	}
	return s
}

// Kind finds a kind Present or Unserved.
func (r Report) Kind(apiVersion, kind string) Sighting {
	s := r.sight(kindProbe(apiVersion, kind))
	if s.Entry.Plural() != "" {
		s.Presence = Present
	}
	return s
}

// Object finds out whether the object is there.
func (r Report) Object(apiVersion string, id manifest.ID) Sighting {
	var kind Sighting
	plural, known := manifest.Kinds{}.Resource(id.GroupKind())
	if !known || !platformGroup(id.Group) {
		if kind = r.Kind(apiVersion, id.Kind); kind.Presence != Present {
			return kind
		}
		plural = kind.Entry.Plural()
	}
	s := r.sight(Probe{ID: id, APIVersion: apiVersion, plural: plural})
	s.Probes = append(kind.Probes, s.Probes...)
	return s
}

// Closer asks more about an object that is Present. It is Pending again until all that is answered.
func (s Sighting) Closer(details ...Detail) Sighting {
	details = slices.DeleteFunc(details, func(d Detail) bool { return len(d.Feedback)+len(d.Conditions) == 0 })
	s.Probes = slices.Clone(s.Probes)
	last := &s.Probes[len(s.Probes)-1]
	last.details = slices.Concat(last.details, details)
	if slices.ContainsFunc(details, func(d Detail) bool { return !s.answers(d) }) {
		s.Presence = Pending
	}
	return s
}

func (s Sighting) answers(d Detail) bool {
	return s.Entry.Present && s.Entry.Feedback.Text(d.token()) != ""
}
