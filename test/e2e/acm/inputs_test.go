package acm_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = Describe("the predecessor's inputs", func() {
	It("installs by label, follows the image manifest and the cluster's mirrors, and names what cannot apply", func(ctx context.Context) {
		image := func(want string) OmegaMatcher {
			return HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", want)))
		}
		world.Label(map[string]string{"addons.open-cluster-management.io/volsync": "true"})
		volsync.AwaitIn(home)
		world.Label(nil)

		harness.Create(world.Hub, `apiVersion: v1
kind: ConfigMap
metadata: {namespace: %s, name: images, labels: {ocm-configmap-type: image-manifest, ocm-release-version: 2.17.0}}
data: {volsync: "acm.test/volsync:17"}`, lab.HubNamespace)
		Eventually(volsync.Deployment(home)).Should(image("acm.test/volsync:17"))

		cluster := harness.Get[clusterv1.ManagedCluster](world.Hub, "", lab.ClusterName)
		harness.Edit(world.Hub, cluster, func(c *clusterv1.ManagedCluster) {
			c.Annotations = map[string]string{clusterv1.ClusterImageRegistriesAnnotationKey: `{"registries":[{"source":"acm.test","mirror":"edge.test"}]}`}
		})
		Eventually(volsync.Deployment(home)).Should(image("edge.test/volsync:17"))
		harness.Edit(world.Hub, cluster, func(c *clusterv1.ManagedCluster) { c.Annotations = nil })
		Expect(world.Hub.Client.Delete(ctx, harness.Must(harness.Get[corev1.ConfigMap](world.Hub, lab.HubNamespace, "images")))).To(Succeed())
		Eventually(volsync.Deployment(home)).Should(image("quay.io/backube/volsync:0.16.0"))

		volsync.Annotate("volsync-addon-deploy-type", "olm")
		Eventually(volsync.Console).Should(And(HavePrefix("Available: "), ContainSubstring("OLM mode needs a cluster labelled vendor=OpenShift")))
		volsync.Annotate("addon.open-cluster-management.io/hosting-cluster-name", "local-cluster")
		Eventually(volsync.Console).Should(ContainSubstring("Hosted mode is not supported"))
	})
})
