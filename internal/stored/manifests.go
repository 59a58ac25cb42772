package stored

import (
	"encoding/json"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// maxManifestBytes bounds what reading a damaged record can cost.
const maxManifestBytes = 64 << 20

// Manifest is one that no work holds now: a last healthy object, or a delete hook.
type Manifest struct {
	ID        manifest.ID     `json:"id"`
	Raw       json.RawMessage `json:"raw"`
	Role      string          `json:"role"`
	Resources []string        `json:"resources"`
	Orphan    bool            `json:"orphan,omitempty"`
	Config
	// Events are those of a hook.
	Events []helmrelease.HookEvent `json:"events,omitempty"`
}

// Config is what a work says of one of its manifests.
type Config struct {
	Strategy   *workv1.UpdateStrategy `json:"strategy,omitempty"`
	Feedback   []workv1.JsonPath      `json:"feedback,omitempty"`
	Conditions []workv1.ConditionRule `json:"conditions,omitempty"`
}

// PackManifests returns the manifests as they are stored.
func PackManifests(manifests []Manifest) string {
	text, _ := json.Marshal(manifests) // Each body has been through a JSON codec already.
	return Pack(text)
}

// UnpackManifests reads what PackManifests wrote.
func UnpackManifests(packed string) ([]Manifest, error) {
	return Unpack[[]Manifest](packed, maxManifestBytes)
}

// Run says for which occasion a hook's work was written.
type Run struct {
	// ID differs whenever the hook has to run again.
	ID     string                `json:"id"`
	Event  helmrelease.HookEvent `json:"event"`
	Number int                   `json:"number,omitempty"`
	// Attempt differs whenever a hook that has failed is to be tried again.
	Attempt string `json:"attempt,omitempty"`
	// Leftover is true when an earlier run's object was there, with no owner. The work deletes that, and is then written again.
	Leftover bool `json:"leftover,omitempty"`
}
