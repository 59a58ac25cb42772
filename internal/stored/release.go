package stored

import (
	"time"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Release identifies the objects that the works hold. It is zero in a state of version 1.
type Release struct {
	// Number is the chart's .Release.Revision.
	Number int `json:"number,omitempty"`
	// Input hashes what people wrote, and Source the addon's author's part of that. Only a new Input runs hooks.
	Input  string `json:"input,omitempty"`
	Source string `json:"source,omitempty"`
	// Output hashes what was rendered, which a new Berth or Kubernetes can change as well.
	Output string `json:"output,omitempty"`
	// Version is the chart's, for people to read. It enters no hash.
	Version string `json:"version,omitempty"`
	// Installing is true until the first release in a namespace has been healthy and has run its hooks.
	Installing bool `json:"installing,omitempty"`
	// Healthy is true once it has been, and so can be gone back to.
	Healthy bool `json:"healthy,omitempty"`
	// Hooks is true when the chart has any.
	Hooks bool `json:"hooks,omitempty"`
	// OldHooks is true while the works may hold hook Jobs, as those with a state of version 1 did.
	OldHooks bool `json:"oldHooks,omitempty"`
}

// Progress is what outlasts a release.
type Progress struct {
	// Serial grows with each new state. Works are written one by one, and the highest counts.
	Serial int `json:"serial,omitempty"`
	// Change is nil when none is under way or has failed.
	Change *Change `json:"change,omitempty"`
	// Previous is the last healthy state, from the first write of a change until that has succeeded.
	// Backup is the digest of its objects.
	Previous *State `json:"previous,omitempty"`
	Backup   string `json:"backup,omitempty"`
	// Migrated is true when an upgrade hook may have changed data since then.
	Migrated bool `json:"migrated,omitempty"`
	// Latest is the highest release number that was tried.
	Latest int `json:"latest,omitempty"`
	// DeleteHooks is true for an installation that Berth made when it already ran those.
	DeleteHooks bool `json:"deleteHooks,omitempty"`
	// Retry and Rollback are the last requests that were heard.
	Retry    string `json:"retry,omitempty"`
	Rollback string `json:"rollback,omitempty"`
	// Left are the objects that the last change left on the cluster, since they may hold data or are kept workloads.
	Left []manifest.ID `json:"left,omitempty"`
	// Adopted are the objects that were taken over since the last healthy state. Going back leaves them on the cluster.
	Adopted []manifest.ID `json:"adopted,omitempty"`
	// HelmRelease names the one that was adopted.
	HelmRelease string `json:"helmRelease,omitempty"`
	// Answers are the cluster's to the chart's questions, packed. They stand until the input or Retry differs from AskedFor.
	Answers  string `json:"answers,omitempty"`
	AskedFor string `json:"askedFor,omitempty"`
}

// ChangeKind decides which hooks a change runs.
type ChangeKind string

// The kinds of change. A move installs, and a refresh runs no hook.
const (
	Install ChangeKind = "Install"
	Move    ChangeKind = "Move"
	Upgrade ChangeKind = "Upgrade"
	Refresh ChangeKind = "Refresh"
)

// ChangePhase says which objects the works are to hold.
type ChangePhase string

// The phases: the objects from before, the new ones, and the last healthy ones.
const (
	Preparing   ChangePhase = "Preparing"
	Deploying   ChangePhase = "Deploying"
	RollingBack ChangePhase = "RollingBack"
)

// Change is the way to a release.
type Change struct {
	Kind  ChangeKind  `json:"kind"`
	Phase ChangePhase `json:"phase"`
	Since time.Time   `json:"since"`
	// Namespace, Number, Input and Output are those of the release.
	Namespace string `json:"namespace"`
	Number    int    `json:"number"`
	Input     string `json:"input"`
	Output    string `json:"output"`
	// NewSource is true when the chart or the definition has changed, which lets a completed Job run again.
	NewSource bool `json:"newSource,omitempty"`
	// Moving is true when the works may hold Pods in another of the addon's namespaces.
	Moving bool `json:"moving,omitempty"`
	// Scheduled are the DaemonSets that had Pods before.
	Scheduled []manifest.ID `json:"scheduled,omitempty"`
	// Replaced are the objects that were deleted so as to be created again. That is tried once.
	Replaced []manifest.ID `json:"replaced,omitempty"`
	// Overdue is when the deadline passed, and the cluster was asked to show that it is online.
	Overdue time.Time `json:"overdue,omitzero"`
	// Failure is why the change was given up.
	Failure Cause `json:"failure,omitzero"`
}

// In reports whether there is a change, and it is in this phase.
func (c *Change) In(phase ChangePhase) bool {
	return c != nil && c.Phase == phase
}

// Failed reports whether there is a change, and it was given up.
func (c *Change) Failed() bool {
	return c != nil && c.Failure.Problem != ""
}
