package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

var _ = Describe("ServerSideApply", func() {
	var object *corev1.ConfigMap
	BeforeEach(func() {
		object = configMap()
		object.Data = map[string]string{"key": "ours", "other": "ours"}
	})
	ignoring := func(when workv1.IgnoreFieldsCondition) option {
		return applying(object, workv1.ServerSideApplyConfig{Force: true, IgnoreFields: []workv1.IgnoreField{{Condition: when, JSONPaths: []string{".data.key"}}}})
	}

	It("adopts an object with equal values without force, and keeps the fields that the manifest omits", func() {
		theirs := object.DeepCopy()
		theirs.Data["extra"] = "theirs"
		create(managed, theirs)

		work := deliver(holding(object), by(serverSide, object))

		Expect(stored(managed, object)()).To(And(beOwnedBy(work), HaveField("Data", Equal(theirs.Data))))
	})

	It("leaves a field that is dropped by the write that switches from Update", func() {
		work := deliver(holding(object))
		delete(object.Data, "other")

		redeliver(work, holding(object), applying(object, workv1.ServerSideApplyConfig{Force: true}))

		Expect(stored(managed, object)()).To(HaveField("Data", HaveKey("other")))
	})

	It("removes an OnSpokePresent field that nobody changed, when the manifest changes", func() {
		work := deliver(holding(object), ignoring(workv1.IgnoreFieldsConditionOnSpokePresent))
		object.Data["other"] = "new"

		redeliver(work, holding(object))

		Expect(stored(managed, object)()).To(HaveField("Data", Equal(map[string]string{"other": "new"})))
	})

	DescribeTable("repairs no other field either while some are ignored", func(when workv1.IgnoreFieldsCondition) {
		work := deliver(holding(object), ignoring(when))
		edit(managed, object, func(live *corev1.ConfigMap) { live.Data["other"] = "theirs" })

		redeliver(work, holding(object, configMap()))

		Expect(stored(managed, object)()).To(HaveField("Data", HaveKeyWithValue("other", "theirs")))
	}, Entry(nil, workv1.IgnoreFieldsConditionOnSpokeChange), Entry(nil, workv1.IgnoreFieldsConditionOnSpokePresent))
})
