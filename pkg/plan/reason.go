package plan

import (
	"fmt"
	"time"
)

// Reason is the reason of a condition or an event.
type Reason string

// Errors. Each is Degraded at once.
const (
	AddonUnregistered     Reason = "AddonUnregistered"
	AddonSelfManaged      Reason = "AddonSelfManaged"
	ClusterNotFound       Reason = "ClusterNotFound"
	ConfigNotFound        Reason = "ConfigNotFound"
	ConfigUnsupported     Reason = "ConfigUnsupported"
	ConfigInvalid         Reason = "ConfigInvalid"
	SourceUnavailable     Reason = "SourceUnavailable"
	RenderFailed          Reason = "RenderFailed"
	WriteFailed           Reason = "WriteFailed"
	NamespaceOwnerMissing Reason = "NamespaceOwnerMissing"
	AgentStalled          Reason = "AgentStalled"
	CertificateExpired    Reason = "CertificateExpired"
)

// Waits. Each but WaitingForRollout is Degraded once it has lasted too long.
const (
	NotConfigured     Reason = "NotConfigured"
	WaitingForRollout Reason = "WaitingForRollout"
	ProtectionPending Reason = "ProtectionPending"
	NamespaceUnusable Reason = "NamespaceUnusable"
	WorksTerminating  Reason = "WorksTerminating"
	ApplyFailed       Reason = "ApplyFailed"
	AgentUnready      Reason = "AgentUnready"
	OwnerOutdated     Reason = "OwnerOutdated"
)

// Reasons of healthy conditions, and of events.
const (
	AgentReady            Reason = "AgentReady"
	MoveHeld              Reason = "MoveHeld"
	AsExpected            Reason = "AsExpected"
	Applied               Reason = "Applied"
	Applying              Reason = "Applying"
	NamespaceResolved     Reason = "NamespaceResolved"
	AgentMoved            Reason = "AgentMoved"
	TakenOver             Reason = "TakenOver"
	NamespaceKept         Reason = "NamespaceKept"
	NamespaceDeleted      Reason = "NamespaceDeleted"
	ConversionWebhookGone Reason = "ConversionWebhookGone"
)

// Trouble is an error or a wait.
type Trouble struct {
	Reason  Reason
	Message string
}

func (t *Trouble) Error() string {
	return t.Message
}

func trouble(reason Reason, format string, args ...any) *Trouble {
	return &Trouble{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Waiting reports whether the reason is one that normally passes by itself.
func (r Reason) Waiting() bool {
	return r == NotConfigured || r == WaitingForRollout || r == OwnerOutdated || r.onCluster()
}

// onCluster reports whether only the managed cluster can end this wait.
func (r Reason) onCluster() bool {
	return r == ProtectionPending || r == NamespaceUnusable || r == WorksTerminating || r == ApplyFailed || r == AgentUnready
}

// grace returns how long the trouble may last before it is Degraded.
func (r Reason) grace(patience time.Duration) time.Duration {
	switch {
	case r == ApplyFailed:
		// Works are applied in no order, so at first a namespace, a CRD or a right may be missing.
		return patience / 10
	case r == OwnerOutdated:
		// Until the next poll, feedback still names an owner that has let go. More patience would eat into the hour.
		return min(patience, feedbackLag)
	case r.Waiting():
		return patience
	}
	return 0
}
