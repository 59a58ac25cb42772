package volsync_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
)

var _ = Describe("uninstalling", func() {
	var namespace string
	BeforeEach(func() { namespace = harness.Unique("team") })

	It("deletes an empty namespace that Berth created, and leaves the CRDs and their objects", func() {
		volsync.InstallIn(namespace)
		elsewhere := newReplicationSource("default")
		harness.Create(world.Managed, "apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {namespace: %s, name: b95b3104.backube}", namespace)

		volsync.Uninstall()
		volsync.AwaitDeleted(namespace)
		Eventually(volsync.WorkNames).Should(BeEmpty())
		Expect(harness.Kubectl(world.Managed, "", "get", "replicationsources,replicationdestinations", "-n", "default")).To(ContainSubstring(elsewhere))
		Expect(harness.Kubectl(world.Managed, "", "get", "-A", "-o", "name", "clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,jobs")).
			NotTo(Or(ContainSubstring("volsync"), ContainSubstring("berth")))
	})

	DescribeTable("keeps one that holds something of a user's, and names it",
		func(fill func() string) {
			volsync.InstallIn(namespace)
			object := fill()

			volsync.Uninstall()
			Expect(volsync.AwaitKept(namespace)).To(HaveSuffix(": " + object + "."))
			Expect(volsync.Agents()).To(BeEmpty())
		},
		Entry("a claim", func() string { return "PersistentVolumeClaim " + world.NewClaim(namespace).Name }),
		Entry("a Secret", func() string {
			harness.Create(world.Managed, "apiVersion: v1\nkind: Secret\nmetadata: {namespace: %s, name: restic}", namespace)
			return "Secret restic"
		}),
		Entry("a custom resource", func() string { return "ReplicationSource " + newReplicationSource(namespace) }),
	)

	It("keeps an empty one that existed before, with its labels as they were", func() {
		harness.Create(world.Managed, "apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {team: blue}}", namespace)
		read := harness.Get[corev1.Namespace](world.Managed, "", namespace)
		before := harness.Must(read)
		volsync.InstallIn(namespace)
		Eventually(read).Should(HaveField("Labels", HaveKey("addon.open-cluster-management.io/namespace")))

		volsync.Uninstall()
		Expect(volsync.AwaitKept(namespace)).To(ContainSubstring("existed before the addon"))
		Expect(read()).To(And(HaveField("UID", before.UID), HaveField("Labels", before.Labels), HaveField("Annotations", BeEmpty())))
	})

	It("keeps an empty one when the policy is set to Never just before", func() {
		volsync.InstallIn(namespace)

		volsync.Annotate("berth.dev/namespace-cleanup", "Never")
		volsync.Uninstall()
		Expect(volsync.AwaitKept(namespace)).To(ContainSubstring("policy is Never"))
	})
})
