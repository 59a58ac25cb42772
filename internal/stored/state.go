package stored

import (
	"maps"
	"time"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/pkg/manifest"
)

const stateVersion = 2

// Hold says why an agent stays although its configuration names another namespace.
type Hold string

// The holds. With each, nobody may have meant the move.
const (
	HoldTakeover Hold = "Takeover"
	HoldRestore  Hold = "Restore"
	HoldClaims   Hold = "Claims"
	HoldData     Hold = "Data"
	HoldConfig   Hold = "OwnConfig"
)

// Explain completes "The move is held because ...".
func (h Hold) Explain() string {
	return map[Hold]string{
		HoldTakeover: "the addon was taken over from another manager",
		HoldRestore:  "the addon's works were lost, as when a hub is restored",
		HoldClaims:   "its volume claims would stay behind",
		HoldData:     "data would stay behind",
		HoldConfig:   "this cluster's own AddOnDeploymentConfig names no namespace, and replaces the one that did",
	}[h]
}

// WhyHeld completes "The move is held because ...", with the object that holds it.
func (s State) WhyHeld() string {
	switch {
	case s.Holder.Kind == "StatefulSet":
		return "the volume claims of " + s.Holder.String() + " would stay behind"
	case s.Holder.Kind == "Secret":
		return "the addon has written into " + s.Holder.String() + ", which would stay behind"
	case s.Hold == HoldData:
		return s.Holder.String() + " may own volume claims, which would stay behind"
	case s.Holder.Kind != "":
		return s.Hold.Explain() + " (" + s.Holder.String() + ")"
	}
	return s.Hold.Explain()
}

// State is what the agent works say of the agent that they hold. The status is derived from it,
// so that it stays true while a new configuration is wrong or awaited.
type State struct {
	Version   int           `json:"version"`
	Namespace string        `json:"namespace"`
	Origin    origin.Origin `json:"origin"`
	// Fixed is true when the namespace is not the addon's to choose or to delete.
	Fixed bool `json:"fixed,omitempty"`
	// Hold keeps the agent from Destination. Without one, it is for whichever move comes first.
	Hold        Hold   `json:"hold,omitempty"`
	Destination string `json:"destination,omitempty"`
	// Holder is the object whose data is the reason for the hold.
	Holder manifest.ID `json:"holder,omitzero"`
	// Claims is true when the agent has volume claims.
	Claims   bool   `json:"claims,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Upgraded is true once the objects have changed since they were installed in this namespace.
	Upgraded bool `json:"upgraded,omitempty"`
	// Expires is when the first of its generated certificates does.
	Expires time.Time `json:"expires,omitzero"`
	// Sensitive are the fields, outside Secrets, that hold a value from a Secret of the hub's.
	Sensitive []Field `json:"sensitive,omitempty"`

	Release  Release  `json:"release,omitzero"`
	Progress Progress `json:"progress,omitzero"`

	// Generated has an annotation of its own, so that it can be removed by hand.
	Generated string `json:"-"`
	// Notices are only in a state of version 1.
	Notices []string `json:"-"`
}

// Field is a place in an object. Its path has the syntax of internal/valuepath.
type Field struct {
	Object manifest.ID `json:"object"`
	Path   string      `json:"path"`
}

// Annotations returns the state as it is stored.
func (s State) Annotations() map[string]string {
	s.Version = stateVersion
	annotations := map[string]string{StateKey: Text(s)}
	if s.Generated != "" {
		annotations[GeneratedKey] = s.Generated
	}
	return annotations
}

func readState(text, generated string) *State {
	state := read[State](text)
	switch {
	case state == nil || state.Version < 1 || state.Version > stateVersion:
		return nil
	case state.Version == 1:
		state.migrate(text)
	}
	state.Generated = generated
	return state
}

// Equal reports whether the two are stored alike.
func (s State) Equal(other State) bool {
	return maps.Equal(s.Annotations(), other.Annotations())
}
