package generated

import (
	"fmt"
	"slices"

	"github.com/berth-addon/berth/internal/stored"
)

// The ranks say how much a place counts when a call has places in common with several recorded values.
const (
	rankSameField = 1
	rankNear      = 4
	rankWide      = 16
	rankWhole     = 64
	// secretFactor puts any place in a Secret above those that only repeat its value.
	secretFactor = 64
)

type rankedPlace struct {
	stored.Place
	rank int
	// alone is true when no other value is in the field.
	alone bool
}

// place gives each use its places.
func (s Survey) place() {
	for _, f := range s.fields {
		s.placeSightings(f)
	}
	seen := map[string]bool{}
	for _, u := range s.uses {
		seen[u.Turn] = len(u.places) > 0
	}
	for _, f := range s.fields {
		// A checksum follows many values, and says nothing of one that has a place of its own.
		own := f.inSecret() && len(f.transformed) == 1
		for i, turn := range slices.DeleteFunc(slices.Clone(f.transformed), func(turn string) bool { return seen[turn] && !own }) {
			s.addPlace(turn, f, fmt.Sprint("~", i), rankNear)
		}
	}
	for _, leaf := range s.uses {
		s.placeSigner(leaf)
	}
}

func (s Survey) placeSightings(f *surveyed) {
	near, wide := map[string]int{}, map[string]int{}
	for _, seen := range f.sightings {
		near[seen.near]++
	}
	for _, seen := range f.sightings {
		u := s.use(seen.turn)
		u.shipsKey = u.shipsKey || seen.part == keyPart
		if seen.whole {
			s.addPlace(seen.turn, f, seen.near, rankWhole)
			continue
		}
		wide[seen.wide]++
		s.addPlace(seen.turn, f, fmt.Sprint(seen.wide, "#", wide[seen.wide]), rankWide)
		if near[seen.near] == 1 {
			s.addPlace(seen.turn, f, seen.near+"#", rankNear)
		}
	}
}

func (s Survey) addPlace(turn string, f *surveyed, mark string, rank int) {
	if f.inSecret() {
		rank *= secretFactor
	}
	alone := !slices.ContainsFunc(f.turns(), func(other string) bool { return other != turn })
	u := s.use(turn)
	for i, name := range f.names(s.namespace) {
		place := rankedPlace{Place: stored.Place{Field: name, Mark: mark}, rank: rank, alone: alone}
		if i > 0 {
			place.rank /= 2
		}
		u.places = append(u.places, place)
	}
}

// placeSigner gives a CA the places of its leaf, since it may have none of its own.
func (s Survey) placeSigner(leaf *use) {
	ca, signed := leaf.signer()
	for _, u := range s.uses {
		if signed && u.class() == certificate && decode[stored.KeyPair](u.Result).Cert == ca.Cert {
			for _, place := range leaf.places {
				u.places = append(u.places, rankedPlace{Place: stored.Place{Field: place.Field, Mark: "signer"}, rank: rankNear})
			}
		}
	}
}

// turns returns those of all the calls that the field depends on.
func (f *surveyed) turns() []string {
	turns := slices.Clone(f.transformed)
	for _, seen := range f.sightings {
		turns = append(turns, seen.turn)
	}
	return turns
}

func (u *use) storedPlaces() (places []stored.Place) {
	for _, place := range u.places {
		places = append(places, place.Place)
	}
	return stored.SortedPlaces(places)
}
