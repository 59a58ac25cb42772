package work

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Health is how one object is doing. The zero value is healthy.
type Health struct {
	// Unready says why the object does not serve yet.
	Unready string
	// Stalled says why waiting will not help.
	Stalled string
}

type probe struct {
	feedback []workv1.JsonPath
	judge    func(Feedback) Health
}

// The names ReadyReplicas and installedCSV are also those in inherited works, so an agent stays
// Available while it is taken over.
var probes = map[schema.GroupKind]probe{
	{Group: "apps", Kind: "Deployment"}: {
		feedback: []workv1.JsonPath{
			{Name: "WantedReplicas", Path: ".spec.replicas"},
			{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
			{Name: "Progress", Path: `.status.conditions[?(@.type=="Progressing")].reason`},
		},
		judge: judgeDeployment,
	},
	{Group: "apps", Kind: "StatefulSet"}: {
		feedback: []workv1.JsonPath{
			{Name: "WantedReplicas", Path: ".spec.replicas"},
			{Name: "ReadyReplicas", Path: ".status.readyReplicas"},
			{Name: "ObservedGeneration", Path: ".status.observedGeneration"},
		},
		judge: judgeEveryPod,
	},
	{Group: "apps", Kind: "DaemonSet"}: {
		feedback: []workv1.JsonPath{
			{Name: "WantedReplicas", Path: ".status.desiredNumberScheduled"},
			{Name: "ReadyReplicas", Path: ".status.numberReady"},
			{Name: "ObservedGeneration", Path: ".status.observedGeneration"},
		},
		judge: judgeEveryPod,
	},
	{Group: "batch", Kind: "Job"}: {feedback: JobFeedback(), judge: judgeJob},
	{Group: "operators.coreos.com", Kind: "Subscription"}: {
		feedback: []workv1.JsonPath{{Name: "installedCSV", Path: ".status.installedCSV"}},
		judge:    judgeSubscription,
	},
}

// JobFeedback is what Health needs to know of a Job.
func JobFeedback() []workv1.JsonPath {
	return []workv1.JsonPath{
		{Name: "Complete", Path: `.status.conditions[?(@.type=="Complete")].status`},
		{Name: "Failed", Path: `.status.conditions[?(@.type=="Failed")].reason`},
	}
}

// Health judges a workload by its feedback. Objects of other kinds are healthy.
func (e Entry) Health() Health {
	probe, isWorkload := probes[e.ID.GroupKind()]
	switch {
	case !isWorkload:
		return Health{}
	case e.Missing:
		return Health{Unready: "does not exist"}
	}
	return probe.judge(e.Feedback)
}

func judgeDeployment(f Feedback) Health {
	var health Health
	if f.count("ReadyReplicas") == 0 && f.Text("WantedReplicas") != "0" {
		health.Unready = "has no ready Pod"
	}
	// The Pods of the previous template may still be ready, and would hide a rollout that is stuck.
	if f.Text("Progress") == "ProgressDeadlineExceeded" {
		health.Stalled = "has not rolled out within its progress deadline"
	}
	return health
}

func judgeEveryPod(f Feedback) Health {
	switch ready, wanted := f.count("ReadyReplicas"), f.count("WantedReplicas"); {
	case f.count("ObservedGeneration") == 0:
		return Health{Unready: "has not started"}
	case ready < wanted:
		return Health{Unready: fmt.Sprintf("has %d of %d Pods ready", ready, wanted)}
	}
	return Health{}
}

func judgeJob(f Feedback) Health {
	switch {
	case f.Text("Complete") == "True":
		return Health{}
	case f.Text("Failed") != "":
		failed := "has failed (" + f.Text("Failed") + ")"
		return Health{Unready: failed, Stalled: failed}
	}
	return Health{Unready: "has not completed"}
}

func judgeSubscription(f Feedback) Health {
	if f.Text("installedCSV") == "" {
		return Health{Unready: "has installed no operator"}
	}
	return Health{}
}

// IsWorkload reports whether the object has a health of its own.
func (e Entry) IsWorkload() bool {
	_, probed := probes[e.ID.GroupKind()]
	return probed
}
