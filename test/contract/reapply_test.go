package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

var _ = Describe("The work agent", func() {
	It("applies a work again at once when a label changes, but not an annotation", func() {
		object := configMap()
		work := deliverAtRest(holding(object))
		Expect(managed.Client.Delete(ctx, object)).To(Succeed())

		edit(hub, work, func(live *workv1.ManifestWork) { metav1.SetMetaDataAnnotation(&live.ObjectMeta, "round", "2") })
		Consistently(exists(managed, object)).Should(BeFalse())

		relabel(work)
		Eventually(exists(managed, object), beforeReapply).Should(BeTrue())
		Expect(stored(hub, work)()).To(HaveField("Generation", work.Generation), "so no condition shows that it has happened")
	})

	DescribeTable("does not delete an object that a program has replaced whole, until a reapply restores the owner", func(strategy workv1.UpdateStrategyType) {
		dropped, withdrawn, restored := configMap(), configMap(), configMap()
		first := deliverAtRest(holding(withdrawn), by(strategy, withdrawn))
		second := deliverAtRest(holding(dropped, restored), by(strategy, dropped), by(strategy, restored))
		for _, object := range []*corev1.ConfigMap{dropped, withdrawn, restored} {
			Expect(managed.Client.Update(ctx, &corev1.ConfigMap{ObjectMeta: object.ObjectMeta, Data: map[string]string{"key": "theirs"}})).To(Succeed())
			Expect(stored(managed, object)()).To(beUnowned())
		}

		withdraw(first)
		redeliver(second, holding(restored))
		Expect(stored(managed, restored)()).To(beOwnedBy(second))

		withdraw(second)
		Eventually(exists(managed, restored)).Should(BeFalse())
		Expect(stored(managed, dropped)()).To(beUnowned())
		Expect(stored(managed, withdrawn)()).To(beUnowned())
	}, Entry(nil, update), Entry(nil, serverSide))

	It("restores the owner when a label changes, and leaves what the program wrote under ServerSideApply", func() {
		object := configMap()
		work := deliverAtRest(holding(object), by(serverSide, object))
		Expect(managed.Client.Update(ctx, &corev1.ConfigMap{ObjectMeta: object.ObjectMeta, Data: map[string]string{"key": "theirs"}})).To(Succeed())
		Consistently(stored(managed, object)).Should(beUnowned())

		relabel(work)

		Eventually(stored(managed, object), beforeReapply).Should(And(beOwnedBy(work), HaveField("Data", HaveKeyWithValue("key", "theirs"))))
	})
})
