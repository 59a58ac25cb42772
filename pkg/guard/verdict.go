package guard

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// VerdictAnnotation is where the cleanup Job writes its verdict, on itself.
const VerdictAnnotation = "berth.dev/verdict"

// Reason says why a namespace was deleted or kept.
type Reason string

// The reasons. Only Empty deletes.
const (
	Empty             Reason = "Empty"
	InUse             Reason = "InUse"
	NotCreatedByAddon Reason = "NotCreatedByAddon"
	Replaced          Reason = "Replaced"
	SurveyIncomplete  Reason = "SurveyIncomplete"
	Expired           Reason = "Expired"
	SweepFailed       Reason = "SweepFailed"
	PolicyNever       Reason = "PolicyNever"
	SystemNamespace   Reason = "SystemNamespace"
	NoSweepImage      Reason = "NoSweepImage"
	Detaching         Reason = "Detaching"
	AddonRemoved      Reason = "AddonRemoved"
	HandedBack        Reason = "HandedBack"
	Gone              Reason = "Gone"
	Unclaimed         Reason = "Unclaimed"
)

var explanations = map[Reason]string{
	Empty:             "Berth created it and it was empty",
	InUse:             "it holds objects that are not the addon's",
	NotCreatedByAddon: "it existed before the addon",
	Replaced:          "it is no longer the namespace that Berth created",
	SurveyIncomplete:  "not everything in it could be listed",
	Expired:           "the cleanup Job did not finish in time",
	SweepFailed:       "the cleanup Job failed",
	PolicyNever:       "the cleanup policy is Never",
	SystemNamespace:   "it belongs to the platform",
	NoSweepImage:      "the manager knows no image for the cleanup Job; set --sweep-image",
	Detaching:         "the cluster is being detached",
	AddonRemoved:      "the ClusterManagementAddOn was deleted",
	HandedBack:        "the addon was handed back",
	Gone:              "it does not exist, or is already being deleted",
	Unclaimed:         "the cluster has not yet reported whether Berth created it",
}

// Explain completes "The namespace is kept because ...".
func (r Reason) Explain() string {
	return explanations[r]
}

// Verdict says whether a namespace may go. The zero value keeps it.
type Verdict struct {
	Delete bool   `json:"delete"`
	Reason Reason `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

// Describe says what became of the namespace.
func (v Verdict) Describe(namespace string) string {
	because := v.Reason.Explain()
	if v.Detail != "" {
		because += ": " + v.Detail
	}
	switch {
	case v.Delete:
		return fmt.Sprintf("Deleted namespace %s: %s.", namespace, because)
	case v.Reason == Gone:
		return fmt.Sprintf("Left namespace %s alone: %s.", namespace, because)
	}
	return fmt.Sprintf("Kept namespace %s because %s.", namespace, because)
}

// Reserved reports whether a namespace belongs to Kubernetes, OpenShift or OCM, whoever created it.
func Reserved(namespace string) bool {
	return namespace == "default" || strings.HasPrefix(namespace, "kube-") ||
		strings.HasPrefix(namespace, "openshift") || strings.HasPrefix(namespace, "open-cluster-management")
}

// allowance is how long the Job has.
func (r Record) allowance() time.Duration {
	return r.Sweep.Expires.Sub(r.Since)
}

// deadline is when the hub stops waiting. It is later than the Job's expiry, so that a verdict
// given at the last moment still arrives.
func (r Record) deadline() time.Time {
	return r.Sweep.Expires.Add(r.allowance() / 5)
}

// outcome returns the result of the sweep, once there is one.
func (g progress) outcome() (Verdict, bool) {
	job, _ := g.Work.Entry(g.record.jobID())
	var verdict Verdict
	if json.Unmarshal([]byte(job.Feedback.Text("verdict")), &verdict) == nil && verdict.Reason.Explain() != "" {
		return verdict, true
	}
	stalled := job.Health().Stalled
	switch {
	case stalled == "" && g.Now.Before(g.record.deadline()):
		return Verdict{}, false
	case g.sight.Missing || g.sight.Terminating:
		return Verdict{Reason: Gone}, true
	case stalled != "" && g.Now.Before(g.record.Sweep.Expires):
		return Verdict{Reason: SweepFailed, Detail: fmt.Sprintf("%s %s", job.ID, stalled)}, true
	case job.Failure != "":
		return Verdict{Reason: Expired, Detail: "it could not be created: " + job.Failure}, true
	case !job.Acknowledged:
		return Verdict{Reason: Expired, Detail: "the cluster did not answer"}, true
	}
	return Verdict{Reason: Expired, Detail: "check that the cluster can pull " + g.record.Sweep.Image + " and schedule it"}, true
}
