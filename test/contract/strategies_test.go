package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func marked(team *corev1.Namespace) *corev1.Namespace {
	team = team.DeepCopy()
	team.Labels, team.Annotations = map[string]string{"marker": "mine"}, map[string]string{"marker": "mine"}
	return team
}

func applying(object client.Object, config workv1.ServerSideApplyConfig) option {
	return configured(object, workv1.ManifestConfigOption{UpdateStrategy: &workv1.UpdateStrategy{Type: serverSide, ServerSideApply: &config}})
}

var _ = Describe("The update strategy", func() {
	It("CreateOnly marks a Namespace that it creates, and no other", func() {
		existing, fresh := namespace(), namespace()
		create(managed, existing.DeepCopy())

		deliver(holding(marked(existing), marked(fresh)), by(createOnly, existing), by(createOnly, fresh))

		Expect(stored(managed, fresh)()).To(And(HaveField("Labels", HaveKey("marker")), HaveField("Annotations", HaveKey("marker"))))
		Expect(stored(managed, existing)()).NotTo(Or(HaveField("Labels", HaveKey("marker")), HaveField("Annotations", HaveKey("marker"))))
	})

	DescribeTable("adds labels to an existing Namespace", func(strategy workv1.UpdateStrategyType, left []string) {
		team := namespace()
		theirs := team.DeepCopy()
		theirs.Labels = map[string]string{"theirs": "yes"}
		create(managed, theirs)

		work := deliver(holding(marked(team)), by(strategy, team), orphaning(idOf(team)))
		Expect(stored(managed, team)()).To(HaveField("Labels", HaveKey("marker")))

		redeliver(work, holding(team))
		live, err := stored(managed, team)()
		Expect(err).NotTo(HaveOccurred())
		Expect(live.Labels).To(HaveLen(len(left)))
		for _, label := range left {
			Expect(live.Labels).To(HaveKey(label))
		}
	},
		Entry("and ServerSideApply removes them again", serverSide, []string{corev1.LabelMetadataName, "theirs"}),
		Entry("and Update never removes them", update, []string{corev1.LabelMetadataName, "theirs", "marker"}),
	)

	It("ServerSideApply takes a field from another manager only by force", func() {
		object := configMap()
		object.Data = map[string]string{"key": "theirs"}
		create(managed, object.DeepCopy())
		object.Data["key"] = "ours"

		work := submit(holding(object), by(serverSide, object))
		Expect(await(work, workv1.WorkApplied, metav1.ConditionFalse)).To(failToApply("conflict"))

		redeliver(work, unconfigured, applying(object, workv1.ServerSideApplyConfig{Force: true, FieldManager: "work-agent-contract"}))
		Expect(stored(managed, object)()).To(And(
			HaveField("Data", HaveKeyWithValue("key", "ours")),
			HaveField("ManagedFields", ContainElement(HaveField("Manager", "work-agent-contract")))))
	})

	DescribeTable("decides what becomes of a field that was changed on the cluster", func(ignore workv1.IgnoreFieldsCondition, afterReapply, afterChange string) {
		object := configMap()
		object.Data = map[string]string{"key": "ours"}
		options := []option{holding(object)}
		if ignore != "" {
			options = append(options, applying(object, workv1.ServerSideApplyConfig{
				Force: true, IgnoreFields: []workv1.IgnoreField{{Condition: ignore, JSONPaths: []string{".data.key"}}},
			}))
		}
		work := deliver(options...)
		Expect(stored(managed, object)()).To(HaveField("Data", HaveKeyWithValue("key", "ours")))
		edit(managed, object, func(live *corev1.ConfigMap) { live.Data["key"] = "theirs" })

		redeliver(work, holding(object, configMap()))
		Expect(stored(managed, object)()).To(HaveField("Data", HaveKeyWithValue("key", afterReapply)))

		object.Data["other"] = "new"
		redeliver(work, holding(object))
		Expect(stored(managed, object)()).To(HaveField("Data", Equal(map[string]string{"key": afterChange, "other": "new"})))
	},
		Entry("Update undoes it", workv1.IgnoreFieldsCondition(""), "ours", "ours"),
		Entry("OnSpokeChange leaves it until the manifest changes", workv1.IgnoreFieldsConditionOnSpokeChange, "theirs", "ours"),
		Entry("OnSpokePresent leaves it for good", workv1.IgnoreFieldsConditionOnSpokePresent, "theirs", "theirs"),
	)
})
