package stored

import (
	"time"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// NamespaceVersion is that of the Namespace record.
const NamespaceVersion = 1

// Phase is how far Berth has got with a namespace.
type Phase string

// The phases.
const (
	// Claiming creates the namespace if it is missing, and learns whether it did.
	Claiming Phase = "Claiming"
	// Holding keeps Berth's labels on it while it is used.
	Holding Phase = "Holding"
	// Releasing takes those labels off.
	Releasing Phase = "Releasing"
	// Sweeping runs the Job that may delete it.
	Sweeping Phase = "Sweeping"
	// Cancelling disarms that Job, because the namespace is wanted again.
	Cancelling Phase = "Cancelling"
)

// Claim identifies the one namespace object that Berth created.
type Claim struct {
	Marker string `json:"marker"`
	UID    string `json:"uid"`
}

// Wish is what an installation asks of its namespace. The namespace work remembers it, because the
// addon and its config may be gone by the time of the cleanup.
type Wish struct {
	Policy addon.CleanupPolicy `json:"policy"`
	// Labels go on the namespace. OwnLabels and OwnAnnotations do so only if Berth created it, since
	// they could loosen a user's Pod security, or stop a user's own Pods.
	Labels         map[string]string `json:"labels,omitempty"`
	OwnLabels      map[string]string `json:"ownLabels,omitempty"`
	OwnAnnotations map[string]string `json:"ownAnnotations,omitempty"`

	// The cleanup Job runs as the agent did.
	NodePlacement *addonv1.NodePlacement `json:"nodePlacement,omitempty"`
	Registries    []addonv1.ImageMirror  `json:"registries,omitempty"`
	Proxy         addonv1.ProxyConfig    `json:"proxy,omitzero"`

	// Conversions names the CRDs whose conversion webhook is served from the namespace.
	Conversions []string `json:"conversions,omitempty"`
}

// Namespace is all that Berth knows of one namespace.
type Namespace struct {
	Version   int       `json:"version"`
	Namespace string    `json:"namespace"`
	Phase     Phase     `json:"phase"`
	Since     time.Time `json:"since"`
	// Round counts claims and sweeps. It is part of their feedback's names, so that a value which the
	// work agent read earlier is never taken for an answer.
	Round int `json:"round"`
	// Marker is what the namespace gets if the work agent has to create it.
	Marker string `json:"marker"`
	// Pinned is zero unless Berth created the namespace.
	Pinned Claim `json:"pinned,omitzero"`
	// Replaced is true once another namespace object has been seen in the place of the pinned one.
	Replaced bool `json:"replaced,omitempty"`
	// Gone is the UID of the last namespace object that was seen to vanish. The work agent goes on
	// reporting its values.
	Gone string `json:"gone,omitempty"`
	// Labelled is true once the work has put labels or annotations on the namespace.
	Labelled bool `json:"labelled,omitempty"`
	Wish     Wish `json:"wish"`
	// Filled does not change while there is a Job.
	Filled []Filled `json:"filled,omitempty"`
	// Sweep is set while Sweeping.
	Sweep Sweep `json:"sweep,omitzero"`
}

// Sweep holds the inputs of the cleanup Job. They are fixed when it starts, since a Job cannot change.
type Sweep struct {
	Image     string           `json:"image"`
	Command   string           `json:"command,omitempty"`
	Expires   time.Time        `json:"expires"`
	Leftovers []addon.Leftover `json:"leftovers,omitempty"`
}

// Filled is one of the chart's own objects that the agent fills in, and that the addon's work was seen
// to own. If the agent replaces it whole, the work agent leaves it behind. Only the UID identifies it,
// since a user may later create an object of the same name.
type Filled struct {
	manifest.ID
	UID string `json:"uid"`
}

func (p Phase) valid() bool {
	return p == Claiming || p == Holding || p == Releasing || p.Dangerous()
}

// Dangerous reports whether a Job may be about to delete the namespace.
func (p Phase) Dangerous() bool {
	return p == Sweeping || p == Cancelling
}

func readNamespace(text string) *Namespace {
	if record := read[Namespace](text); record != nil && record.Version == NamespaceVersion && record.Phase.valid() {
		return record
	}
	return nil
}
