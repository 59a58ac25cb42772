package generated

import (
	"encoding/base64"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
)

// ApplyPins writes the first pin that fits into each field of the Secrets, and returns those that it used.
func ApplyPins(pins []stored.Pin, namespace string, objs []*unstructured.Unstructured) (used []stored.Pin) {
	for _, obj := range objs {
		if len(pins) == 0 || obj.GroupVersionKind().GroupKind() != secretKind {
			continue
		}
		data, _ := AsStored(obj)["data"].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			text, _ := data[key].(string)
			names, rendered := Field{manifest.IDOf(obj), ".data" + step(key)}.names(namespace), hashOf([]byte(text))
			if i := slices.IndexFunc(pins, func(pin stored.Pin) bool { return pin.Rendered == rendered && pin.Names(names) }); i >= 0 {
				setData(obj, key, pins[i].Text)
				used = append(used, stored.Pin{Fields: names, Rendered: rendered, Text: pins[i].Text})
			}
		}
	}
	return used
}

func setData(secret *unstructured.Unstructured, key, text string) {
	if texts, _ := secret.Object["stringData"].(map[string]any); texts[key] != nil && plain(text) != "" {
		texts[key] = plain(text)
		return
	}
	unstructured.RemoveNestedField(secret.Object, "stringData", key)
	data, _ := secret.Object["data"].(map[string]any)
	if data == nil {
		data = map[string]any{}
	}
	data[key], secret.Object["data"] = text, data
}

// NewPins returns a pin for each field of a Secret that would change because its value could not be recovered.
// The objects are those of the real render, with the used pins in them.
func (l *Ledger) NewPins(objs []*unstructured.Unstructured, used []stored.Pin) (pins []stored.Pin) {
	if len(l.existing) == 0 {
		return nil
	}
	rendered := textsOf(objs).at
	for _, f := range l.survey.fields {
		e, found := l.existingAt(f.Field)
		if !found || !f.inSecret() || rendered[f.Field] == e.Text || !l.isLost(f, e) {
			continue
		}
		pin := stored.Pin{Fields: f.names(l.survey.namespace), Rendered: hashOf([]byte(rendered[f.Field])), Text: e.Text}
		if i := slices.IndexFunc(used, func(old stored.Pin) bool { return old.Names(pin.Fields[:1]) }); i >= 0 {
			pin.Rendered = used[i].Rendered
		}
		pins = append(pins, pin)
	}
	return pins
}

// isLost reports whether the existing text comes from a value that is not known. If it does not, the text
// differs because the chart or its settings do, and a pin would hold that change back.
func (l *Ledger) isLost(f *surveyed, e Existing) (lost bool) {
	_, malformed := base64.StdEncoding.DecodeString(e.Text)
	if malformed != nil || slices.ContainsFunc(f.sightings, func(seen sighting) bool { return !seen.whole || !seen.varies }) {
		return false
	}
	turns := f.turns()
	for _, answered := range l.entries {
		if slices.Contains(turns, answered.Turn) {
			if e.Held && answered.recorded {
				return false
			}
			lost = lost || !answered.recovered
		}
	}
	return lost
}
