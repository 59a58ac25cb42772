package guard_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/e2e/harness"
)

// statefulSet would take its claim with it. Its selector cannot be changed in place.
func statefulSet(namespace, selector string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: %s}, spec: {
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}, selector: {matchLabels: {db: %[2]s}},
  template: {metadata: {labels: {db: %[2]s}}, spec: {containers: [{name: db, image: registry.test/db}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}`, namespace, selector)
}

var _ = Describe("an addon's data", Ordered, ContinueOnFailure, func() {
	var owning, keyed tiny
	var claim func(Gomega)
	var config harness.Config

	BeforeAll(func() {
		owning, keyed = newTiny("owning"), newChart("keyed", "{apiVersion: v1, kind: Secret, metadata: {name: key}}")
		owning.publish("2.0.0", statefulSet(owning.Name, "second"))
		createNamespace(owning.Name)
		owning.Install()
		harness.Create(world.Hub, `{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork,
  metadata: {namespace: %s, name: addon-%s-deploy-0, labels: {open-cluster-management.io/addon-name: %[2]s}},
  spec: {workload: {manifests: [%s]}}}`, owning.Cluster, owning.Name, statefulSet(owning.Name, "first"))
		readClaim := harness.Get[corev1.PersistentVolumeClaim](world.Managed, owning.Name, "data-db-0")
		Eventually(readClaim).Should(HaveField("OwnerReferences", HaveLen(1)))
		claim = witness(readClaim)
		serve([]tiny{owning, keyed})
		config = keyed.choose(keyed.Name)
	})

	It("outlives a StatefulSet that owned it, when that is replaced and uninstalled", func() {
		Eventually(harness.Get[appsv1.StatefulSet](world.Managed, owning.Name, "db")).Should(HaveField("Spec.Selector.MatchLabels", HaveKeyWithValue("db", "second")))
		owning.AwaitIn(owning.Name)
		owning.Uninstall()
		owning.awaitRemoved()
		endure(claim)
	})

	It("holds a move if it is a key that the addon wrote, and stays behind when the move is allowed", func() {
		keyed.AwaitIn(keyed.Name)
		readKey, to := harness.Get[corev1.Secret](world.Managed, keyed.Name, "key"), harness.Unique("there")
		harness.Edit(world.Managed, readKey, func(s *corev1.Secret) { s.Data = map[string][]byte{"key": []byte("private")} })
		Eventually(keyed.agentEntries).Should(ContainElement(HaveField("MayHoldSecret()", true)))
		key := witness(readKey)

		config.MoveTo(to)
		Eventually(keyed.Console).Should(ContainSubstring("is held because the addon has written into Secret %s/key", keyed.Name))
		keyed.Annotate(plan.AllowMoveAnnotation, "true")
		keyed.AwaitIn(to)
		Expect(keyed.AwaitKept(keyed.Name)).To(ContainSubstring("Secret key"))
		endure(key)
	})
})
