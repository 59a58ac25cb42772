package stored

import (
	"fmt"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Problem is a way in which an object is not healthy.
type Problem string

// The problems.
const (
	Absent      Problem = "Absent"
	Refused     Problem = "Refused"
	Unobserved  Problem = "Unobserved"
	NotCreated  Problem = "NotCreated"
	NotUpdated  Problem = "NotUpdated"
	NotReady    Problem = "NotReady"
	OldPods     Problem = "OldPods"
	NoProgress  Problem = "NoProgress"
	Unscheduled Problem = "Unscheduled"
	Running     Problem = "Running"
	Failed      Problem = "Failed"
	Preexisting Problem = "Preexisting"
	NoOperator  Problem = "NoOperator"
	CheckFails  Problem = "CheckFails"
	NotRenewed  Problem = "NotRenewed"
	// Requested is no object's: someone asked to go back.
	Requested Problem = "Requested"
)

// Cause says why an object is not healthy. The zero value is that of a healthy one.
type Cause struct {
	Object  manifest.ID `json:"object,omitzero"`
	Problem Problem     `json:"problem"`
	// Have and Want count Pods.
	Have int64 `json:"have,omitempty"`
	Want int64 `json:"want,omitempty"`
	// Detail quotes the cluster, and Images the object.
	Detail string `json:"detail,omitempty"`
	Images string `json:"images,omitempty"`
}

// Predicate completes a sentence that starts with the object.
func (c Cause) Predicate() string {
	counts := fmt.Sprintf("has %d of %d Pods", c.Have, c.Want)
	text := map[Problem]string{
		Absent: "does not exist", Refused: "was refused by the managed cluster", Unobserved: "has not started",
		NotCreated: counts + " created; a quota or Pod security may refuse them", NotUpdated: counts + " updated", NotReady: counts + " ready",
		OldPods: "still runs old Pods, as the new ones are not ready", NoProgress: "has not rolled out within its progress deadline",
		Unscheduled: "has no Pod, as no node matches it", Running: "has not completed", Failed: "has failed",
		Preexisting: "existed already, and so has not run", NoOperator: "has installed no operator", CheckFails: "does not pass its health check",
		NotRenewed: "is not being renewed",
	}[c.Problem]
	if c.Problem == NotReady && c.Have == 0 && c.Want <= 1 {
		text = "has no ready Pod"
	}
	if c.Detail != "" {
		text += " (" + c.Detail + ")"
	}
	if c.Images != "" {
		text += "; it uses " + c.Images
	}
	return text
}

// String is a sentence.
func (c Cause) String() string {
	if c.Problem == Requested {
		return "Someone asked for that."
	}
	return c.Object.String() + " " + c.Predicate() + "."
}
