package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

// ships makes an empty Secret the agent's one object.
func (s *story) ships(keep bool) *story {
	GinkgoHelper()
	secret := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"namespace": "team-blue", "name": "certs"},
	}}
	var err error
	s.Addon = "agent"
	s.Items, err = work.Encode(s.Addon, []addon.Object{{Unstructured: secret, Keep: keep}})
	Expect(err).NotTo(HaveOccurred())
	return s
}

// agentWork reports on that Secret.
func agentWork(addonName, uid string, owned bool) *work.Seen {
	name := work.Name(addonName, work.Agent, "0")
	entry := work.Entry{ID: resident("", "Secret", "certs").ID, Feedback: work.Feedback{{Name: "uid", Text: uid}}}
	if owned {
		entry.Feedback = append(entry.Feedback, work.FeedbackValue{Name: "owners", Text: "hub-" + name})
	}
	return &work.Seen{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{work.AddonLabel: addonName}}, Entries: []work.Entry{entry}}
}

func orphaning(seen *work.Seen) *work.Seen {
	seen.Entries[0].Orphaned = true
	return seen
}

func (s *story) beside(works ...*work.Seen) *story {
	s.Payload = works
	return s.advance()
}

var _ = Describe("The chart's own object that the agent fills in", func() {
	DescribeTable("is named to the Job by the UID that it had while the addon's work owned it",
		func(then func(*story), want string) {
			s := held().ships(false).beside(agentWork("agent", "ours", true))
			then(s)

			container := decoded[batchv1.Job](s.leave().beside().items, "Job")[0].Spec.Template.Spec.Containers[0]
			if want == "" {
				Expect(container.Env).To(BeEmpty())
			} else {
				Expect(container.Env).To(ConsistOf(corev1.EnvVar{Name: guard.FilledVariable, Value: want}))
			}
			Expect(container.Args).To(HaveLen(7), "an older image knows no further flag")
		},
		Entry("after it has lost its owner", func(s *story) { s.beside(agentWork("agent", "ours", false)) }, "ours"),
		Entry("after a user has made another of its name", func(s *story) { s.beside(agentWork("agent", "theirs", false)) }, "ours"),
		Entry("after the work agent has made it anew", func(s *story) { s.beside(agentWork("agent", "second", true)) }, "second"),
		Entry("after another addon has made it anew", func(s *story) { s.beside(agentWork("other", "second", true)) }, "ours"),
		Entry("while the configuration is wrong", func(s *story) { s.Demand, s.Items = guard.Unknown, nil; s.beside() }, "ours"),
		Entry("not once a release keeps it", func(s *story) { s.ships(true).beside(agentWork("agent", "ours", true)) }, ""),
		Entry("not once a release drops it", func(s *story) { s.Items = nil; s.beside() }, ""),
		Entry("not once its work keeps it, though the addon is gone", func(s *story) {
			s.Used = true
			s.leave().beside(orphaning(agentWork("agent", "ours", true))).Used = false
		}, ""),
		Entry("not once another addon keeps it", func(s *story) { s.beside(agentWork("agent", "ours", true), orphaning(agentWork("other", "", false))) }, ""),
	)

	It("changes no Job that has started", func() {
		s := swept()
		started := s.items
		Expect(s.ships(false).beside(agentWork("agent", "ours", true)).items).To(Equal(started))
	})

	DescribeTable("keeps the namespace",
		func(change func(*trial, *guard.Resident)) {
			t := newTrial()
			t.order.Filled = []string{"another", "ours"}
			t.add(resident("", "Secret", "certs"))
			t.seen.Objects[0].UID = "ours"
			Expect(t.verdict().Delete).To(BeTrue(), "the baseline must be deletable")

			change(t, &t.seen.Objects[0])

			Expect(t.verdict()).To(And(HaveField("Delete", false), HaveField("Reason", guard.InUse)))
		},
		Entry("when it only has the same name", func(_ *trial, obj *guard.Resident) { obj.UID = "theirs" }),
		Entry("when neither it nor the order has a UID", func(t *trial, obj *guard.Resident) { t.order.Filled, obj.UID = []string{""}, "" }),
		Entry("when it has a new owner", func(_ *trial, obj *guard.Resident) { obj.Dependent = true }),
		Entry("when it is a volume claim", func(_ *trial, obj *guard.Resident) { obj.ID.Kind = "PersistentVolumeClaim" }),
		Entry("when it has Helm's keep policy", func(_ *trial, obj *guard.Resident) {
			obj.Annotations = map[string]string{"helm.sh/resource-policy": "keep"}
		}),
		Entry("when it has OCM's", func(_ *trial, obj *guard.Resident) {
			obj.Annotations = map[string]string{"addon.open-cluster-management.io/deletion-orphan": ""}
		}),
	)
})
