package revision_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

var _ = Describe("In a rollout from good to bad that has stopped, Pick", func() {
	type mca = addonv1.ManagedClusterAddOn
	var facts revision.Facts
	BeforeEach(func() {
		facts = revision.Facts{Hashes: map[string]string{"tide": "bad"}, Placement: fleet, Failed: []revision.ID{id("bad")}}
	})
	pick := func(m *mca) revision.Assignment { return revision.Pick(m, rollout("good", "bad"), facts) }
	waiting := func(m *mca) *mca {
		m.Status.Conditions = []metav1.Condition{{Type: addonv1.ManagedClusterAddOnConditionConfigured, Status: metav1.ConditionFalse}}
		return m
	}
	own := func(m *mca) *mca {
		m.Spec.Configs = []addonv1.AddOnConfig{v1alpha1.Config("tide")}
		return m
	}

	DescribeTable("gives",
		func(m *mca, hash string, lastGood bool) {
			Expect(pick(m)).To(And(HaveField("RevisionID", id(hash)), HaveField("LastGood", lastGood)))
		},
		Entry("the canary the bad one", cluster("bad", "good"), "bad", false),
		Entry("a cluster that waits its own", waiting(cluster("older", "older")), "older", false),
		Entry("a newcomer without configs the good one", waiting(cluster("", "")), "good", true),
		Entry("a newcomer with the bad one the good one", cluster("bad", ""), "good", true),
		Entry("a cluster that names the definition itself the current one", own(cluster("good", "good")), "bad", false),
	)

	It("gives a newcomer its turn while nobody has failed", func() {
		facts.Failed = nil
		Expect(pick(cluster("bad", "")).RevisionID).To(Equal(id("bad")))
	})

	It("keeps a cluster's own definition at its revision while the spec is not stored, or is gone", func() {
		facts.Hashes["tide"] = ""
		Expect(pick(own(cluster("good", "good")))).To(Equal(revision.Assignment{RevisionID: id("good")}))
		facts.Hashes = nil
		Expect(pick(own(cluster("good", "good")))).To(Equal(revision.Assignment{RevisionID: id("good"), Deleted: true}))
	})

	It("lets a cluster of the placement wait for its definition, and no other", func() {
		Expect(pick(cluster("", ""))).To(Equal(revision.Assignment{Awaited: true}))
		facts.Placement.Name = "other"
		Expect(pick(waiting(cluster("", "")))).To(BeZero())
	})

	It("counts only a failed change as a failure", func() {
		for applied, want := range map[string]bool{"good": true, "": false, "bad": false} {
			m := cluster("bad", applied)
			m.Status.Conditions = []metav1.Condition{{Type: addonv1.ManagedClusterAddOnConditionDegraded, Status: metav1.ConditionTrue}}
			_, failed := revision.FailedOn(m)
			Expect(failed).To(Equal(want), applied)
		}
	})
})
