package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/berth-addon/berth/test/lab"
)

// referTo matches the names of the configs in an addon's status.
func referTo(names types.GomegaMatcher) types.GomegaMatcher {
	return WithTransform(func(mca *addon) (found []string) {
		for _, reference := range mca.Status.ConfigReferences {
			found = append(found, reference.DesiredConfig.Name)
		}
		return found
	}, names)
}

var _ = Describe("An addon's config references", func() {
	It("keep the order in which they came, whatever the spec's order is", func() {
		mca := create(hub, addonOn(lab.ClusterName, create(hub, newManagement()), "old"))
		Eventually(stored(hub, mca)).Should(referTo(HaveExactElements("old")))

		edit(hub, mca, func(live *addon) { live.Spec.Configs = configs("new", "old") })

		Eventually(stored(hub, mca)).Should(referTo(HaveExactElements("old", "new")))
	})

	It("come from a placement in any order", func() {
		cma := placed(newManagement(), clusterv1alpha1.RolloutStrategy{Type: clusterv1alpha1.All})
		cma.Spec.InstallStrategy.Placements[0].Configs = configs("first", "second")
		create(hub, cma)
		Expect(l.Place(ctx, lab.HubNamespace, cma.Name, lab.ClusterName)).To(Succeed())
		DeferCleanup(hub.Client.Delete, ctx, cma)

		order := HaveExactElements("second", "first")
		if l.RealOCM {
			// OCM ranges over a map.
			order = ConsistOf("first", "second")
		}
		Eventually(stored(hub, addonOn(lab.ClusterName, cma))).Should(referTo(order))
	})

	It("may hold the name that stands for no default in a v1alpha1 ClusterManagementAddOn", func() {
		const reserved = addonv1beta1.ReservedNoDefaultConfigName
		cma := placed(newManagement(), clusterv1alpha1.RolloutStrategy{Type: clusterv1alpha1.All})
		DeferCleanup(hub.Client.Delete, ctx, create(hub, parse(`
apiVersion: `+addonv1beta1.GroupName+`/v1alpha1
kind: ClusterManagementAddOn
metadata: {name: `+cma.Name+`}
spec:
  supportedConfigs: [{group: `+addonv1beta1.GroupName+`, resource: addondeploymentconfigs}]
  installStrategy: {type: Placements, placements: [{namespace: `+lab.HubNamespace+`, name: `+cma.Name+`}]}`)))
		Expect(stored(hub, cma)()).To(HaveField("Spec.DefaultConfigs", ConsistOf(HaveField("Name", reserved))))

		Expect(l.Place(ctx, lab.HubNamespace, cma.Name, lab.ClusterName)).To(Succeed())

		names := ConsistOf(reserved)
		if l.RealOCM {
			// OCM 1.3.0 hands it on, as the stand-in does, and 1.3.1 does not.
			names = Or(names, BeEmpty())
		}
		Eventually(stored(hub, addonOn(lab.ClusterName, cma))).Should(And(haveCondition(isConfigured, metav1.ConditionTrue), referTo(names)))
	})

	It("take the addon's own config only in its turn of a rollout, but a new hash of that config at any time", func() {
		clusters := threeClusters()[:2]
		cma := rolledOut(clusters)
		first, next := addonOn(clusters[0], cma), addonOn(clusters[1], cma)
		publishHash(cma, "new")
		Eventually(stored(hub, next)).Should(haveCondition(isConfigured, metav1.ConditionFalse))

		edit(hub, next, func(live *addon) { live.Spec.Configs = configs("own") })
		Consistently(stored(hub, next)).Should(desire("shared", "old"))
		install(first, "new")
		Eventually(stored(hub, next)).Should(desire("own", ""))

		By("finishing there, and giving the turn to the first cluster again")
		editStatus(hub, next, func(live *addon) {
			reference := &live.Status.ConfigReferences[0]
			reference.DesiredConfig.SpecHash = "written"
			reference.LastAppliedConfig = reference.DesiredConfig
		})
		publishHash(cma, "newer")
		Eventually(stored(hub, first)).Should(desire("shared", "newer"))

		editStatus(hub, next, func(live *addon) { live.Status.ConfigReferences[0].DesiredConfig.SpecHash = "edited" })
		Consistently(stored(hub, next)).Should(And(desire("own", "edited"), haveCondition(isConfigured, metav1.ConditionTrue)))
	})
})
