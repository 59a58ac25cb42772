package addon

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// ParseLeftover reads GROUP/KIND/NAME, and holds it to the rules of a definition's cleanup.leftovers.
func ParseLeftover(text string) (Leftover, error) {
	parts := strings.Split(text, "/")
	if len(parts) != 3 {
		return Leftover{}, errors.New("write it as GROUP/KIND/NAME, with an empty GROUP for core kinds, as in /ConfigMap/corporate-ca")
	}
	var found problems
	found.checkFields(map[string]any{"group": parts[0], "kind": parts[1], "name": parts[2]}, reflect.TypeFor[Leftover](), nil)
	if len(found) > 0 {
		return Leftover{}, fmt.Errorf("its %s %s", found[0].where, found[0].message)
	}
	return Leftover{Group: parts[0], Kind: parts[1], Name: parts[2]}, nil
}
