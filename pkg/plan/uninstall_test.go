package plan_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("An ordered uninstall", func() {
	hooked := func(pre string, more ...string) *scene {
		return newScene().with(manifests(append(more, deployment, hook(pre, "pre-delete", 0, ""), hook("farewell", "post-delete", 0, ""))...)).run()
	}

	It("runs the delete hooks around the objects, which outlive the MCA", func() {
		s := hooked("slow")
		Expect(s.work(agentWork).OwnerReferences).To(ConsistOf(HaveField("UID", s.CMA.UID)))
		s.slow, s.MCA = true, nil
		s.pass()
		s.answer(s.work(lookWork))
		Expect(s.next().Confirm).To(BeTrue(), "a hook must not start on a stale cache")
		Expect(s.run().started).To(Equal([]string{"slow"}))
		Expect(s.at()).To(ConsistOf(home))

		s.slow = false
		Expect(s.run().started).To(Equal([]string{"slow", "farewell"}))
		Expect(s.at()).To(BeEmpty())
		Expect(s.fate(home)).To(Equal("Sweeping"))
	})

	It("goes on without a hook at the deadline, unless the addon has CRDs", func() {
		Expect(hooked("broken").uninstalled().overdue().at()).To(BeEmpty())
		stuck := hooked("broken", crd).uninstalled().overdue()
		Expect(stuck.at()).To(ConsistOf(home))
		Expect(stuck.snapshot().FailedDeleteHooks()).To(HaveLen(1))
	})

	DescribeTable("runs no delete hook", func(change func(*scene)) {
		s := hooked("drain")
		change(s)
		Expect(s.uninstalled().run().at()).To(BeEmpty())
		Expect(s.started).To(BeEmpty())
	},
		Entry("if the owner has said no", func(s *scene) { s.MCA.Annotations[plan.DeleteHooksAnnotation] = "false" }),
		Entry("on a detach", func(s *scene) { s.ManagedCluster = nil }),
		Entry("when the CMA is deleted", func(s *scene) { s.CMA = nil }),
	)

	It("remembers a refusal that came with the deletion", func() {
		s := hooked("drain", crd, thing).uninstalled()
		s.MCA.Annotations[plan.DeleteHooksAnnotation] = "false"
		s.pass()
		s.MCA = nil
		Expect(s.run().started).To(BeEmpty())
	})

	It("calls off a hook that an offline cluster has not got, when the addon is back", func() {
		s := hooked("drain").uninstalled()
		s.pass()
		s.answer(s.work(lookWork))
		s.offline = true
		Expect(s.run().body("Job")).To(ContainSubstring("drain"))
		s.MCA.DeletionTimestamp = nil
		Expect(s.run().body("Job")).To(BeEmpty())
		Expect(s.at()).To(ConsistOf(home))
	})

	It("runs those of an installation that it took over only when its owner opts in", func() {
		for setting, want := range map[string]int{"": 0, "true": 1} {
			s := newScene().with(manifests(deployment, crd, hook("drain", "pre-delete", 0, ""))).inheriting()
			s.CMA.Annotations[plan.DeleteHooksAnnotation] = setting
			Expect(s.run().uninstalled().run().started).To(HaveLen(want))
		}
	})

	It("keeps the operator until its resources have gone, however long that takes", func() {
		s := newScene().with(manifests(deployment, crd, thing)).run().uninstalled()
		resources := work.Name("agent", work.Resources, "0")
		Expect(writes(s.next())).To(ConsistOf("delete " + resources))
		s.work(resources).DeletionTimestamp = &metav1.Time{Time: s.now}
		Expect(s.overdue().at()).To(ConsistOf(home))
		Expect(s.next().Report.Reason).To(Equal(plan.ResourcesTerminating))

		s.write(work.Remove(work.Observe(s.work(resources))))
		Expect(s.run().at()).To(BeEmpty())
	})
})
