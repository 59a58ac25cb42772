package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/berth-addon/berth/test/lab"
)

type (
	addon      = addonv1beta1.ManagedClusterAddOn
	management = addonv1beta1.ClusterManagementAddOn
)

const (
	isConfigured  = addonv1beta1.ManagedClusterAddOnConditionConfigured
	isProgressing = addonv1beta1.ManagedClusterAddOnConditionProgressing
)

var deploymentConfigs = addonv1beta1.ConfigGroupResource{Group: addonv1beta1.GroupName, Resource: "addondeploymentconfigs"}

func configs(names ...string) (list []addonv1beta1.AddOnConfig) {
	for _, name := range names {
		list = append(list, addonv1beta1.AddOnConfig{
			ConfigGroupResource: deploymentConfigs, ConfigReferent: addonv1beta1.ConfigReferent{Namespace: lab.HubNamespace, Name: name},
		})
	}
	return list
}

func newManagement(defaults ...string) *management {
	cma := &management{ObjectMeta: metav1.ObjectMeta{Name: unique("addon")}}
	cma.Spec.DefaultConfigs, cma.Spec.InstallStrategy.Type = configs(defaults...), addonv1beta1.AddonInstallStrategyManual
	return cma
}

// placed makes the addon follow a Placement of its own name.
func placed(cma *management, rollout clusterv1alpha1.RolloutStrategy) *management {
	cma.Spec.InstallStrategy = addonv1beta1.InstallStrategy{
		Type: addonv1beta1.AddonInstallStrategyPlacements,
		Placements: []addonv1beta1.PlacementStrategy{{
			PlacementRef: addonv1beta1.PlacementRef{Namespace: lab.HubNamespace, Name: cma.Name}, RolloutStrategy: rollout,
		}},
	}
	return cma
}

func addonOn(cluster string, cma *management, own ...string) *addon {
	return &addon{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: cma.Name},
		Spec:       addonv1beta1.ManagedClusterAddOnSpec{Configs: configs(own...)},
	}
}

// threeClusters have no agent.
func threeClusters() []string {
	GinkgoHelper()
	clusters := []string{unique("edge"), unique("edge"), unique("edge")}
	for _, name := range clusters {
		Expect(l.Register(ctx, name, nil)).To(Succeed())
	}
	return clusters
}

func desire(name, hash string) types.GomegaMatcher {
	return HaveField("Status.ConfigReferences", ConsistOf(And(HaveField("DesiredConfig.Name", name), HaveField("DesiredConfig.SpecHash", hash))))
}

func beOwnedByManagement(cma *management) types.GomegaMatcher {
	return HaveField("OwnerReferences", ConsistOf(HaveField("UID", cma.UID)))
}

var _ = Describe("The addon manager", func() {
	It("makes the ClusterManagementAddOn own its addons, so that deleting it uninstalls", func() {
		cma := create(hub, newManagement())
		mca := create(hub, addonOn(lab.ClusterName, cma))
		Eventually(stored(hub, mca)).Should(beOwnedByManagement(cma))

		Expect(hub.Client.Delete(ctx, cma)).To(Succeed())

		Eventually(exists(hub, mca)).Should(BeFalse())
	})

	It("leaves a work to its owner, so that one of the ClusterManagementAddOn's outlives the addon and one without any outlives both", func() {
		cma := create(hub, newManagement())
		mca := create(hub, addonOn(lab.ClusterName, cma))
		ofAddon, ofManagement, unowned := deliver(holding(configMap())), deliver(holding(configMap())), deliver(holding(configMap()))
		for work, owner := range map[*workv1.ManifestWork]client.Object{ofAddon: mca, ofManagement: cma, unowned: nil} {
			edit(hub, work, func(live *workv1.ManifestWork) {
				if live.Labels = map[string]string{addonv1beta1.AddonLabelKey: cma.Name}; owner != nil {
					Expect(controllerutil.SetOwnerReference(owner, live, hub.Client.Scheme())).To(Succeed())
				}
			})
		}

		Expect(hub.Client.Delete(ctx, mca)).To(Succeed())
		Eventually(exists(hub, ofAddon)).Should(BeFalse())
		redeliver(ofManagement, holding(configMap()))

		Expect(hub.Client.Delete(ctx, cma)).To(Succeed())
		Eventually(exists(hub, ofManagement)).Should(BeFalse())
		redeliver(unowned, holding(configMap()))
	})

	It("installs on the clusters of a Placement, and uninstalls from one that leaves", func() {
		clusters := threeClusters()
		cma := create(hub, placed(newManagement(), clusterv1alpha1.RolloutStrategy{Type: clusterv1alpha1.All}))
		Expect(l.Place(ctx, lab.HubNamespace, cma.Name, clusters[0], clusters[1])).To(Succeed())
		Eventually(stored(hub, addonOn(clusters[0], cma))).Should(beOwnedByManagement(cma))
		Eventually(stored(hub, addonOn(clusters[1], cma))).Should(haveCondition(isConfigured, metav1.ConditionTrue))

		Expect(l.Place(ctx, lab.HubNamespace, cma.Name, clusters[1])).To(Succeed())

		Eventually(exists(hub, addonOn(clusters[0], cma))).Should(BeFalse())
		Expect(exists(hub, addonOn(clusters[1], cma))()).To(BeTrue())
		Expect(exists(hub, addonOn(clusters[2], cma))()).To(BeFalse())
	})

	It("lets an addon's own config replace the default whole, and computes no hash", func() {
		cma := create(hub, newManagement("shared"))
		mca := create(hub, addonOn(lab.ClusterName, cma))
		Eventually(stored(hub, mca)).Should(desire("shared", ""))

		edit(hub, mca, func(live *addon) { live.Spec.Configs = configs("own") })

		Eventually(stored(hub, mca)).Should(And(desire("own", ""), haveCondition(isConfigured, metav1.ConditionTrue)))
	})

	It("sets no status.namespace for an addon without registration", func() {
		mca := create(hub, addonOn(lab.ClusterName, create(hub, newManagement())))

		Eventually(stored(hub, mca)).Should(And(haveCondition(isConfigured, metav1.ConditionTrue), haveCondition(isProgressing, metav1.ConditionFalse)))
		Consistently(stored(hub, mca)).Should(HaveField("Status.Namespace", ""))
	})

	It("configures an addon only once its ClusterManagementAddOn exists and is not self-managed", func() {
		cma := newManagement()
		cma.Annotations = map[string]string{addonv1alpha1.AddonLifecycleAnnotationKey: addonv1alpha1.AddonLifecycleSelfManageAnnotationValue}
		mca := create(hub, addonOn(lab.ClusterName, cma))
		Consistently(stored(hub, mca)).Should(HaveField("Status.Conditions", BeEmpty()))
		create(hub, cma)
		Consistently(stored(hub, mca)).Should(HaveField("Status.Conditions", BeEmpty()))

		edit(hub, cma, func(live *management) { live.Annotations = nil })

		Eventually(stored(hub, mca)).Should(haveCondition(isConfigured, metav1.ConditionTrue))
	})
})

