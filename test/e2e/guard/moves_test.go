package guard_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/test/e2e/harness"
)

var _ = Describe("changes of mind", Ordered, ContinueOnFailure, func() {
	const dying = "dying"
	var blocked, recreated, hesitant, returning, restless tiny
	configs := map[string]harness.Config{}

	// settles waits for one agent in the namespace, and for all else that the addon made to go.
	settles := func(a tiny, namespace string, left ...string) {
		GinkgoHelper()
		Eventually(a.WorkNames).Should(ConsistOf(a.agentWork(), a.namespaceWork(namespace)))
		a.AwaitIn(namespace)
		var accounts corev1.ServiceAccountList
		Eventually(func() ([]corev1.ServiceAccount, error) {
			err := world.Managed.Client.List(ctx, &accounts, client.MatchingFields{"metadata.name": a.Name})
			return accounts.Items, err
		}).Should(ConsistOf(HaveField("Namespace", namespace)))
		for _, name := range left {
			Expect(world.Exists(name)()).To(BeFalse(), "namespace %s should have been swept", name)
			Eventually(jobsFor(name)).Should(BeEmpty())
		}
		Eventually(jobsFor(namespace)).Should(BeEmpty())
	}

	BeforeAll(func() {
		const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {{ .Release.Name }}"
		createNamespace(dying)
		harness.Create(world.Managed, "apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: ledger, finalizers: [%s]}", dying, finalizer)
		deleteNamespace(dying)
		blocked, recreated, hesitant = newChart("blocked", account), newChart("recreated", account), newChart("hesitant", account)
		returning, restless = newChart("returning", account), newChart("restless", account)
		all := []tiny{blocked, recreated, hesitant, returning, restless}
		serve(all, "--degraded-after=2s")
		for _, a := range all {
			configs[a.Name] = a.choose(a.Name)
		}
		for _, a := range all {
			a.AwaitIn(a.Name)
		}
	})

	It("keep the running agent while the destination is Terminating, and strip no finalizer", func() {
		agent := witness(blocked.Deployment(blocked.Name))

		configs[blocked.Name].MoveTo(dying)
		Eventually(blocked.Console).Should(HavePrefix("Degraded: Waiting for namespace %s: it is being deleted", dying))
		endure(agent)
		Expect(blocked.MCA()).To(HaveField("Status.Namespace", blocked.Name))
		Expect(readConfigMap(dying, "ledger")()).To(HaveField("Finalizers", ConsistOf(finalizer)))

		// The last spec sees the move finish, so that the namespace controller's delay is not waited for here.
		setFinalizers(dying, "ledger")
	})

	It("keep the namespace when the addon is deleted and recreated at once", func() {
		namespace := witness(readNamespace(recreated.Name))
		// On a busy machine, "at once" may be long enough for a cleanup Job.
		stallSweep(recreated.Name)

		recreated.Uninstall()
		recreated.Install(configs[recreated.Name])
		Eventually(recreated.Works).Should(ContainElement(HaveField("OwnerReferences", ConsistOf(HaveField("UID", harness.Must(recreated.MCA).UID)))))
		settles(recreated, recreated.Name)
		namespace(Default)
	})

	It("keep the first namespace when a move is taken back as soon as it has begun", func() {
		home, away := hesitant.Name, harness.Unique("away")
		namespace := witness(readNamespace(home))
		stallSweep(home)

		configs[hesitant.Name].MoveTo(away)
		Eventually(hesitant.Phase(away)).ShouldNot(BeEmpty())
		configs[hesitant.Name].MoveTo(home)
		settles(hesitant, home, away)
		namespace(Default)
	})

	It("cancel the first namespace's cleanup Job when the agent comes back, and still know that Berth created it", func() {
		home, away := returning.Name, harness.Unique("away")
		namespace := witness(readNamespace(home))
		stallSweep(home)
		configs[returning.Name].MoveTo(away)
		returning.AwaitIn(away)
		awaitJob(home)

		configs[returning.Name].MoveTo(home)
		Eventually(returning.Agents).Should(ContainElement(home))
		resumeSweep(home)
		settles(returning, home, away)
		namespace(Default)

		returning.Uninstall()
		returning.AwaitDeleted(home)
	})

	It("leave one agent and nothing else after three quick moves", func() {
		stops := []string{restless.Name, harness.Unique("stop"), harness.Unique("stop"), harness.Unique("stop")}
		for _, stop := range stops[1:] {
			configs[restless.Name].MoveTo(stop)
			Eventually(restless.Phase(stop)).Should(BeElementOf(guard.Claiming, guard.Holding))
		}
		namespace := witness(readNamespace(stops[3]))
		settles(restless, stops[3], stops[:3]...)
		namespace(Default)
	})

	It("finish the move once the Terminating destination has gone", func() {
		settles(blocked, dying, blocked.Name)
		Expect(readNamespace(dying)()).To(HaveField("Annotations", HaveKey(guard.MarkerAnnotation)))
	})
})
