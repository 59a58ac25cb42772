package contract_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/test/lab"
)

func holds(kind string, generation int64) metav1.Condition {
	return metav1.Condition{Type: kind, Status: metav1.ConditionTrue, Reason: "Contract", ObservedGeneration: generation}
}

// publishHash does what an addon's own manager does when the shared config has been written.
func publishHash(cma *management, hash string) {
	GinkgoHelper()
	Eventually(stored(hub, cma)).Should(HaveField("Status.InstallProgressions", HaveLen(1)))
	editStatus(hub, cma, func(live *management) {
		live.Status.DefaultConfigReferences[0].DesiredConfig.SpecHash = hash
		live.Status.InstallProgressions[0].ConfigReferences[0].DesiredConfig.SpecHash = hash
	})
}

// stamp gives one of an addon's works a config hash, and first creates it if need be.
func stamp(mca *addon, suffix, hash string) *workv1.ManifestWork {
	GinkgoHelper()
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{
		Namespace: mca.Namespace, Name: mca.Name + suffix, Labels: map[string]string{addonv1beta1.AddonLabelKey: mca.Name},
	}}
	if found, _ := exists(hub, work)(); !found {
		holding(configMap())(&work.Spec)
		create(hub, work)
	}
	edit(hub, work, func(live *workv1.ManifestWork) {
		metav1.SetMetaDataAnnotation(&live.ObjectMeta, workv1.ManifestConfigSpecHashAnnotationKey,
			fmt.Sprintf(`{"addondeploymentconfigs.%s/%s/shared": %q}`, addonv1beta1.GroupName, lab.HubNamespace, hash))
	})
	return work
}

// acknowledge plays the work agent of a cluster that has none.
func acknowledge(work *workv1.ManifestWork) {
	GinkgoHelper()
	editStatus(hub, work, func(live *workv1.ManifestWork) {
		meta.SetStatusCondition(&live.Status.Conditions, holds(workv1.WorkApplied, live.Generation))
		meta.SetStatusCondition(&live.Status.Conditions, holds(workv1.WorkAvailable, live.Generation))
	})
}

// install plays both that and the addon's own manager.
func install(mca *addon, hash string) {
	GinkgoHelper()
	acknowledge(stamp(mca, "", hash))
	editStatus(hub, mca, func(live *addon) {
		meta.SetStatusCondition(&live.Status.Conditions, holds(addonv1beta1.ManagedClusterAddOnManifestApplied, 0))
	})
}

func haveApplied(hash string) types.GomegaMatcher {
	return HaveField("Status.ConfigReferences", ConsistOf(HaveField("LastAppliedConfig", And(Not(BeNil()), HaveField("SpecHash", hash)))))
}

func haveCompleted() types.GomegaMatcher {
	return ContainElement(And(HaveField("Type", isProgressing), HaveField("Reason", addonv1beta1.ProgressingReasonCompleted)))
}

// rolledOut returns an addon that goes to one cluster at a time, once they all hold the hash "old".
func rolledOut(clusters []string) *management {
	GinkgoHelper()
	cma := create(hub, placed(newManagement("shared"), clusterv1alpha1.RolloutStrategy{
		Type: clusterv1alpha1.Progressive, Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)},
	}))
	publishHash(cma, "old")
	Expect(l.Place(ctx, lab.HubNamespace, cma.Name, clusters...)).To(Succeed())
	// Addons are created in no order, so the first may get its turn early.
	for _, cluster := range clusters {
		Eventually(exists(hub, addonOn(cluster, cma))).Should(BeTrue())
		install(addonOn(cluster, cma), "old")
	}
	for _, cluster := range clusters {
		Eventually(stored(hub, addonOn(cluster, cma))).Should(haveApplied("old"))
	}
	return cma
}

var _ = It("A rollout waits until every labelled work has the hash and is applied, and heeds neither other works nor health", func() {
	clusters := threeClusters()[:2]
	cma := rolledOut(clusters)
	first, next := addonOn(clusters[0], cma), addonOn(clusters[1], cma)
	second := stamp(first, "-second", "old")
	acknowledge(second)
	edit(hub, stamp(first, "-unlabelled", "old"), func(live *workv1.ManifestWork) { live.Labels = nil })
	editStatus(hub, first, func(live *addon) {
		meta.SetStatusCondition(&live.Status.Conditions, holds(addonv1beta1.ManagedClusterAddOnConditionDegraded, 0))
	})
	waits := func(why string) {
		GinkgoHelper()
		Consistently(stored(hub, next)).Should(desire("shared", "old"), why)
		Expect(stored(hub, first)()).To(haveApplied("old"), why)
	}
	publishHash(cma, "new")
	Eventually(stored(hub, first)).Should(desire("shared", "new"))

	stamp(first, "", "new")
	waits("one work has the old hash")
	edit(hub, second, func(live *workv1.ManifestWork) { live.Annotations = nil })
	waits("one work has no hash")
	rewrite(second, holding(configMap()))
	stamp(first, "-second", "new")
	waits("one work is not applied at its generation")

	acknowledge(second)
	Eventually(stored(hub, next)).Should(desire("shared", "new"))

	By("not going back when the first cluster does")
	stamp(first, "", "old")
	Eventually(stored(hub, first)).Should(And(haveCondition(isProgressing, metav1.ConditionTrue), haveApplied("new")))
	Expect(stored(hub, next)()).To(desire("shared", "new"))
})

var _ = It("A progressive rollout reaches a cluster only when the one before holds the new hash", func() {
	clusters := threeClusters()
	cma := rolledOut(clusters)

	publishHash(cma, "new")

	for i, cluster := range clusters {
		mca := addonOn(cluster, cma)
		Eventually(stored(hub, mca)).Should(And(desire("shared", "new"), haveApplied("old"),
			haveCondition(isConfigured, metav1.ConditionTrue), haveCondition(isProgressing, metav1.ConditionTrue)))
		for _, later := range clusters[i+1:] {
			Eventually(stored(hub, addonOn(later, cma))).Should(And(desire("shared", "old"), haveCondition(isConfigured, metav1.ConditionFalse)))
		}
		install(mca, "new")
		Eventually(stored(hub, mca)).Should(And(haveApplied("new"), HaveField("Status.Conditions", haveCompleted())))
	}
	Eventually(stored(hub, cma)).Should(HaveField("Status.InstallProgressions", ConsistOf(And(
		HaveField("Conditions", haveCompleted()), HaveField("ConfigReferences", ConsistOf(HaveField("LastAppliedConfig.SpecHash", "new")))))))
})
