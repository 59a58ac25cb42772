package volsync_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/test/e2e/harness"
)

var _ = Describe("bad input", func() {
	It("leaves the running agent untouched, is named by Degraded, and recovers when fixed", func() {
		namespace := harness.Unique("steady")
		config := volsync.InstallIn(namespace)
		deployment, generations := harness.Must(volsync.Deployment(namespace)), harness.Must(volsync.Generations)
		degrades := func(cause string, spoil, fix func()) {
			GinkgoHelper()
			By(cause)
			spoil()
			Eventually(volsync.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring(cause), ContainSubstring("still running")))
			fix()
			volsync.AwaitIn(namespace)
			Expect(volsync.Generations()).To(Equal(generations))
			Expect(volsync.Deployment(namespace)()).To(And(HaveField("UID", deployment.UID), HaveField("Generation", deployment.Generation)))
		}
		variable := func(name, value string) func() {
			return func() { config.Patch("{customizedVariables: [{name: %s, value: %q}]}", name, value) }
		}
		noVariables := func() { config.Patch("{customizedVariables: null}") }

		degrades(fmt.Sprintf("AddOnDeploymentConfig open-cluster-management/%s not found", config.Name), config.Delete,
			func() { harness.Create(world.Hub, "%s", config.File("{agentInstallNamespace: %s}", namespace)) })
		degrades("open-cluster-management/misspelt not found", func() { volsync.Use(world.Config("misspelt")) }, func() { volsync.Use(config) })
		degrades("Not An Image", variable("OPERAND_IMAGE_VOLSYNC", "Not An Image"), noVariables)
		degrades("OPERAND_IMAGE_VOLSYNC", variable("OPERAND_IMAGE_VOLSYNC", `quay.io/x/y:1"`), noVariables)
		for _, value := range []string{`a"b`, "a\n---\nkind: Namespace", "{{ .Release.Name }}", "1, evil: true"} {
			degrades("replicaCount", variable("replicaCount", value), noVariables)
		}
		degrades("priorityClassName", variable("priorityClassName", "low\n      hostNetwork: true"), noVariables)
		degrades(`unknown chart "stable-9"`, func() { volsync.Annotate("helm-chart-key", "stable-9") }, func() { volsync.Annotate("helm-chart-key", "") })
		degrades("ClusterManagementAddOn volsync not found", func() {
			// A second owner keeps the addon. The orphan policy would not, since OCM puts its owner back at once.
			cluster := harness.Must(harness.Get[corev1.Namespace](world.Hub, "", volsync.Cluster))
			harness.Edit(world.Hub, volsync.MCA, func(mca *addonv1.ManagedClusterAddOn) {
				mca.OwnerReferences = append(mca.OwnerReferences, metav1.OwnerReference{APIVersion: "v1", Kind: "Namespace", Name: cluster.Name, UID: cluster.UID})
			})
			volsync.Unenrol()
			Eventually(volsync.Phase(namespace)).Should(BeEmpty())
		}, volsync.Enrol)
	})

	It("installs nothing while the config or the ClusterManagementAddOn is missing", func() {
		namespace, config := harness.Unique("late"), world.Config("late")
		volsync.Unenrol()
		volsync.Install(config)
		Eventually(volsync.Console).Should(HavePrefix("Degraded: ClusterManagementAddOn volsync not found. Nothing is installed yet."))

		volsync.Enrol()
		Eventually(volsync.Console).Should(HavePrefix("Degraded: AddOnDeploymentConfig open-cluster-management/late not found."))
		Expect(volsync.WorkNames()).To(BeEmpty())

		harness.Create(world.Hub, "%s", config.File("{agentInstallNamespace: %s}", namespace))
		volsync.AwaitIn(namespace)
	})
})
