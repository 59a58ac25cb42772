package work_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("Observe", func() {
	DescribeTable("takes a manifest as acknowledged only at the work's generation",
		func(onWork, onManifest int, want bool) {
			w := answered(inherited(configMap("settings")))
			w.Generation = 2
			w.Status.Conditions[0].ObservedGeneration, w.Status.ResourceStatus.Manifests[0].Conditions[0].ObservedGeneration = int64(onWork), int64(onManifest)
			Expect(work.Observe(w).Entries[0].Acknowledged).To(Equal(want))
		},
		Entry("current", 2, 2, true),
		Entry("behind", 1, 1, false),
		Entry("current, from an agent that stamps only the work", 2, 0, true),
		Entry("behind, from such an agent", 1, 0, false),
	)

	It("counts a namespace as used until the work agent stops reporting objects in it", func() {
		w := answered(inherited(configMap("settings"), object("v1 Namespace", "elsewhere", "")))
		w.Spec.Workload.Manifests, w.Generation = w.Spec.Workload.Manifests[1:], 2
		Expect(work.Observe(w).Uses("team-blue")).To(BeTrue())
		Expect(work.Observe(answered(w)).Uses("team-blue")).To(BeFalse())
	})

	It("tells an inherited work's role from what it holds", func() {
		Expect(work.Observe(inherited(object(crdType, "a.b", ""))).Role()).To(Equal(work.CRDs))
		Expect(work.Observe(inherited(object(crdType, "a.b", ""), configMap("x"))).Role()).To(Equal(work.Agent))
	})

	It("stops trusting its note on a CRD work once someone has edited the spec", func() {
		w := created(desired(work.CRDs, "0", encode(object(crdType, "a.b", ""))))
		w.Spec.DeleteOption, w.Generation = nil, 2
		Expect(work.Observe(w).Unprotected()).To(HaveLen(1))
	})
})

// reporting returns a workload's entry with the feedback that its own rules yield for these fields.
func reporting(typ string, fields map[string]string) work.Entry {
	item := encode(object(typ, "agent", ""))[0]
	entry := work.Entry{ID: item.ID}
	for _, path := range item.Feedback {
		for field, text := range fields {
			if strings.Contains(path.Path, field) {
				entry.Feedback = append(entry.Feedback, work.FeedbackValue{Name: path.Name, Text: text})
			}
		}
	}
	return entry
}

