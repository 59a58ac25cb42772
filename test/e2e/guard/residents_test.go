package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/test/e2e/harness"
)

var _ = Describe("a namespace with others in it", Ordered, ContinueOnFailure, func() {
	var labelled, laterKind, finalized, stuck, creator, guest, stayer tiny

	BeforeAll(func() {
		labelled, laterKind, finalized = newChart("labelled"), newChart("later-kind"), newChart("finalized")
		stuck = newChart("stuck", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}")
		creator, guest, stayer = newChart("creator"), newChart("guest"), newChart("stayer")
		serve([]tiny{labelled, laterKind, finalized, stuck, creator, guest, stayer})
		install(labelled, laterKind, finalized, stuck, creator)
		guest.choose(creator.Name)
		stayer.choose(creator.Name)
	})

	It("is kept for a foreign object that has the agent's labels", func() {
		agent := harness.Must(labelled.Deployment(labelled.Name))
		Expect(agent.Labels).NotTo(BeEmpty())
		Expect(world.Managed.Client.Create(ctx, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: agent.Namespace, Name: agent.Name, Labels: agent.Labels, Annotations: agent.Annotations},
		})).To(Succeed())
		intact := witness(readConfigMap(agent.Namespace, agent.Name))

		labelled.Uninstall()
		Expect(labelled.AwaitKept(labelled.Name)).To(ContainSubstring(": ConfigMap " + agent.Name))
		intact(Default)
	})

	It("is kept for an object whose kind was installed after the cleanup Job was made", func() {
		stallSweep(laterKind.Name)
		laterKind.Uninstall()
		awaitJob(laterKind.Name)
		harness.Create(world.Managed, "%s", crd("later.example.test", ""))
		harness.Create(world.Managed, "apiVersion: later.example.test/v1\nkind: Note\nmetadata: {namespace: %s, name: diary}", laterKind.Name)
		Eventually(discover).Should(ContainElement(HaveField("GroupVersion", "later.example.test/v1")))

		resumeSweep(laterKind.Name)
		Expect(laterKind.AwaitKept(laterKind.Name)).To(ContainSubstring(": Note diary"))
	})

	It("is kept for a foreign object with a finalizer, which stays on it", func() {
		harness.Create(world.Managed, "apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: ledger, finalizers: [%s]}", finalized.Name, finalizer)

		finalized.Uninstall()
		Expect(finalized.AwaitKept(finalized.Name)).To(ContainSubstring(": ConfigMap ledger"))
		Expect(readConfigMap(finalized.Name, "ledger")()).To(And(HaveField("Finalizers", ConsistOf(finalizer)), HaveField("DeletionTimestamp", BeNil())))
	})

	It("waits for a finalizer on one of the agent's own objects, without holding up the addon's deletion", func() {
		setFinalizers(stuck.Name, "settings", finalizer)

		stuck.Uninstall()
		Eventually(absent[addonv1.ManagedClusterAddOn](world.Hub, stuck.Cluster, stuck.Name)).Should(BeTrue())
		Eventually(readConfigMap(stuck.Name, "settings")).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Consistently(stuck.Phase(stuck.Name)).Should(Equal(guard.Holding))
		Expect(readConfigMap(stuck.Name, "settings")()).To(HaveField("Finalizers", ConsistOf(finalizer)))

		setFinalizers(stuck.Name, "settings")
		stuck.AwaitDeleted(stuck.Name)
	})

	It("stays while another addon runs in it, whichever created it, and goes with the last", func() {
		shared := creator.Name
		guest.AwaitIn(shared)
		stayer.AwaitIn(shared)
		namespace, agent := witness(readNamespace(shared)), witness(stayer.Deployment(shared))

		guest.Uninstall()
		guest.AwaitKept(shared)
		creator.AwaitIn(shared)
		creator.Uninstall()
		creator.awaitAgentGone()
		Consistently(creator.Phase(shared)).Should(Equal(guard.Holding))
		namespace(Default)
		agent(Default)
		stayer.AwaitIn(shared)

		stayer.Uninstall()
		creator.AwaitDeleted(shared)
		stayer.awaitRemoved()
	})
})
