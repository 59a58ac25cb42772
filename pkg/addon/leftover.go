package addon

import (
	"errors"
	"fmt"
	"strings"
)

// ParseLeftover reads GROUP/KIND/NAME, and holds it to the rules of a definition's cleanup.leftovers.
func ParseLeftover(text string) (Leftover, error) {
	parts := strings.Split(text, "/")
	if len(parts) != 3 {
		return Leftover{}, errors.New("write it as GROUP/KIND/NAME, with an empty GROUP for core kinds, as in /ConfigMap/corporate-ca")
	}
	leftover := Leftover{Group: parts[0], Kind: parts[1], Name: parts[2]}
	var found problems
	if found.checkCleanup(Cleanup{Leftovers: []Leftover{leftover}}); len(found) > 0 {
		where := found[0].where
		return Leftover{}, fmt.Errorf("its %v %s", where[len(where)-1], found[0].message)
	}
	return leftover, nil
}
