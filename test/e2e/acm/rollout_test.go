package acm_test

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/answer"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

func byPlacement(name string, strategy addonv1.PlacementStrategy) addonv1.InstallStrategy {
	strategy.PlacementRef = addonv1.PlacementRef{Namespace: lab.HubNamespace, Name: name}
	return addonv1.InstallStrategy{Type: addonv1.AddonInstallStrategyPlacements, Placements: []addonv1.PlacementStrategy{strategy}}
}

// These clusters have no work agent, so the spec answers for them whenever it looks.
var _ = Describe("a progressive rollout", func() {
	fleet := []string{"east", "middle", "north", "south", "west"}
	// slow names an image that no cluster answers for yet, and reached holds the clusters that have ever had the broken one.
	var slow string
	var reached []string
	// running lists the clusters whose works have the image.
	running := func(ctx context.Context, image string) (clusters []string) {
		GinkgoHelper()
		for _, cluster := range fleet {
			for _, w := range harness.Must(volsync.On(cluster).Works) {
				seen := work.Observe(&w)
				has := func(image string) bool {
					return slices.ContainsFunc(seen.Entries, func(e work.Entry) bool { return strings.Contains(e.Body(), `"registry.test/`+image+`"`) })
				}
				if has(image) {
					clusters = append(clusters, cluster)
				}
				if has("broken") && !slices.Contains(reached, cluster) {
					reached = append(reached, cluster)
				}
				if !seen.Answered && !has(slow) {
					before := w.DeepCopy()
					w.Status = answer.Status(&w)
					Expect(world.Hub.Client.Status().Patch(ctx, &w, client.MergeFrom(before))).To(Succeed())
				}
			}
		}
		return clusters
	}
	const withImage = "{customizedVariables: [{name: OPERAND_IMAGE_VOLSYNC, value: registry.test/%s}]}"

	It("gives no cluster a config ahead of its turn, stops at a bad image, and goes on with a corrected one", func(ctx context.Context) {
		manager.Down()
		impatient := world.StartManager("--degraded-after=4s")
		DeferCleanup(func() { impatient.Down(); manager.Start() })
		for _, cluster := range fleet {
			Expect(world.Register(ctx, cluster, nil)).To(Succeed())
		}
		Expect(world.Place(ctx, lab.HubNamespace, "fleet")).To(Succeed())
		assign := func(config harness.Config) {
			harness.Edit(world.Hub, volsync.CMA, func(cma *addonv1.ClusterManagementAddOn) {
				cma.Spec.InstallStrategy = byPlacement("fleet", addonv1.PlacementStrategy{
					Configs: harness.References(config),
					RolloutStrategy: clusterv1alpha1.RolloutStrategy{
						Type: clusterv1alpha1.Progressive, Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)},
					},
				})
			})
		}
		completed := func() {
			GinkgoHelper()
			for _, cluster := range fleet {
				Eventually(func() (*addonv1.ManagedClusterAddOn, error) { running(ctx, ""); return volsync.On(cluster).MCA() }).Should(
					HaveField("Status.Conditions", ContainElement(And(HaveField("Type", "Progressing"), HaveField("Reason", "Completed")))))
			}
		}

		assign(world.NewConfig(withImage, "one"))
		// OCM gives the turn to the first name that waits, even if a later one has it. So addons must appear in that order.
		for i, cluster := range fleet {
			Expect(world.Place(ctx, lab.HubNamespace, "fleet", fleet[:i+1]...)).To(Succeed())
			Eventually(volsync.On(cluster).MCA).ShouldNot(BeNil())
		}
		completed()

		By("assigning another config")
		second := world.NewConfig(withImage, "two")
		slow = "two"
		assign(second)
		Eventually(running).WithArguments(ctx, "two").Should(HaveLen(1))
		Consistently(running).WithArguments(ctx, "two").Should(HaveLen(1))
		slow = ""
		Eventually(running).WithArguments(ctx, "two").Should(Equal(fleet))
		completed()

		By("editing a bad image into it")
		second.Patch(withImage, "broken")
		Eventually(func() (string, error) { running(ctx, ""); return volsync.On(fleet[0]).Console() }).Should(
			And(HavePrefix("Degraded: "), ContainSubstring("went back"), ContainSubstring("registry.test/broken")))
		Consistently(running, 3*harness.Moment).WithArguments(ctx, "two").Should(Equal(fleet))
		Expect(reached).To(ConsistOf(fleet[0]))

		By("correcting it")
		second.Patch(withImage, "three")
		Eventually(running).WithArguments(ctx, "three").Should(Equal(fleet))
		completed()
	})
})
