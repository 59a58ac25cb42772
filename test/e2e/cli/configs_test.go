package cli_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = It("The manager, plan and explain take the last config of the spec, and OCM's name for no default for none", func(ctx SpecContext) {
	serve()
	agreeOn := func(namespace string) {
		GinkgoHelper()
		// Not AwaitIn: OCM 1.3.0 never completes an addon that refers to the name for no default.
		Eventually(volsync.MCA).Should(HaveField("Status.Conditions", ContainElement(HaveField("Message", ContainSubstring("runs in namespace "+namespace+",")))))
		Eventually(volsync.Agents).Should(ConsistOf(namespace))
		Eventually(planned).Should(HaveField("Action", fleet.Unchanged))
		Expect(decode[installns.Answer](read("explain", "--cluster", lab.ClusterName, "-o", "json")).Namespace).To(Equal(namespace))
	}
	haveReferences := func(n int) OmegaMatcher { return HaveField("Status.ConfigReferences", HaveLen(n)) }

	By("supporting a type of config without a default, in v1alpha1")
	placement := harness.Unique("placement")
	Expect(world.Place(ctx, lab.HubNamespace, placement, lab.ClusterName)).To(Succeed())
	harness.Kubectl(world.Hub, "", "patch", "clustermanagementaddons.v1alpha1."+addonv1.GroupName, volsync.Name, "--type=merge", "-p", `{"spec": {
"supportedConfigs": [{"group": "`+addonv1.GroupName+`", "resource": "addondeploymentconfigs"}],
"installStrategy": {"type": "Placements", "placements": [{"namespace": "`+lab.HubNamespace+`", "name": "`+placement+`"}]}}}`)
	Expect(volsync.CMA()).To(HaveField("Spec.DefaultConfigs", ConsistOf(HaveField("Name", addonv1.ReservedNoDefaultConfigName))))
	agreeOn(harness.InheritedNamespace)

	By("giving the placement two configs, which OCM lists in any order")
	blue := harness.Unique("blue")
	last, other := world.NewConfig("{agentInstallNamespace: %s}", blue), world.NewConfig("{agentInstallNamespace: never}")
	harness.Edit(world.Hub, volsync.CMA, func(cma *addonv1.ClusterManagementAddOn) {
		cma.Spec.InstallStrategy.Placements[0].Configs = harness.References(other, last)
	})
	agreeOn(blue)
	Expect(volsync.MCA()).To(haveReferences(2))

	By("putting a config before the addon's own, which OCM lists after it")
	volsync.Use(last)
	Eventually(volsync.MCA).Should(haveReferences(1))
	volsync.Use(other, last)
	Eventually(volsync.MCA).Should(HaveField("Status.ConfigReferences", HaveExactElements(
		HaveField("DesiredConfig.Name", last.Name), HaveField("DesiredConfig.Name", other.Name))))
	Eventually(volsync.Console).Should(ContainSubstring(other.Name + " is not applied"))
	agreeOn(blue)
	volsync.AwaitIn(blue)
	Expect(world.Exists("never")()).To(BeFalse())
})
