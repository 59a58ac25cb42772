package contract_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/test/lab"
)

// Each of these has VALUE in a field that cannot change.
const (
	podSpec = `spec: {containers: [{name: main, image: example.invalid/agent}]}`

	selecting = `apiVersion: apps/v1, spec: {selector: {matchLabels: {app: VALUE}}, template: {metadata: {labels: {app: VALUE}}, ` + podSpec + `}}`
	claiming  = `apiVersion: apps/v1, spec: {replicas: 0, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, ` + podSpec + `},
  volumeClaimTemplates: [{metadata: {name: VALUE}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}`
	running = `apiVersion: batch/v1, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: main, image: VALUE}]}}}`
	storing = `apiVersion: v1, spec: {storageClassName: VALUE, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`
	binding = `apiVersion: rbac.authorization.k8s.io/v1, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: VALUE}`
)

// versions returns an object before and after a change of VALUE.
func versions(kind, fields string) (before, after *unstructured.Unstructured) {
	GinkgoHelper()
	object := fmt.Sprintf("{kind: %s, metadata: {name: %s, namespace: %s}, %s}", kind, unique("fixed"), lab.AddonNamespace, fields)
	return parse(strings.ReplaceAll(object, "VALUE", "view")), parse(strings.ReplaceAll(object, "VALUE", "edit"))
}

var _ = Describe("A change of an immutable field", func() {
	DescribeTableSubtree("under", func(strategy workv1.UpdateStrategyType) {
		DescribeTable("is refused with no reason of its own, while the object stays Available and the rest is applied", func(kind, fields, cause string) {
			before, after := versions(kind, fields)
			added := configMap()
			work := deliver(holding(before), by(strategy, before))
			old, err := stored(managed, before)()
			Expect(err).NotTo(HaveOccurred())

			refused := await(rewrite(work, holding(after, added)), workv1.WorkApplied, metav1.ConditionFalse)

			Eventually(stored(hub, work)).Should(inFirstManifest(ContainElement(And(
				HaveField("Type", workv1.ManifestApplied), HaveField("Status", metav1.ConditionFalse),
				HaveField("Reason", workv1.AppliedManifestFailed), HaveField("ObservedGeneration", refused.Generation),
				HaveField("Message", MatchRegexp(`(?s)^Failed to apply manifest: %s\S* "%s" is invalid: .*%s`, kind, before.GetName(), cause))))))
			await(work, workv1.WorkAvailable, metav1.ConditionTrue)
			Expect(stored(managed, before)()).To(HaveField("GetUID()", old.GetUID()))
			Expect(exists(managed, added)()).To(BeTrue())
		},
			Entry("a Deployment's selector", "Deployment", selecting, "spec.selector: .*field is immutable"),
			Entry("a StatefulSet's claims", "StatefulSet", claiming, "spec: Forbidden: updates to statefulset spec for fields other than"),
			Entry("a Job's template", "Job", running, "spec.template: .*field is immutable"),
			Entry("a claim's class", "PersistentVolumeClaim", storing, "spec: Forbidden: spec is immutable after creation"),
			Entry("a binding's role", "RoleBinding", binding, "roleRef: .*cannot change roleRef"),
		)
	}, Entry(nil, update), Entry(nil, serverSide))

	It("is what Update makes of an unchanged Job, once Kubernetes has written to that", func() {
		hook := job()
		work := deliver(holding(hook))
		Eventually(stored(managed, hook)).Should(HaveField("Object", HaveKeyWithValue("status", HaveKey("succeeded"))))

		relabel(work)

		Eventually(stored(hub, work), beforeReapply).Should(failToApply("spec.selector", "field is immutable"))
	})

	DescribeTable("makes Update delete a Secret and create it again", func(fields string) {
		before, after := versions("Secret", fields)
		work := deliver(holding(before))
		old, err := stored(managed, before)()
		Expect(err).NotTo(HaveOccurred())

		redeliver(work, holding(after))

		Expect(stored(managed, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: old.GetNamespace(), Name: old.GetName()}})()).To(
			And(beOwnedBy(work), HaveField("UID", Not(Equal(old.GetUID())))))
	},
		Entry("for its type", `apiVersion: v1, type: example.com/VALUE`),
		Entry("for immutable data", `apiVersion: v1, immutable: true, data: {key: VALUE}`),
	)
})
