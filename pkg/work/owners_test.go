package work_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("An object's owners", func() {
	DescribeTable("are asked for if it must outlive its work", func(treatment work.Treatment, want []workv1.JsonPath) {
		item, err := work.TypedItem(&corev1.ConfigMap{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "settings"},
		}, work.Agent, treatment)
		Expect(err).NotTo(HaveOccurred())
		write, _ := work.Desired{Items: []work.Item{item}}.WriteOver(nil)
		var asked []workv1.JsonPath
		for _, config := range write.Work.Spec.ManifestConfigs {
			for _, rule := range config.FeedbackRules {
				asked = append(asked, rule.JsonPaths...)
			}
		}
		Expect(asked).To(Equal(want))
	},
		Entry("owned", work.Treatment{}, nil),
		Entry("orphaned", work.Treatment{Orphan: true}, []workv1.JsonPath{work.OwnersFeedback()}),
		Entry("beside other feedback", work.Treatment{Orphan: true, Feedback: work.JobFeedback()}, append(work.JobFeedback(), work.OwnersFeedback())),
		Entry("once only", work.Treatment{Orphan: true, Feedback: []workv1.JsonPath{work.OwnersFeedback()}}, []workv1.JsonPath{work.OwnersFeedback()}),
		Entry("only read", work.Treatment{Orphan: true, Strategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}}, nil),
	)

	DescribeTable("are read", func(text string, missing bool, want []string) {
		Expect(work.Entry{Missing: missing, Feedback: work.Feedback{{Name: "owners", Text: text}}}.Owners()).To(Equal(want))
	},
		Entry("from a name", "hash-work", false, []string{"hash-work"}),
		Entry("from a list", `["old-work","new-work"]`, false, []string{"old-work", "new-work"}),
		Entry("as none from nothing", "", false, nil),
		Entry("as none from the last values of an object that is gone", "hash-work", true, nil),
	)
})
