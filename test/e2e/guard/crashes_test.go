package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/guard"
)

var _ = Describe("a manager that was killed", Ordered, ContinueOnFailure, func() {
	var claiming, holding, releasing, sweeping, cancelling, unseen, foreground, orphan tiny
	var spared func(Gomega)

	BeforeAll(func() {
		claiming, holding, releasing = newChart("claiming"), newChart("holding"), newChart("releasing", ownNamespace)
		sweeping, cancelling = newChart("sweeping"), newChart("cancelling")
		unseen, foreground, orphan = newChart("unseen"), newChart("foreground"), newChart("orphan")
		all := []tiny{claiming, holding, releasing, sweeping, cancelling, unseen, foreground, orphan}
		manager := serve(all)
		install(all[1:]...)
		Eventually(readNamespace(releasing.Name)).Should(HaveField("Labels", HaveKey("tier")))
		spared = witness(readNamespace(cancelling.Name))
		for _, a := range []tiny{sweeping, cancelling} {
			stallSweep(a.Name)
			a.Uninstall()
		}
		awaitJob(sweeping.Name)
		awaitJob(cancelling.Name)

		By("stopping each guard in its phase, by taking the cluster offline")
		manager.Down()
		releasing.Uninstall()
		releasing.awaitAgentGone()
		world.Offline()
		manager.Start()
		claiming.Install()
		holding.Uninstall()
		cancelling.Install()
		claiming.awaitPhase(guard.Claiming)
		holding.awaitPhase(guard.Holding)
		releasing.awaitPhase(guard.Releasing)
		sweeping.awaitPhase(guard.Sweeping)
		cancelling.awaitPhase(guard.Cancelling)
		manager.Crash()

		By("carrying on without it")
		world.Online()
		resumeSweep(sweeping.Name)
		unseen.Uninstall()
		foreground.Uninstall(client.PropagationPolicy(metav1.DeletePropagationForeground))
		orphan.Uninstall(client.PropagationPolicy(metav1.DeletePropagationOrphan))
		for _, a := range []tiny{unseen, foreground, orphan} {
			Eventually(absent[addonv1.ManagedClusterAddOn](a.Hub, a.Cluster, a.Name)).Should(BeTrue(), "the deletion of %s needs no manager", a.Name)
		}
		unseen.awaitAgentGone()
		foreground.awaitAgentGone()
		Expect(orphan.Agents()).To(ConsistOf(orphan.Name))
		Eventually(world.Exists(sweeping.Name)).Should(BeFalse())
		manager.Start()
	})

	DescribeTable("finishes the cleanup after its restart",
		func(a *tiny) {
			a.AwaitDeleted(a.Name)
			a.awaitRemoved()
			Eventually(jobsFor(a.Name)).Should(BeEmpty())
		},
		Entry("while Holding", &holding),
		Entry("while Releasing", &releasing),
		Entry("while Sweeping", &sweeping),
		Entry("before the uninstall", &unseen),
		Entry("before an uninstall with the foreground policy", &foreground),
		Entry("before an uninstall with the orphan policy", &orphan),
	)

	It("finishes the reinstall if it was Cancelling", func() {
		cancelling.AwaitIn(cancelling.Name)
		Eventually(jobsFor(cancelling.Name)).Should(BeEmpty())
		spared(Default)
		resumeSweep(cancelling.Name)
	})

	It("finishes the install if it was Claiming", func() {
		claiming.AwaitIn(claiming.Name)
	})

	It("still knows that it created those two, and cleans up after the foreground and orphan policies as it runs", func() {
		claiming.Uninstall(client.PropagationPolicy(metav1.DeletePropagationForeground))
		cancelling.Uninstall(client.PropagationPolicy(metav1.DeletePropagationOrphan))
		for _, a := range []tiny{claiming, cancelling} {
			a.AwaitDeleted(a.Name)
			a.awaitRemoved()
		}
	})
})
