package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

var _ = Describe("The work agent", func() {
	var object, other *corev1.ConfigMap
	BeforeEach(func() { object, other = configMap(), configMap() })

	writing := []TableEntry{Entry(nil, update), Entry(nil, createOnly), Entry(nil, serverSide)}

	DescribeTable("adopts an object that was already there, and deletes it with the work", func(strategy workv1.UpdateStrategyType) {
		create(managed, object.DeepCopy())

		work := deliver(holding(object, other), by(strategy, object))
		Expect(stored(managed, object)()).To(beOwnedBy(work))
		Expect(stored(managed, other)()).To(beOwnedBy(work))

		withdraw(work)
		Eventually(exists(managed, object)).Should(BeFalse())
	}, writing)

	It("deletes an object whose manifest is dropped", func() {
		work := deliver(holding(object, other))
		recordOf(work)

		redeliver(work, holding(other))

		Eventually(exists(managed, object)).Should(BeFalse())
		Expect(exists(managed, other)()).To(BeTrue())
	})

	DescribeTable("never owns an orphaned Namespace", func(strategy workv1.UpdateStrategyType) {
		team := namespace()
		work := deliver(holding(team), by(strategy, team), orphaning(idOf(team)))
		Expect(stored(managed, team)()).To(beUnowned())

		withdraw(work)
		Expect(stored(managed, team)()).To(HaveField("DeletionTimestamp", BeNil()))
	}, writing)

	DescribeTable("lets go of an object when it applies the manifest with an orphan rule", func(strategy workv1.UpdateStrategyType) {
		work := deliver(holding(object, other), by(strategy, object))
		Expect(stored(managed, object)()).To(beOwnedBy(work))

		redeliver(work, orphaning(idOf(object)))
		Expect(stored(managed, object)()).To(beUnowned())

		redeliver(work, holding(other))
		withdraw(work)
		Expect(exists(managed, object)()).To(BeTrue())
	}, writing)

	It("deletes an object that is orphaned and dropped in one write", func() {
		work := deliver(holding(object, other))
		recordOf(work)

		rewrite(work, orphaning(idOf(object)), holding(other))

		Eventually(exists(managed, object)).Should(BeFalse())
	})

	It("sees only the last spec after being offline, and so deletes what was orphaned in between", func() {
		inDeletedWork := configMap()
		changed, deleted := deliver(holding(object, other)), deliver(holding(inDeletedWork))
		recordOf(changed)

		offline(func() {
			rewrite(changed, orphaning(idOf(object)))
			rewrite(changed, holding(other))
			rewrite(deleted, orphaning(idOf(inDeletedWork)))
			Expect(hub.Client.Delete(ctx, deleted)).To(Succeed())
			Consistently(exists(managed, object)).Should(BeTrue())
			Expect(exists(managed, inDeletedWork)()).To(BeTrue())
		})

		Eventually(exists(managed, object)).Should(BeFalse())
		Eventually(exists(managed, inDeletedWork)).Should(BeFalse())
	})

	It("keeps its owner reference under ReadOnly despite an orphan rule, and deletes the object with the work", func() {
		work := deliver(holding(object))

		redeliver(work, by(readOnly, object), orphaning(idOf(object)))
		Expect(stored(managed, object)()).To(beOwnedBy(work))

		withdraw(work)
		Eventually(exists(managed, object)).Should(BeFalse())
	})

	DescribeTable("owns a Namespace whose orphan rule does not match exactly", func(blur func(*workv1.ResourceIdentifier)) {
		team := namespace()
		rule := idOf(team)
		blur(&rule)
		work := deliver(holding(team), orphaning(rule))
		Expect(stored(managed, team)()).To(beOwnedBy(work))
	},
		Entry("a wildcard", func(rule *workv1.ResourceIdentifier) { rule.Name = "*" }),
		Entry("a namespace on it", func(rule *workv1.ResourceIdentifier) { rule.Namespace = rule.Name }),
	)

	It("prunes nothing while the work holds an unknown kind", func() {
		unknown := parse(`{apiVersion: unknown.example.com/v1, kind: Absent, metadata: {name: a, namespace: default}}`)
		work := deliver(holding(object, other))
		recordOf(work)

		failed := await(rewrite(work, holding(other, unknown)), workv1.WorkApplied, metav1.ConditionFalse)
		Expect(failed.Status.ResourceStatus.Manifests[0].Conditions).To(ContainElement(And(
			HaveField("Type", workv1.ManifestApplied), HaveField("Status", metav1.ConditionTrue), HaveField("ObservedGeneration", failed.Generation))))
		Consistently(exists(managed, object)).Should(BeTrue())

		rewrite(work, holding(other))
		Eventually(exists(managed, object)).Should(BeFalse())
	})

	It("evicts the objects of a work that has vanished from the hub", func() {
		work := deliver(holding(object))

		offline(func() {
			edit(hub, work, func(live *workv1.ManifestWork) { live.Finalizers = nil })
			withdraw(work)
		})

		Eventually(exists(managed, object)).Should(BeFalse())
	})
})
