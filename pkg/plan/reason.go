package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/berth-addon/berth/internal/resolve"
)

// Reason is the reason of a condition or an event.
type Reason string

// Errors. Each is Degraded at once.
const (
	AddonUnregistered            = Reason(resolve.AddonUnregistered)
	AddonSelfManaged             = Reason(resolve.AddonSelfManaged)
	ClusterNotFound              = Reason(resolve.ClusterNotFound)
	ConfigNotFound               = Reason(resolve.ConfigNotFound)
	ConfigUnsupported            = Reason(resolve.ConfigUnsupported)
	ConfigInvalid                = Reason(resolve.ConfigInvalid)
	FactMissing                  = Reason(resolve.FactMissing)
	ValuesNotFound               = Reason(resolve.ValuesNotFound)
	ValuesUnreadable             = Reason(resolve.ValuesUnreadable)
	ValuesInvalid                = Reason(resolve.ValuesInvalid)
	DependencyUnknown            = Reason(resolve.DependencyUnknown)
	DependencyCycle              = Reason(resolve.DependencyCycle)
	SourceUnavailable     Reason = "SourceUnavailable"
	RenderFailed          Reason = "RenderFailed"
	CodeFailed            Reason = "CodeFailed"
	WriteFailed           Reason = "WriteFailed"
	NamespaceOwnerMissing Reason = "NamespaceOwnerMissing"
	AgentStalled          Reason = "AgentStalled"
	CertificateExpired    Reason = "CertificateExpired"
	HookFailed            Reason = "HookFailed"
	RolledBack            Reason = "RolledBack"
	ClaimsRenamed         Reason = "ClaimsRenamed"
	ObjectConflict        Reason = "ObjectConflict"
	// FinalizerLeft is that of an MCA whose deletion waits for a manager that has gone.
	FinalizerLeft Reason = "FinalizerLeft"
	// RegistrationFailed alone is Degraded only after registrationGrace.
	RegistrationFailed Reason = "RegistrationFailed"
)

// Waits. Each but WaitingForRollout and WaitingForDependency is Degraded once it has lasted too long.
const (
	NotConfigured               = Reason(resolve.NotConfigured)
	WaitingForRollout           = Reason(resolve.WaitingForRollout)
	WaitingForDependency        = Reason(resolve.WaitingForDependency)
	ProtectionPending    Reason = "ProtectionPending"
	NamespaceUnusable    Reason = "NamespaceUnusable"
	WorksTerminating     Reason = "WorksTerminating"
	ApplyFailed          Reason = "ApplyFailed"
	AgentUnready         Reason = "AgentUnready"
	OwnerOutdated        Reason = "OwnerOutdated"
	Applying             Reason = "Applying"
	CRDTerminating       Reason = "CRDTerminating"
	HookRunning          Reason = "HookRunning"
	EarlierHookRunning   Reason = "EarlierHookRunning"
	ClaimsOwned          Reason = "ClaimsOwned"
	ResourcesTerminating Reason = "ResourcesTerminating"
	KindMissing          Reason = "KindMissing"
	LookFailed           Reason = "LookFailed"
)

// Reasons of healthy conditions, and of events.
const (
	AgentReady            Reason = "AgentReady"
	MoveHeld              Reason = "MoveHeld"
	SettingsIgnored       Reason = "SettingsIgnored"
	AsExpected            Reason = "AsExpected"
	Applied               Reason = "Applied"
	Registered            Reason = "Registered"
	NoPods                Reason = "NoPods"
	NamespaceResolved     Reason = "NamespaceResolved"
	AgentMoved            Reason = "AgentMoved"
	TakenOver             Reason = "TakenOver"
	Adopted               Reason = "Adopted"
	HandedBack            Reason = "HandedBack"
	LabelsRestored        Reason = "LabelsRestored"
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
	return r == NotConfigured || r == WaitingForRollout || r == WaitingForDependency || r == OwnerOutdated || r.onCluster()
}

// onCluster reports whether only the managed cluster can end this wait.
func (r Reason) onCluster() bool {
	return slices.Contains([]Reason{
		ProtectionPending, NamespaceUnusable, WorksTerminating, ApplyFailed, AgentUnready,
		Applying, CRDTerminating, HookRunning, EarlierHookRunning, ClaimsOwned, ResourcesTerminating, KindMissing, LookFailed,
	}, r)
}

// grace returns how long the trouble may last before it is Degraded.
func (r Reason) grace(patience time.Duration) time.Duration {
	switch {
	case r == ApplyFailed || r == KindMissing:
		// Works are applied in no order, so at first a namespace, a CRD or a right may be missing.
		return patience / 10
	case r == OwnerOutdated:
		// Until the next poll, feedback still names an owner that has let go. More patience would eat into the hour.
		return min(patience, feedbackLag)
	case r == RegistrationFailed:
		return min(patience, registrationGrace)
	case r.Waiting():
		return patience
	}
	return 0
}

// sentence makes an error's text, which may quote a whole template, fit to show.
func sentence(text string) string {
	text = shortened(text, 2000)
	if text != "" && 'a' <= text[0] && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimRight(text, ". \n") + "."
}

// shortened cuts the middle out of a long text. An error names its object first, and its cause last.
func shortened(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest/3]+" ... "+text[len(text)-longest*2/3:], "")
}
