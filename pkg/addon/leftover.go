package addon

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/berth-addon/berth/pkg/manifest"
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

// Leftovers returns those under Cleanup, and what OCM's conventions put into the agent's namespace.
// A delivered Secret stays there if the registration agent was down during a move.
func (d Definition) Leftovers() []Leftover {
	leftovers := slices.Clone(d.Cleanup.Leftovers)
	if r := d.Registration; r != nil {
		if r.KubeClient != nil {
			leftovers = append(leftovers, Leftover{Kind: "Secret", Name: KubeconfigSecret(d.Name)})
		}
		for _, signer := range r.CustomSigners {
			leftovers = append(leftovers, Leftover{Kind: "Secret", Name: CertificateSecret(d.Name, signer.Name)})
		}
	}
	if d.Health == FromLease {
		leftovers = append(leftovers, Leftover{Group: "coordination.k8s.io", Kind: "Lease", Name: d.Name})
	}
	return leftovers
}

// Matches reports whether the object is this leftover.
func (l Leftover) Matches(id manifest.ID) bool {
	return l.Group == id.Group && l.Kind == id.Kind && glob(l.Name, id.Name)
}
