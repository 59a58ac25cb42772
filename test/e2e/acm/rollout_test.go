package acm_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

func byPlacement(name string, strategy addonv1.PlacementStrategy) addonv1.InstallStrategy {
	strategy.PlacementRef = addonv1.PlacementRef{Namespace: lab.HubNamespace, Name: name}
	return addonv1.InstallStrategy{Type: addonv1.AddonInstallStrategyPlacements, Placements: []addonv1.PlacementStrategy{strategy}}
}

// These clusters have no agent, so the spec says when each has finished.
var _ = Describe("a progressive rollout", func() {
	fleet := []string{"east", "north", "west"}
	agentWork := func(cluster string) (*workv1.ManifestWork, error) {
		return harness.Get[workv1.ManifestWork](world.Hub, cluster, "berth.volsync.agent.0")()
	}
	// reached lists the clusters whose work has the selector.
	reached := func(selector string) []string {
		return slices.DeleteFunc(slices.Clone(fleet), func(cluster string) bool {
			w, _ := agentWork(cluster)
			return !slices.ContainsFunc(w.Spec.Workload.Manifests, func(m workv1.Manifest) bool {
				return bytes.Contains(m.Raw, fmt.Appendf(nil, `"wave":%q`, selector))
			})
		})
	}
	finish := func(ctx context.Context, cluster string) {
		GinkgoHelper()
		w, err := agentWork(cluster)
		Expect(err).NotTo(HaveOccurred())
		const condition = `"status":"True","reason":"Done","message":"","lastTransitionTime":"2026-01-01T00:00:00Z","observedGeneration"`
		patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Applied",%s:%d},{"type":"Available",%[1]s:%[2]d}]}}`, condition, w.Generation)
		Expect(world.Hub.Client.Status().Patch(ctx, w, client.RawPatch(types.MergePatchType, patch))).To(Succeed())
		Eventually(volsync.On(cluster).MCA).Should(HaveField("Status.Conditions",
			ContainElement(And(HaveField("Type", "Progressing"), HaveField("Reason", "Completed")))))
	}
	rollsOut := func(ctx context.Context, selector string) {
		GinkgoHelper()
		var done []string
		for turn := 1; turn <= len(fleet); turn++ {
			Eventually(reached).WithArguments(selector).Should(HaveLen(turn))
			if turn < len(fleet) {
				Consistently(reached).WithArguments(selector).Should(HaveLen(turn))
			}
			next := slices.DeleteFunc(reached(selector), func(cluster string) bool { return slices.Contains(done, cluster) })[0]
			finish(ctx, next)
			done = append(done, next)
		}
	}

	It("gives no cluster a config ahead of its turn, also when it is edited in place", func(ctx context.Context) {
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
		first, second := world.NewConfig("{nodePlacement: {nodeSelector: {wave: one}}}"), world.NewConfig("{nodePlacement: {nodeSelector: {wave: two}}}")

		assign(first)
		// OCM gives the turn to the first name that waits, even if a later one has it. So addons must appear in that order.
		for i, cluster := range fleet {
			Expect(world.Place(ctx, lab.HubNamespace, "fleet", fleet[:i+1]...)).To(Succeed())
			Eventually(volsync.On(cluster).MCA).ShouldNot(BeNil())
		}
		rollsOut(ctx, "one")
		assign(second)
		rollsOut(ctx, "two")
		second.Patch("{nodePlacement: {nodeSelector: {wave: three}}}")
		rollsOut(ctx, "three")
	})
})
