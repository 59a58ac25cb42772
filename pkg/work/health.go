package work

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Health is how one object is doing. The zero value is healthy.
type Health struct {
	// Unready says why the object does not run its manifest yet.
	Unready string
	// Stalled says why waiting will not help.
	Stalled string
}

// Health judges a workload by its feedback. Objects of other kinds are healthy, unless the definition checks them.
func (e Entry) Health() Health {
	switch cause := e.Cause(); cause.Problem {
	case "":
		return Health{}
	case stored.Failed, stored.NoProgress:
		return Health{Unready: cause.Predicate(), Stalled: cause.Predicate()}
	default:
		return Health{Unready: cause.Predicate()}
	}
}

// Cause returns why the object does not run its manifest, by the rules of kstatus.
func (e Entry) Cause() (cause stored.Cause) {
	workload, builtIn := workloadKinds[e.ID.GroupKind()]
	switch {
	case !e.IsWorkload():
		return cause
	case e.Missing:
		cause.Problem = stored.Absent
	case !e.fresh():
		cause.Problem = stored.Unobserved
	case builtIn:
		cause = workload.judge(e)
	}
	if cause = cmp.Or(cause, e.failedCheck()); cause.Problem == "" {
		return cause
	}
	if cause.Object = e.ID; cause.Detail == "" && slices.Contains(aboutPods, cause.Problem) || cause.Problem == stored.Failed {
		cause.Images = e.images()
	}
	return cause
}

// aboutPods are the problems that an image may be to blame for.
var aboutPods = []stored.Problem{stored.NotReady, stored.NotUpdated, stored.OldPods, stored.NoProgress, stored.Running}

func (e Entry) images() string {
	spec, _ := manifest.PodSpec(e.Object())
	var images []string
	for _, list := range []string{"initContainers", "containers"} {
		containers, _ := spec[list].([]any)
		for _, container := range containers {
			fields, _ := container.(map[string]any)
			if image, _ := fields["image"].(string); image != "" && !slices.Contains(images, image) {
				images = append(images, image)
			}
		}
	}
	return strings.Join(images, ", ")
}

// IsWorkload reports whether the object has a health of its own.
func (e Entry) IsWorkload() bool {
	_, builtIn := workloadKinds[e.ID.GroupKind()]
	return builtIn || e.checks.condition || e.checks.expression
}

// RunsToCompletion reports whether an object is a Job or a Pod.
func RunsToCompletion(id manifest.ID) bool {
	return id.GroupKind() == jobKind || id.GroupKind() == podKind
}

// Completed reports whether a Job or a Pod has succeeded. That stays true when it is deleted.
func (e Entry) Completed() bool {
	return e.Feedback.Text("Complete") == "True" || e.ID.GroupKind() == podKind && e.Feedback.Text("Phase") == "Succeeded"
}

// Outcome returns why a Job or a Pod has not succeeded.
func (e Entry) Outcome() stored.Cause {
	cause := stored.Cause{Object: e.ID, Problem: stored.Running}
	switch f := e.Feedback; {
	case f.Text("Generation")+f.Text("Phase") != "" && !e.fresh():
		return stored.Cause{Object: e.ID, Problem: stored.Preexisting}
	case e.Completed():
		return stored.Cause{}
	case f.Text("Failed") != "" || f.Text("Phase") == "Failed":
		cause.Problem, cause.Detail = stored.Failed, f.Text("Failed")
	}
	cause.Images = e.images()
	return cause
}

// Working reports whether a Job or a Pod has a container that runs.
func (e Entry) Working() bool {
	return !e.Missing && e.Outcome().Problem == stored.Running && (e.Feedback.count("ReadyPods") > 0 || e.Feedback.Text("Phase") == "Running")
}

// Unscheduled reports whether the object is a DaemonSet that no node matches.
func (e Entry) Unscheduled() bool {
	return e.ID.GroupKind() == daemonSetKind && e.Cause().Problem == "" && e.Feedback.count("WantedReplicas") == 0
}

// Scheduled reports whether the object is a DaemonSet that has a Pod.
func (e Entry) Scheduled() bool {
	return e.ID.GroupKind() == daemonSetKind && e.Feedback.count("ReadyReplicas") > 0
}

// Immutable reports whether the cluster has refused to change a workload in place.
func (e Entry) Immutable() bool {
	_, builtIn := workloadKinds[e.ID.GroupKind()]
	// The API server gives no code for these, only the words of its validation.
	return (builtIn || e.ID.Group == "apps") && slices.ContainsFunc(
		[]string{"field is immutable", "updates to statefulset spec for fields other than", "pod updates may not"},
		func(words string) bool { return strings.Contains(e.Failure, words) })
}

var (
	daemonSetKind   = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	statefulSetKind = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
	jobKind         = schema.GroupKind{Group: "batch", Kind: "Job"}
	podKind         = schema.GroupKind{Kind: "Pod"}
)

// JobFeedback is what Health needs to know of a Job.
func JobFeedback() []workv1.JsonPath {
	return []workv1.JsonPath{
		{Name: "Complete", Path: `.status.conditions[?(@.type=="Complete")].status`},
		{Name: "Failed", Path: `.status.conditions[?(@.type=="Failed")].reason`},
	}
}
