package fleet

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

func reporting(conditions ...metav1.Condition) func(*world) {
	return func(w *world) { w.mca("demo", "a").Status.Conditions = conditions }
}

func guarded(namespace string, phase guard.Phase, age time.Duration) func(*world) {
	return func(w *world) {
		w.guard("a", guard.Record{Version: 1, Namespace: namespace, Phase: phase, Marker: "marker"}, now.Add(-age))
	}
}

var _ = DescribeTable("A status row", func(change func(*world), state plan.State, problem string, activity ...string) {
	w := newWorld(deployment)
	w.install("a", true, w.config("a", "own", in("blue"))...)
	reporting(metav1.Condition{Type: "Available", Status: "True", Message: "It runs."})(w)
	installing := Row{
		Cluster: "a", Addon: "demo", State: plan.Available, Namespace: "blue", ChosenBy: "config a/own", Version: "1.0.0", Message: "It runs.",
		Stage: "objects, until healthy", Since: now,
	}
	Expect(w.Status([]string{"demo"}, nil)).To(ConsistOf(installing))

	change(w)

	Expect(w.Status([]string{"demo"}, nil)).To(HaveExactElements(And(
		HaveField("State", state), HaveField("Problem", MatchRegexp("^"+problem+"$")), HaveField("Activity", ConsistOf(activity)))))
},
	Entry("gives the cause of Degraded", reporting(metav1.Condition{Type: "Degraded", Status: "True", Message: "Broken."}), plan.Degraded, "Broken."),
	Entry("prefers Berth's reason to OCM's", reporting(
		metav1.Condition{Type: "Progressing", Status: "True", Message: "installing..."}, metav1.Condition{Type: "Available", Status: "False", Message: "No Pod."},
	), plan.Progressing, "No Pod."),
	Entry("takes no change that is under way for a problem", reporting(
		metav1.Condition{Type: "Progressing", Status: "True", Message: "configs mismatch"}, metav1.Condition{Type: "Available", Status: "True"},
	), plan.Progressing, ""),
	Entry("says when nobody has reported", reporting(), plan.Unknown, "No manager .*"),
	Entry("gives a failure that only the controller has seen", reporting(
		metav1.Condition{Type: "Available", Status: "True"}, metav1.Condition{Type: "ManifestApplied", Status: "False", Reason: "ApplyFailed", Message: "A CRD."},
	), plan.Available, "A CRD."),
	Entry("names the object that failed", func(w *world) {
		for _, stored := range w.Works["a"] {
			if stored.Role() == work.Agent {
				stored.Entries[0].Failure = "over quota"
			}
		}
	}, plan.Available, "The managed cluster refused Deployment blue/agent, .*: over quota"),
	Entry("shows a destination that is being claimed", guarded("red", guard.Claiming, 0), plan.Available, "", "moving to red"),
	Entry("shows one that has been claimed", guarded("red", guard.Holding, -time.Hour), plan.Available, "", "moving to red"),
	Entry("shows a namespace that was left", guarded("red", guard.Holding, time.Hour), plan.Available, "", "waiting to clean up red"),
	Entry("shows a sweep", guarded("red", guard.Sweeping, time.Hour), plan.Available, "", "cleaning up red"),
	Entry("outlives the addon", func(w *world) { clear(w.MCAs) }, plan.Removing, "", "removing its objects", "waiting to clean up blue"),
)
