package generated

import (
	"slices"
	"strings"

	"github.com/berth-addon/berth/internal/stored"
)

// match returns the index of the recorded value that belongs to the call, or -1.
func (l *Ledger) match(c Call, u *use) int {
	if i := l.byPlace(c, u); i >= 0 {
		return i
	}
	if i := l.bySite(c, func(v stored.Value) bool { return len(v.Places) == 0 }); i >= 0 || len(u.places) > 0 {
		return i
	}
	// The call's field may be turned off while a checksum still shows its value.
	return l.bySite(c, func(v stored.Value) bool {
		return !slices.ContainsFunc(l.survey.uses, func(other *use) bool { return l.score(other, v) > 0 })
	})
}

func (l *Ledger) byPlace(c Call, u *use) int {
	best, highest, args := -1, 0, c.argsHash()
	for i, v := range l.record.Values {
		if v.Args != args {
			continue
		}
		score := l.score(u, v)
		// When a chart gives two Secrets' fields a call each where they shared one, both keep their value.
		if score == 0 || !u.owns(v) && (l.taken[i] || l.outbid(u, v, score)) {
			continue
		}
		if score > highest || score == highest && v.Site == c.Site && l.record.Values[best].Site != c.Site {
			best, highest = i, score
		}
	}
	return best
}

func (l *Ledger) outbid(u *use, v stored.Value, score int) bool {
	return slices.ContainsFunc(l.survey.uses, func(rival *use) bool { return rival.args == u.args && l.score(rival, v) > score })
}

func (l *Ledger) bySite(c Call, fits func(stored.Value) bool) int {
	for i, v := range l.record.Values {
		if v.Site == c.Site && !l.taken[i] && fits(v) && !l.showsElsewhere(c, v) {
			return i
		}
	}
	return -1
}

// showsElsewhere reports whether the existing objects have the string only in the field of another call.
func (l *Ledger) showsElsewhere(c Call, v stored.Value) bool {
	text, elsewhere := decode[string](v.Result), false
	for turn, found := range l.evidence {
		if slices.ContainsFunc(found, func(e evidence) bool { return e.text == text }) {
			if turn == c.Turn {
				return false
			}
			elsewhere = true
		}
	}
	return elsewhere
}

// score says how well the value's places agree with the call's. It is 0 if they do not.
func (l *Ledger) score(u *use, v stored.Value) (score int) {
	inSecret := false
	for _, place := range u.places {
		switch {
		case slices.Contains(v.Places, place.Place):
			score += place.rank
		case place.alone && u.Func == v.Func && l.aloneIn(place.Field, v):
			// The text around the field's only value has been reworded.
			score += rankSameField
		default:
			continue
		}
		inSecret = inSecret || isSecret(place.Place)
	}
	if u.class() == random && !inSecret && slices.ContainsFunc(v.Places, isSecret) &&
		slices.ContainsFunc(u.places, func(place rankedPlace) bool { return isSecret(place.Place) }) {
		// Two passwords that take turns in one setting are still two.
		return 0
	}
	return score
}

func (l *Ledger) aloneIn(field string, v stored.Value) bool {
	return isIn(v, field) && !slices.ContainsFunc(l.record.Values, func(other stored.Value) bool {
		return other.Args == v.Args && string(other.Result) != string(v.Result) && isIn(other, field)
	})
}

// owns reports whether the value was the whole of a Secret's field that the call now fills.
func (u *use) owns(v stored.Value) bool {
	return slices.ContainsFunc(u.places, func(place rankedPlace) bool {
		return place.rank == rankWhole*secretFactor && slices.Contains(v.Places, place.Place)
	})
}

func isIn(v stored.Value, field string) bool {
	return slices.ContainsFunc(v.Places, func(place stored.Place) bool { return place.Field == field })
}

func isSecret(place stored.Place) bool {
	return strings.HasPrefix(place.Field, secretKind.Kind+" ")
}