var _ = Describe("Health", func() {
	type fields = map[string]string
	const deployment, statefulSet, daemonSet, job = "apps/v1 Deployment", "apps/v1 StatefulSet", "apps/v1 DaemonSet", "batch/v1 Job"
	const subscription = "operators.coreos.com/v1alpha1 Subscription"

	// rolled is the status of a workload whose two Pods run its manifest, but for the changes.
	rolled := func(changes fields) fields {
		status := fields{}
		for _, field := range []string{".metadata.generation", ".observedGeneration", ".spec.replicas", ".status.replicas", ".updatedReplicas", ".readyReplicas", ".availableReplicas"} {
			status[field] = "2"
		}
		maps.Copy(status, changes)
		return status
	}

	DescribeTable("judges each kind of workload",
		func(typ string, status fields, unready string, stalled bool) {
			entry := reporting(typ, status)
			Expect(entry.Health().Unready).To(Equal(unready))
			Expect(entry.Health().Stalled != "").To(Equal(stalled)) //nolint:ginkgolinter // It asserts an equivalence.
			entry.Missing = true
			Expect(entry.Health().Unready).To(Equal("does not exist"), "old feedback counts for nothing")
		},
		EntryDescription("%s %v: %q, stalled: %t"),
		Entry(nil, deployment, nil, "has no ready Pod", false),
		Entry(nil, deployment, fields{".spec.replicas": "3", ".readyReplicas": "1"}, "", false),
		Entry(nil, deployment, fields{".spec.replicas": "0"}, "", false),
		Entry(nil, deployment, fields{".readyReplicas": "1", `"Progressing"`: "ProgressDeadlineExceeded"}, "has not rolled out within its progress deadline", true),
		Entry(nil, deployment, rolled(nil), "", false),
		Entry(nil, deployment, rolled(fields{".metadata.generation": "3"}), "has not started", false),
		Entry(nil, deployment, rolled(fields{".status.replicas": "3", ".updatedReplicas": "1"}), "still runs old Pods, as the new ones are not ready", false),
		Entry(nil, deployment, rolled(fields{".availableReplicas": "1"}), "has 1 of 2 Pods ready", false),
		Entry(nil, deployment, rolled(fields{".updatedReplicas": "0", `"ReplicaFailure"`: "exceeded quota"}), "has 0 of 2 Pods updated (exceeded quota)", false),
		Entry(nil, statefulSet, rolled(fields{".updatedReplicas": "1"}), "has 1 of 2 Pods updated", false),
		Entry(nil, statefulSet, rolled(fields{".updatedReplicas": "1", ".partition": "1"}), "", false),
		Entry(nil, statefulSet, rolled(fields{".updatedReplicas": "0", ".updateStrategy.type": "OnDelete"}), "", false),
		Entry(nil, daemonSet, rolled(fields{".desiredNumberScheduled": "3"}), "has 0 of 3 Pods created; a quota or Pod security may refuse them", false),
		Entry(nil, statefulSet, fields{".spec.replicas": "2"}, "has not started", false),
		Entry(nil, statefulSet, fields{".spec.replicas": "2", ".readyReplicas": "1", ".observedGeneration": "1"}, "has 1 of 2 Pods ready", false),
		Entry(nil, statefulSet, fields{".spec.replicas": "2", ".readyReplicas": "2", ".observedGeneration": "1"}, "", false),
		Entry(nil, daemonSet, nil, "has not started", false),
		Entry(nil, daemonSet, fields{".desiredNumberScheduled": "3", ".observedGeneration": "1"}, "has 0 of 3 Pods ready", false),
		Entry(nil, daemonSet, fields{".desiredNumberScheduled": "3", ".numberReady": "3", ".observedGeneration": "1"}, "", false),
		Entry(nil, job, nil, "has not completed", false),
		Entry(nil, job, fields{`"Complete"`: "True"}, "", false),
		Entry(nil, job, fields{`"Failed"`: "DeadlineExceeded"}, "has failed (DeadlineExceeded)", true),
		Entry(nil, subscription, nil, "has installed no operator", false),
		Entry(nil, subscription, fields{".installedCSV": "agent.v1"}, "", false),
	)

	It("has no opinion of other kinds", func() {
		entry := reporting("v1 Service", nil)
		Expect(entry.IsWorkload()).To(BeFalse())
		Expect(entry.Health()).To(BeZero())
	})
})

// FuzzStatus checks that nothing a managed cluster reports can change what a work holds, or excuse a Namespace that it owns.
func FuzzStatus(f *testing.F) {
	objects := func() *workv1.ManifestWork {
		return inherited(object("v1 Namespace", "team-blue", ""), object("apps/v1 Deployment", "agent", ""), object("batch/v1 Job", "hook", ""))
	}
	seed := answered(objects(), "hook")
	seed.Status.ResourceStatus.Manifests[1].StatusFeedbacks.Values = []workv1.FeedbackValue{
		{Name: "ReadyReplicas", Value: workv1.FieldValue{Integer: new(int64(1))}}, {Name: "Progress", Value: workv1.FieldValue{JsonRaw: new("[1]")}}, {Name: "Empty"},
	}
	f.Add(must(json.Marshal(seed.Status)))
	f.Add([]byte(`{"resourceStatus":{"manifests":[{},{}]}}`))
	f.Fuzz(func(t *testing.T, status []byte) {
		g, w := NewWithT(t), objects()
		if json.Unmarshal(status, &w.Status) != nil {
			return
		}
		seen := work.Observe(w)

		g.Expect(seen.Entries).To(HaveLen(3))
		g.Expect(seen.Unprotected()).To(ConsistOf(HaveField("ID.Kind", "Namespace")))
		for _, entry := range seen.Entries {
			g.Expect(entry.Acknowledged && entry.Failure != "").To(BeFalse())
			g.Expect(entry.IsWorkload() && entry.Missing && entry.Health().Unready == "").To(BeFalse())
		}
		_, needed := work.Shield(seen, nil)
		g.Expect(needed).To(BeTrue())
	})
}