var _ = Describe("The hub's API", func() {
	It("fills in agentInstallNamespace before it records ownership, except under server-side apply", func() {
		write := func(verb ...string) string {
			config := `{apiVersion: addon.open-cluster-management.io/v1alpha1, kind: AddOnDeploymentConfig, metadata: {name: ` + unique("config") + `},
spec: {nodePlacement: {nodeSelector: {disk: fast}}}}`
			out, err := hub.Kubectl(ctx, "---\n"+config, append(verb, "-n", lab.HubNamespace, "-f", "-", "--show-managed-fields",
				"-o", "jsonpath={.spec.agentInstallNamespace} {.metadata.managedFields}")...)
			Expect(err).NotTo(HaveOccurred())
			Expect(out).To(And(HavePrefix(lab.AddonNamespace+" "), ContainSubstring("f:nodePlacement")))
			return out
		}
		Expect(write("create")).To(ContainSubstring("f:agentInstallNamespace"))
		Expect(write("apply")).To(ContainSubstring("f:agentInstallNamespace"))
		Expect(write("apply", "--server-side")).NotTo(ContainSubstring("f:agentInstallNamespace"))
	})

	DescribeTable("spells a ClusterManagementAddOn's default config references by version, and drops the other spelling",
		func(version, right, wrong string) {
			cma := create(hub, newManagement("shared"))
			Eventually(stored(hub, cma)).Should(HaveField("Status.DefaultConfigReferences", HaveLen(1)))
			setHash := func(field string) {
				object := parse(`{apiVersion: ` + addonv1beta1.GroupName + `/` + version + `, kind: ClusterManagementAddOn, metadata: {name: ` + cma.Name + `}}`)
				patch := `{"status": {"` + field + `": [{"group": "` + addonv1beta1.GroupName + `", "resource": "addondeploymentconfigs",
"desiredConfig": {"namespace": "` + lab.HubNamespace + `", "name": "shared", "specHash": "abc"}}]}}`
				Expect(hub.Client.Status().Patch(ctx, object, client.RawPatch(client.Merge.Type(), []byte(patch)))).To(Succeed())
			}
			haveHash := func(hash string) types.GomegaMatcher {
				return HaveField("Status.DefaultConfigReferences", ConsistOf(HaveField("DesiredConfig.SpecHash", hash)))
			}

			setHash(wrong)
			Expect(stored(hub, cma)()).To(haveHash(""))
			setHash(right)
			Expect(stored(hub, cma)()).To(haveHash("abc"))
		},
		Entry("v1alpha1", "v1alpha1", "defaultconfigReferences", "defaultConfigReferences"),
		Entry("v1beta1", "v1beta1", "defaultConfigReferences", "defaultconfigReferences"),
	)
})
