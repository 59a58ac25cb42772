package acm_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

func awaitRemoved() {
	GinkgoHelper()
	Eventually(volsync.WorkNames).Should(BeEmpty())
	// A work that holds an unknown kind leaves its objects to the garbage collector, which comes after it has gone.
	Eventually(volsync.Agents).Should(BeEmpty())
}

var _ = DescribeTableSubtree("a takeover", func(labels map[string]string) {
	BeforeEach(func() { world.Label(labels) })

	It("gives the works Berth's shape, and a claim survives deleting the addon", func() {
		left := inherit()
		left.takeOver()
		shape := func(name, owner string, labelled bool) OmegaMatcher {
			label := HaveKey(addonv1.AddonLabelKey)
			if !labelled {
				label = Not(label)
			}
			return And(HaveField("Name", name), HaveField("OwnerReferences", ConsistOf(HaveField("Kind", owner))), HaveField("Labels", label))
		}
		want := []OmegaMatcher{
			shape("addon-volsync-deploy-0", "ManagedClusterAddOn", false),
			shape("addon-volsync-deploy-1", "ManagedClusterAddOn", true),
			shape("berth.volsync.spacer.0", "ManagedClusterAddOn", true),
			shape("berth.volsync.namespace.volsync-system", "ClusterManagementAddOn", false),
		}
		if labels != nil {
			want = append(want, shape("berth.volsync.optional.0", "ManagedClusterAddOn", false))
		}
		Eventually(volsync.Works).Should(ConsistOf(want))

		volsync.Uninstall()
		Expect(volsync.AwaitKept(home)).To(ContainSubstring("existed before the addon"))
		awaitRemoved()
		left.claim.Survives()
		Expect(crds()).To(Equal(left.crds))
	})

	It("lets a claim survive the cluster leaving a Placement", func(ctx context.Context) {
		left := inherit()
		left.takeOver()
		Expect(world.Place(ctx, lab.HubNamespace, "backups", lab.ClusterName)).To(Succeed())
		harness.Edit(world.Hub, volsync.CMA, func(cma *addonv1.ClusterManagementAddOn) {
			cma.Spec.InstallStrategy = byPlacement("backups", addonv1.PlacementStrategy{})
		})
		Eventually(volsync.CMA).Should(HaveField("Status.InstallProgressions", HaveLen(1)))

		Expect(world.Place(ctx, lab.HubNamespace, "backups")).To(Succeed())
		awaitRemoved()
		left.claim.Survives()
	})

	It("lets a claim survive deleting the ClusterManagementAddOn", func() {
		left := inherit()
		left.takeOver()
		Eventually(volsync.MCA).Should(HaveField("OwnerReferences", HaveLen(1)))

		volsync.Unenrol()
		awaitRemoved()
		left.claim.Survives()
	})

	It("lets a claim survive a switch to OLM, whose health then counts", func() {
		left := inherit()
		left.takeOver()
		world.Label(openShift)

		volsync.Annotate("volsync-addon-deploy-type", "olm")
		Eventually(volsync.Agents).Should(BeEmpty())
		left.claim.Survives()
		Eventually(volsync.MCA).Should(HaveField("Status.Conditions", ContainElement(HaveField("Message", ContainSubstring("has installed no operator")))))

		Eventually(world.Managed.Kubectl).WithArguments(context.Background(), "", "patch", "subscription", "volsync-product", "-n", "openshift-operators",
			"--subresource=status", "--type=merge", "-p", `{"status":{"installedCSV":"volsync-product.v0.16.0"}}`).Should(ContainSubstring("patched"))
		volsync.AwaitKept(home)
		volsync.Use(world.NewConfig("{agentInstallNamespace: elsewhere}"))
		Eventually(volsync.Console).Should(And(
			HavePrefix("Available: VolSync runs in namespace openshift-operators"), MatchRegexp("Namespace elsewhere, .* is not applied")))
	})

	It("holds a move that the predecessor ignored, until it is allowed, and a claim survives it", func() {
		destination := harness.Unique("backup")
		left := inherit(world.NewConfig("{agentInstallNamespace: %s}", destination))
		left.takeOver()
		Eventually(volsync.Console).Should(And(ContainSubstring("The move to %s is held", destination), ContainSubstring(plan.AllowMoveAnnotation)))
		Expect(world.Exists(destination)()).To(BeFalse())

		volsync.Annotate(plan.AllowMoveAnnotation, "true")
		volsync.AwaitIn(destination)
		volsync.AwaitKept(home)
		left.claim.Survives()
	})

	It("lets a claim survive the addon being deleted while the cluster is offline", func() {
		left := inherit()
		world.Offline()
		// A broken config must not delay the protection.
		volsync.Use(world.Config("missing"))
		manager.Start()
		Eventually(inheritedAgentWork).Should(HaveField("OwnerReferences", BeEmpty()))

		volsync.Uninstall()
		Consistently(inheritedAgentWork).Should(HaveField("DeletionTimestamp", BeNil()))

		world.Online()
		awaitRemoved()
		left.claim.Survives()
		Expect(crds()).To(Equal(left.crds))
	})
},
	Entry("on a plain cluster", nil),
	Entry("on OpenShift without the OperatorPolicy CRD", openShift),
)

var _ = It("lets a claim survive going back to the real predecessor, and taking over again", func() {
	if harness.Predecessor() == "" {
		Skip("PREDECESSOR_BIN is not set")
	}
	left := inherit()
	left.takeOver()

	manager.Down()
	stop := world.RunPredecessor()
	Eventually(harness.Get[corev1.Namespace](world.Managed, "", home)).Should(HaveField("OwnerReferences", HaveLen(1)))
	Consistently(world.Exists(home), 10*harness.Moment).Should(BeTrue())
	stop()

	left.takeOver()
	left.claim.Survives()
})
