package guard_test

import (
	"os"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = Describe("a hub that is restored without works or status", Ordered, ContinueOnFailure, func() {
	const leased, landlord = "leased", "landlord"
	var plain, chosen, explicit, outdated, tenant tiny
	var homes map[string]string
	var witnesses map[string][]func(Gomega)

	BeforeAll(func() {
		plain, chosen, explicit, outdated, tenant = newChart("plain"), newChart("chosen"), newChart("explicit"), newChart("outdated"), newChart("tenant")
		all := []tiny{plain, chosen, explicit, outdated, tenant}
		homes = map[string]string{
			plain.Name: plain.Name, chosen.Name: harness.Unique("team"), explicit.Name: installns.CRDDefault,
			outdated.Name: harness.Unique("team"), tenant.Name: leased,
		}
		manager := serve(all)
		harness.Create(world.Hub, `apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {namespace: %s, name: %s}
spec: {workload: {manifests: [{apiVersion: v1, kind: Namespace, metadata: {name: %s}}]}}`, lab.ClusterName, landlord, leased)
		Eventually(readNamespace(leased)).Should(HaveField("OwnerReferences", HaveLen(1)))
		applied := world.Config(harness.Unique("applied"))
		file := applied.File("{agentInstallNamespace: %s}", installns.CRDDefault)
		harness.Kubectl(world.Hub, file, "apply", "--server-side", "-f", "-")
		plain.Install()
		chosen.choose(homes[chosen.Name])
		explicit.Install(applied)
		stale := outdated.choose(homes[outdated.Name])
		tenant.choose(leased)
		witnesses = map[string][]func(Gomega){}
		for _, a := range all {
			home := homes[a.Name]
			a.AwaitIn(home)
			witnesses[a.Name] = []func(Gomega){witness(readNamespace(home)), witness(a.Deployment(home))}
			if home != a.Name {
				Eventually(a.MCA).Should(HaveField("Annotations", HaveKeyWithValue(plan.InstalledInAnnotation, home)))
			}
		}
		Eventually(tenant.Console).Should(And(HavePrefix("Available: "), ContainSubstring("ManifestWork %s owns namespace %s", landlord, leased)),
			"an owner that has its work is only mentioned")

		manager.Crash()
		world.Offline()
		loseWorks()
		for _, a := range all {
			a.restoreMCA()
		}
		// A restore loses the field ownership that showed this value to be a choice.
		applied.Delete()
		harness.Create(world.Hub, "%s", file)
		stale.MoveTo("elsewhere")
		world.Online()
		Eventually(evictions).Should(ContainElement(plain.agentWork()))
		manager.Start()
	})

	DescribeTable("moves no agent and deletes nothing",
		func(a *tiny) {
			a.AwaitIn(homes[a.Name])
			a.awaitApplied()
			Eventually(evictions).ShouldNot(ContainElement(HavePrefix("berth." + a.Name + ".")))
			endure(witnesses[a.Name]...)
		},
		Entry("in the addon's default namespace", &plain),
		Entry("in a chosen namespace", &chosen),
		Entry("in the API's default namespace, though nothing shows that choice any more", &explicit),
		Entry("when the restored config names another namespace", &outdated),
	)

	It("holds that move until it is allowed, and keeps the namespace that it can no longer prove its own", func() {
		Eventually(outdated.Console).Should(ContainSubstring("The move to elsewhere is held because " + plan.HoldRestore.Explain()))
		Expect(world.Exists("elsewhere")()).To(BeFalse())

		outdated.Annotate(plan.AllowMoveAnnotation, "true")
		outdated.AwaitIn("elsewhere")
		Expect(outdated.AwaitKept(homes[outdated.Name])).To(ContainSubstring(guard.NotCreatedByAddon.Explain()))
	})

	It("is Degraded where a lost work owns the namespace, with a command that saves it from the eviction", func() {
		owner := harness.Must(readNamespace(leased)).OwnerReferences[0].Name
		Eventually(tenant.Console).Should(HavePrefix("Degraded: AppliedManifestWork %s owns namespace %s", owner, leased))
		_, command, found := strings.Cut(harness.Must(tenant.Console), "On the managed cluster, run: ")
		Expect(found).To(BeTrue())

		shell := exec.Command("sh", "-c", command)
		shell.Env = append(os.Environ(), "KUBECONFIG="+world.Managed.Kubeconfig, "KUBECACHEDIR="+GinkgoT().TempDir())
		Expect(shell.CombinedOutput()).To(ContainSubstring("patched"))
		tenant.AwaitIn(leased)
		Expect(tenant.Console()).NotTo(ContainSubstring(landlord))

		By("evicting the owner, as the work agent does after an hour")
		Expect(world.Managed.Client.Delete(ctx, &workv1.AppliedManifestWork{ObjectMeta: metav1.ObjectMeta{Name: owner}})).To(Succeed())
		Eventually(absent[workv1.AppliedManifestWork](world.Managed, "", owner)).Should(BeTrue())
		endure(witnesses[tenant.Name]...)
	})
})

// loseWorks removes the cluster's works from the hub without a trace. The work agent must be offline.
func loseWorks() {
	GinkgoHelper()
	var works workv1.ManifestWorkList
	Expect(world.Hub.Client.List(ctx, &works, client.InNamespace(lab.ClusterName))).To(Succeed())
	for _, w := range works.Items {
		harness.Edit(world.Hub, harness.Get[workv1.ManifestWork](world.Hub, w.Namespace, w.Name), func(w *workv1.ManifestWork) { w.Finalizers = nil })
		Expect(world.Hub.Client.Delete(ctx, &w)).To(Succeed())
	}
}

// restoreMCA replaces the ManagedClusterAddOn with what a backup holds of it: no UID, owner or status.
func (a tiny) restoreMCA() {
	GinkgoHelper()
	live := harness.Must(a.MCA)
	a.Uninstall()
	Expect(a.Hub.Client.Create(ctx, &addonv1.ManagedClusterAddOn{
		ObjectMeta: metav1.ObjectMeta{Namespace: live.Namespace, Name: live.Name, Annotations: live.Annotations}, Spec: live.Spec,
	})).To(Succeed())
}

// evictions names the works whose objects the work agent is counting down to delete.
func evictions() (names []string, err error) {
	var list workv1.AppliedManifestWorkList
	err = world.Managed.Client.List(ctx, &list)
	for _, applied := range list.Items {
		if applied.Status.EvictionStartTime != nil {
			names = append(names, applied.Spec.ManifestWorkName)
		}
	}
	return names, err
}
