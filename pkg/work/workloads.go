package work

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
)

// workloadKind is what to ask about the objects of one kind, and how to judge the answer.
type workloadKind struct {
	feedback []workv1.JsonPath
	judge    func(Entry) stored.Cause
}

var generationFeedback = []workv1.JsonPath{
	stampFeedback, {Name: "Generation", Path: ".metadata.generation"}, {Name: "ObservedGeneration", Path: ".status.observedGeneration"},
}

func asking(paths ...workv1.JsonPath) []workv1.JsonPath {
	return slices.Clip(slices.Concat(generationFeedback, paths))
}

// The names ReadyReplicas and installedCSV are also those in inherited works, so an agent stays
// Available while it is taken over.
var workloadKinds = map[schema.GroupKind]workloadKind{
	deploymentKind: {asking([]workv1.JsonPath{
		replicasFeedback,
		{Name: "Replicas", Path: ".status.replicas"},
		{Name: "UpdatedReplicas", Path: ".status.updatedReplicas"},
		{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
		{Name: "AvailableReplicas", Path: ".status.availableReplicas"},
		{Name: "Progress", Path: `.status.conditions[?(@.type=="Progressing")].reason`},
		{Name: "ReplicaFailure", Path: `.status.conditions[?(@.type=="ReplicaFailure")].message`},
	}...), judgeDeployment},
	statefulSetKind: {asking([]workv1.JsonPath{
		replicasFeedback,
		{Name: "Replicas", Path: ".status.replicas"},
		{Name: "UpdatedReplicas", Path: ".status.updatedReplicas"},
		{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
		{Name: "Strategy", Path: ".spec.updateStrategy.type"},
		{Name: "Partition", Path: ".spec.updateStrategy.rollingUpdate.partition"},
	}...), judgeEveryPod},
	daemonSetKind: {asking([]workv1.JsonPath{
		{Name: "WantedReplicas", Path: ".status.desiredNumberScheduled"},
		{Name: "Replicas", Path: ".status.currentNumberScheduled"},
		{Name: "UpdatedReplicas", Path: ".status.updatedNumberScheduled"},
		{Name: "ReadyReplicas", Path: ".status.numberReady"},
		{Name: "AvailableReplicas", Path: ".status.numberAvailable"},
		{Name: "Strategy", Path: ".spec.updateStrategy.type"},
	}...), judgeEveryPod},
	jobKind: {asking(append(JobFeedback(), workv1.JsonPath{Name: "ReadyPods", Path: ".status.ready"})...), judgeJob},
	podKind: {asking([]workv1.JsonPath{
		{Name: "Phase", Path: ".status.phase"},
		{Name: "Ready", Path: `.status.conditions[?(@.type=="Ready")].status`},
	}...), judgePod},
	{Group: "operators.coreos.com", Kind: "Subscription"}: {[]workv1.JsonPath{{Name: "installedCSV", Path: ".status.installedCSV"}}, judgeSubscription},
}

func pods(problem stored.Problem, have, want int64) stored.Cause {
	return stored.Cause{Problem: problem, Have: have, Want: want}
}

// counted is false while the feedback is that which another manager or release asked for.
func (f Feedback) counted() bool {
	return f.Text("Generation") != ""
}

// onlyScaling reports whether an autoscaled workload has a ready Pod and no old one. If every Pod that an
// autoscaler adds counted against its health, the addon's status would follow the cluster's load.
func (e Entry) onlyScaling() bool {
	f := e.Feedback
	rolledOut := f.Text("Progress") == "" || f.Text("Progress") == "NewReplicaSetAvailable"
	return e.scaledByProgram() && e.leavesReplicas() && rolledOut && f.count("ReadyReplicas") > 0 && f.count("UpdatedReplicas") >= f.count("Replicas")
}

func judgeDeployment(e Entry) (cause stored.Cause) {
	f := e.Feedback
	wanted, all, updated, ready := f.count("WantedReplicas"), f.count("Replicas"), f.count("UpdatedReplicas"), f.count("ReadyReplicas")
	switch {
	case f.count("ObservedGeneration") < f.count("Generation"):
		return stored.Cause{Problem: stored.Unobserved}
	case f.Text("Progress") == "ProgressDeadlineExceeded":
		cause.Problem = stored.NoProgress
	case !f.counted() && (ready > 0 || f.Text("WantedReplicas") == "0"), e.onlyScaling():
		return cause
	case !f.counted() || ready == 0 && wanted > 0:
		cause = pods(stored.NotReady, 0, wanted)
	case all > updated && updated > 0:
		cause.Problem = stored.OldPods
	case updated < wanted:
		cause = pods(stored.NotUpdated, updated, wanted)
	case min(ready, f.count("AvailableReplicas")) < wanted:
		cause = pods(stored.NotReady, min(ready, f.count("AvailableReplicas")), wanted)
	default:
		return cause
	}
	cause.Detail = f.Text("ReplicaFailure")
	return cause
}

func judgeEveryPod(e Entry) stored.Cause {
	f := e.Feedback
	wanted, ready, all := f.count("WantedReplicas"), f.count("ReadyReplicas"), f.count("Replicas")
	toUpdate := wanted - f.count("Partition")
	if e.ID.GroupKind() == daemonSetKind && f.counted() {
		ready = min(ready, f.count("AvailableReplicas"))
	}
	switch {
	case f.count("ObservedGeneration") < max(1, f.count("Generation")):
		return stored.Cause{Problem: stored.Unobserved}
	case e.onlyScaling():
	case f.counted() && all < wanted && ready == all:
		return pods(stored.NotCreated, all, wanted)
	case ready < wanted:
		return pods(stored.NotReady, ready, wanted)
	case f.counted() && f.Text("Strategy") != "OnDelete" && f.count("UpdatedReplicas") < toUpdate:
		return pods(stored.NotUpdated, f.count("UpdatedReplicas"), toUpdate)
	}
	return stored.Cause{}
}

func judgeJob(e Entry) stored.Cause {
	switch f := e.Feedback; {
	case e.Completed():
		return stored.Cause{}
	case f.Text("Failed") != "":
		return stored.Cause{Problem: stored.Failed, Detail: f.Text("Failed")}
	}
	return stored.Cause{Problem: stored.Running}
}

func judgePod(e Entry) stored.Cause {
	switch f := e.Feedback; {
	case !e.checks.complete || e.Completed() || f.Text("Ready") == "True":
		return stored.Cause{}
	case f.Text("Phase") == "Failed":
		return stored.Cause{Problem: stored.Failed}
	}
	return stored.Cause{Problem: stored.NotReady}
}

func judgeSubscription(e Entry) (cause stored.Cause) {
	if e.Feedback.Text("installedCSV") == "" {
		cause.Problem = stored.NoOperator
	}
	return cause
}
