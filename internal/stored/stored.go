// Package stored holds every format that Berth keeps on a hub. Each release reads what the earlier ones
// wrote, so a JSON name here never changes; test/golden has their recordings.
package stored

import (
	"encoding/json"

	"github.com/berth-addon/berth/pkg/manifest"
)

// The annotations on works.
const (
	// Prefix starts every label and annotation of Berth's.
	Prefix = "berth.dev/"
	// DigestKey and GenerationKey together show that a spec is the wanted one without reading it:
	// the first says what Berth wrote, the second that nobody has changed it since.
	DigestKey     = Prefix + "digest"
	GenerationKey = Prefix + "generation"
	// CRDsKey names the CRDs in a CRD work, with commas between them.
	CRDsKey = Prefix + "crds"
	// ChartVersionKey is the version of the chart that last changed a CRD work.
	ChartVersionKey = Prefix + "chart-version"
	// CRDFieldsKey holds, as JSON by name, how many fields each CRD of a CRD work has.
	CRDFieldsKey = Prefix + "crd-fields"
	// ProtectingKey lists objects that the work used to own and now orphans. Until the work agent
	// acknowledges that, they still carry its owner reference and would be deleted with their manifest.
	ProtectingKey = Prefix + "protecting"
	// GrantsKey holds the grants of a rights work, which outlive the render that needed them.
	GrantsKey = Prefix + "grants"
	// NamespaceKey holds a Namespace, on a namespace work.
	NamespaceKey = Prefix + "guard"
	// StateKey holds a State, and GeneratedKey its generated values, on agent works.
	StateKey     = Prefix + "state"
	GeneratedKey = Prefix + "generated"
	// BackupKey holds the packed manifests of the last healthy state, on agent works or, in pieces, on backup works.
	BackupKey = Prefix + "backup"
	// RunKey holds a Run, on a hook work, and HooksKey the packed delete hooks, on the uninstall work.
	RunKey   = Prefix + "run"
	HooksKey = Prefix + "hooks"
	// StampKey is on an object of the managed cluster. It tells feedback of the present manifest from that of the one before.
	StampKey = Prefix + "stamp"
	// MarkPrefix and an addon's name make an annotation there too: "true" on its objects, and "false" once they are handed back.
	MarkPrefix = "addon." + Prefix
)

// Grant is what the work agent needs for one object beyond its stock rights.
type Grant struct {
	manifest.ID
	APIVersion string   `json:"apiVersion"`
	Resources  []string `json:"resources"`
	Verbs      []string `json:"verbs"`
	// Leaving marks an object that the agent no longer has, and that the work agent has yet to delete.
	Leaving bool `json:"leaving,omitempty"`
}

// Records are what a work's annotations hold. One that is absent, damaged or from a later release is nil.
type Records struct {
	State      *State
	Namespace  *Namespace
	Grants     *[]Grant
	Protecting *[]manifest.ID
	Run        *Run

	texts [6]string
}

// Of returns the records of these annotations. It parses them only if they are not the ones that r came from.
func (r Records) Of(annotations map[string]string) Records {
	texts := [...]string{annotations[StateKey], annotations[GeneratedKey], annotations[NamespaceKey], annotations[GrantsKey], annotations[ProtectingKey], annotations[RunKey]}
	if texts == r.texts {
		return r
	}
	return Records{
		State: readState(texts[0], texts[1]), Namespace: readNamespace(texts[2]), Grants: read[[]Grant](texts[3]), Protecting: read[[]manifest.ID](texts[4]),
		Run: read[Run](texts[5]), texts: texts,
	}
}

func read[T any](text string) *T {
	var record T
	if text == "" || json.Unmarshal([]byte(text), &record) != nil {
		return nil
	}
	return &record
}

// Text returns a record as it is stored.
func Text[T State | Namespace | Run | []Grant | []manifest.ID](record T) string {
	text, _ := json.Marshal(record) // Records hold only strings, numbers, flags and times that were parsed.
	return string(text)
}
