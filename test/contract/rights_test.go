package contract_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
)

func crd() *unstructured.Unstructured {
	return parse(fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`, unique("group")+".example.com"))
}

func webhookConfiguration() *unstructured.Unstructured {
	return parse(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: ` + unique("hooks") + `}}`)
}

var _ = Describe("The work agent's stock rights", func() {
	It("do not cover APIServices, until a work brings a ClusterRole that extends them", func() {
		service := parse(`
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.aggregated.example.com}
spec: {group: aggregated.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100}`)
		role := parse(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: contract-apiservices
  labels: {open-cluster-management.io/aggregate-to-work: "true"}
rules: [{apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: ["*"]}]`)

		work := submit(holding(service))
		Expect(await(work, workv1.WorkApplied, metav1.ConditionFalse)).To(failToApply("apiservices", "forbidden"))

		grant := deliver(holding(role))
		await(work, workv1.WorkApplied, metav1.ConditionTrue)

		withdraw(work)
		withdraw(grant)
	})

	It("cover updating a CRD, but not applying it server-side", func() {
		definition := crd()
		work := deliver(holding(definition))

		rewrite(work, by(serverSide, definition))

		Expect(await(work, workv1.WorkApplied, metav1.ConditionFalse)).To(failToApply("forbidden", "cannot patch"))
	})

	It("do not cover deleting a webhook configuration, which stays while the work looks healthy", func() {
		hooks, other := webhookConfiguration(), configMap()
		work := deliver(holding(hooks, other))
		recordOf(work)

		redeliver(work, holding(other))

		await(work, workv1.WorkAvailable, metav1.ConditionTrue)
		Consistently(stored(managed, hooks)).Should(beOwnedBy(work))

		By("leaving it to the garbage collector when the whole work goes")
		withdraw(work)
		Eventually(exists(managed, hooks)).Should(BeFalse())
	})
})
