package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const hold = "example.com/hold"

var _ = Describe("Deleting a work", func() {
	var object, other *corev1.ConfigMap
	BeforeEach(func() { object, other = configMap(), configMap() })

	It("deletes its objects together, and leaves the work, still reporting, until the last has gone", func() {
		last := configMap()
		work := deliver(holding(other, object, last))
		recordOf(work)
		edit(managed, object, func(live *corev1.ConfigMap) { live.Finalizers = []string{hold} })

		Expect(hub.Client.Delete(ctx, work)).To(Succeed())

		const yes, no = metav1.ConditionTrue, metav1.ConditionFalse
		Eventually(stored(hub, work)).Should(And(haveCondition(workv1.WorkDeleting, yes), HaveField("Status.ResourceStatus.Manifests",
			HaveExactElements(answer("configmaps", yes, no), answer("configmaps", yes, yes), answer("configmaps", yes, no)))))
		Expect(stored(managed, object)()).NotTo(HaveField("DeletionTimestamp", BeNil()))
		Consistently(stored(hub, work)).Should(HaveField("Finalizers", ConsistOf(workv1.ManifestWorkFinalizer)))

		edit(managed, object, func(live *corev1.ConfigMap) { live.Finalizers = nil })
		Eventually(exists(hub, work)).Should(BeFalse())
	})

	It("does not wait for a finalizer on the work, whatever its deleteOption", func() {
		work := deliver(holding(object), func(spec *workv1.ManifestWorkSpec) {
			spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeForeground}
		})
		recordOf(work)
		edit(hub, work, func(live *workv1.ManifestWork) { controllerutil.AddFinalizer(live, hold) })

		Expect(hub.Client.Delete(ctx, work)).To(Succeed())

		Eventually(stored(hub, work)).Should(HaveField("Finalizers", ConsistOf(hold)))
		Expect(exists(managed, object)()).To(BeFalse())
		edit(hub, work, func(live *workv1.ManifestWork) { live.Finalizers = nil })
	})

	DescribeTable("leaves an object to a second work that holds it, until that goes too", func(strategy workv1.UpdateStrategyType, value string) {
		object.Data = map[string]string{"key": "first"}
		first := deliver(holding(object, other))
		recordOf(first)
		object.Data["key"] = value
		second := deliver(holding(object), by(strategy, object))
		recordOf(second)
		shared, err := stored(managed, object)()
		Expect(shared, err).To(beOwnedBy(first, second))

		withdraw(first)
		Expect(exists(managed, other)()).To(BeFalse())
		Eventually(stored(managed, object)).Should(And(beOwnedBy(second), HaveField("UID", shared.UID), HaveField("Data", HaveKeyWithValue("key", "first"))))

		withdraw(second)
		Expect(exists(managed, object)()).To(BeFalse())
	},
		Entry("under CreateOnly, which writes nothing else", createOnly, "second"),
		Entry("under Update", update, "first"),
		Entry("under ServerSideApply", serverSide, "first"),
	)

	It("is not held up by a second work that reads the object, or orphans it", func() {
		first := deliver(holding(object, other))
		recordOf(first)
		deliverAtRest(holding(object, other), by(readOnly, object), by(createOnly, other), orphaning(idOf(other)))

		withdraw(first)

		Expect(exists(managed, object)()).To(BeFalse())
		Expect(exists(managed, other)()).To(BeFalse())
	})
})

var _ = It("A Terminating CRD is Applied and Available, shows only in feedback, and comes back only with a reapply", func() {
	definition := crd()
	old := definition.DeepCopy()
	old.SetFinalizers([]string{hold})
	Expect(managed.Client.Delete(ctx, create(managed, old))).To(Succeed())
	// Kubernetes' own writes to it would make the agent retry.
	Eventually(stored(managed, old)).Should(HaveField("GetFinalizers()", ConsistOf(hold)))

	work := deliverAtRest(holding(definition), orphaning(idOf(definition)), reporting(definition, paths("deleted", ".metadata.deletionTimestamp")))
	Eventually(feedbackOf(work)).Should(HaveKeyWithValue("deleted", HaveField("String", HaveValue(MatchRegexp(`^\d{4}-.*Z$`)))))

	edit(managed, old, func(live *unstructured.Unstructured) { live.SetFinalizers(nil) })
	await(work, workv1.WorkAvailable, metav1.ConditionFalse)
	Consistently(exists(managed, definition)).Should(BeFalse())
	Expect(feedbackOf(work)()).To(HaveKey("deleted"))

	relabel(work)
	Eventually(feedbackOf(work), beforeReapply).Should(BeEmpty())
	Expect(stored(managed, definition)()).To(HaveField("GetDeletionTimestamp()", BeNil()))
})
