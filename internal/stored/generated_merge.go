package stored

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
)

// MergeGenerated adds the newer record's values to the older one's, and gives them the places that both claim.
// It returns the older one itself if that changes nothing.
func MergeGenerated(older, newer string) (string, error) {
	if older == "" || newer == "" || older == newer {
		return cmp.Or(newer, older), nil
	}
	before, err := UnpackGenerated(older)
	if err != nil {
		return "", err
	}
	added, err := UnpackGenerated(newer)
	if err != nil {
		return "", err
	}
	merged := added.over(before)
	if added.Legacy {
		// No render writes that version, so it cannot be the later word.
		merged = before.over(added)
	}
	if sameItems(merged.Values, before.Values) && sameItems(merged.Pins, before.Pins) {
		return older, nil
	}
	return merged.Pack()
}

// over returns g, followed by what it leaves of the older record.
func (g Generated) over(older Generated) Generated {
	merged := Generated{Values: slices.Clone(g.Values), Pins: slices.Clone(g.Pins), Legacy: g.Legacy && older.Legacy}
	for _, old := range older.Values {
		left := slices.DeleteFunc(slices.Clone(old.Places), func(place Place) bool { return g.claims(place, old.Args) })
		switch heir := g.heirOf(old); {
		case heir >= 0:
			// A field that is turned off must find its value when it returns.
			merged.Values[heir].Places = SortedPlaces(slices.Concat(merged.Values[heir].Places, left))
		case len(left) > 0:
			old.Places = left
			merged.Values = append(merged.Values, old)
		case len(old.Places) == 0 && !slices.ContainsFunc(g.Values, func(v Value) bool { return v.Site == old.Site && len(v.Places) == 0 }):
			merged.Values = append(merged.Values, old)
		}
	}
	for _, old := range older.Pins {
		if !slices.ContainsFunc(g.Pins, func(pin Pin) bool { return pin.Names(old.Fields) }) {
			merged.Pins = append(merged.Pins, old)
		}
	}
	return merged
}

func (g Generated) claims(place Place, args string) bool {
	return slices.ContainsFunc(g.Values, func(v Value) bool { return v.Args == args && slices.Contains(v.Places, place) })
}

// heirOf returns the index of the value that the old one has become, or -1. An equal result is
// not enough, since two short strings or numbers may be equal by chance.
func (g Generated) heirOf(old Value) int {
	return slices.IndexFunc(g.Values, func(v Value) bool {
		meets := slices.ContainsFunc(v.Places, func(place Place) bool {
			return slices.ContainsFunc(old.Places, func(other Place) bool { return other.Field == place.Field })
		})
		const unmistakable = 16
		moved := len(old.Places) == 0 && len(old.Result) >= unmistakable && len(v.Places) > 0
		return bytes.Equal(v.Result, old.Result) && (v.Site == old.Site || meets && v.Args == old.Args || moved)
	})
}

// Names reports whether the pin is for the field that has these names.
func (p Pin) Names(fields []string) bool {
	return slices.ContainsFunc(p.Fields, func(field string) bool { return slices.Contains(fields, field) })
}

// SortedPlaces puts places in the order of a record, and drops repeats.
func SortedPlaces(places []Place) []Place {
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Mark, b.Mark)) })
	return slices.Compact(places)
}

func sameItems[T any](a, b []T) bool {
	within := func(some, all []T) bool {
		return !slices.ContainsFunc(some, func(x T) bool {
			return !slices.ContainsFunc(all, func(y T) bool { return reflect.DeepEqual(x, y) })
		})
	}
	return within(a, b) && within(b, a)
}
