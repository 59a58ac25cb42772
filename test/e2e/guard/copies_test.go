package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/test/e2e/harness"
)

var _ = Describe("a namespace that its user deleted and recreated from a copy, marker included", Ordered, ContinueOnFailure, func() {
	var claimed, running, swept, between tiny

	BeforeAll(func() {
		claimed, running, swept, between = newChart("claimed"), newChart("running"), newChart("swept"), newChart("between")
		all := []tiny{claimed, running, swept, between}
		manager := serve(all)
		install(running, swept, between)
		stallSweep(swept.Name)
		copies := []*corev1.Namespace{copyOf(running.Name), copyOf(swept.Name), copyOf(between.Name)}
		uninstall(swept, between)
		awaitJob(swept.Name)
		between.AwaitDeleted(between.Name)

		By("letting the work agent create a namespace that the manager has not heard of")
		world.Offline()
		claimed.Install()
		claimed.awaitPhase(guard.Claiming)
		manager.Down()
		world.Online()
		Eventually(claimed.sighting).Should(HaveField("Acknowledged", true))
		copies = append(copies, copyOf(claimed.Name))

		By("replacing the namespaces between two of the work agent's readings")
		world.Offline()
		for _, a := range []tiny{claimed, running, swept} {
			deleteNamespace(a.Name)
		}
		for _, namespace := range copies {
			Eventually(absent[corev1.Namespace](world.Managed, "", namespace.Name)).Should(BeTrue())
			Expect(world.Managed.Client.Create(ctx, namespace)).To(Succeed())
		}
		world.Online()
		Eventually(claimed.sighting).Should(HaveField("Claim.UID", BeEquivalentTo(harness.Must(readNamespace(claimed.Name)).UID)))
		manager.Start()

		between.Install()
		for _, a := range []tiny{claimed, running, between} {
			a.AwaitIn(a.Name)
		}
		uninstall(claimed, running, between)
		resumeSweep(swept.Name)
	})

	DescribeTable("is kept",
		func(a *tiny, reason guard.Reason) {
			Expect(a.AwaitKept(a.Name)).To(ContainSubstring(reason.Explain()))
			a.awaitRemoved()
		},
		Entry("when that was before the hub learnt its UID", &claimed, guard.NotCreatedByAddon),
		Entry("when the agent was running", &running, guard.Replaced),
		Entry("when the cleanup Job was about to start", &swept, guard.Replaced),
		Entry("when that was between two installs", &between, guard.NotCreatedByAddon),
	)
})

// copyOf returns what a backup holds of a namespace that Berth created.
func copyOf(name string) *corev1.Namespace {
	GinkgoHelper()
	live := harness.Must(readNamespace(name))
	Expect(live.Annotations).To(HaveKey(guard.MarkerAnnotation))
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: live.Labels, Annotations: live.Annotations}}
}
