package plan

import (
	"encoding/json"
	"slices"

	"github.com/berth-addon/berth/internal/redact"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/internal/valuepath"
	"github.com/berth-addon/berth/pkg/work"
)

// A chart may put a value from a Secret of the hub's into any object. The works still hold it after that Secret has changed or
// gone, and a reader of the works may have no right to it. So the state notes where such values are.

// maxSensitive keeps the state within the size of an annotation.
const maxSensitive = 200

// hubSecrets returns the values that the definition takes from Secrets.
func (s Snapshot) hubSecrets() resolve.Secrets {
	return s.Sources.Secrets(s.Addon.ValuesFrom, s.Cluster)
}

// sensitive returns the fields that hold such values. Equal input has equal secrets, so one search serves all who share the render.
func (r *rendered) sensitive(s Snapshot) []stored.Field {
	r.searched.Do(func() {
		secrets := s.hubSecrets().Distinct
		if secrets.Empty() {
			return
		}
		for _, item := range r.items {
			if item.Role != work.CRDs && item.ID.Kind != "Secret" {
				r.secretFields = append(r.secretFields, fieldsWith(secrets, item)...)
			}
		}
		r.secretFields = r.secretFields[:min(len(r.secretFields), maxSensitive)]
	})
	return r.secretFields
}

func fieldsWith(secrets redact.Set, item work.Item) (fields []stored.Field) {
	var object map[string]any
	_ = json.Unmarshal(item.Raw, &object) // It was encoded from one.
	valuepath.Leaves(object, func(path valuepath.Path, leaf any) {
		found := slices.ContainsFunc(redact.Texts(leaf), func(text string) bool { return secrets.Hide(text) != text })
		// The record must not repeat a secret that is part of a name or a key.
		if where := item.ID.String() + " " + path.String(); found && secrets.Hide(where) == where {
			fields = append(fields, stored.Field{Object: item.ID, Path: path.String()})
		}
	})
	return fields
}

// heldSensitive returns what the works have in the fields that the state notes.
func (s Snapshot) heldSensitive() (texts []string) {
	for _, state := range s.states() {
		for _, field := range state.Sensitive {
			path, err := valuepath.Parse(field.Path)
			if seen, entry := s.find(field.Object); seen != nil && err == nil {
				leaf, _, _ := path.Get(entry.Object().Object) // A field that is not there has no text.
				texts = append(texts, redact.Texts(leaf)...)
			}
		}
	}
	return texts
}

// conceal hides those values in Berth's own sentences, which name objects and images that the chart has made of them.
func (s Snapshot) conceal(text string) string {
	return s.hubSecrets().Distinct.Hide(text)
}

func (s Snapshot) concealAll(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = s.conceal(text)
	}
	return texts
}

// concealEvents does so for a plan's events.
func (s Snapshot) concealEvents(next Plan) Plan {
	lists := [][]Event{next.Events}
	for _, step := range next.Steps {
		lists = append(lists, step.Events)
	}
	for _, events := range lists {
		for i := range events {
			events[i].Message = s.conceal(events[i].Message)
		}
	}
	return next
}
