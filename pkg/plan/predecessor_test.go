package plan_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/plan"
)

func frameworksWork(name string, documents ...string) *workv1.ManifestWork {
	w := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Name: name, Generation: 1, Labels: map[string]string{addonv1.AddonLabelKey: "agent"}}}
	for _, text := range documents {
		w.Spec.Workload.Manifests = append(w.Spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: []byte(text)}})
	}
	return w
}

var _ = Describe("A takeover from a manager on the addon-framework", func() {
	const settings = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"rules","namespace":"monitoring"}}`
	const subscription = `{"apiVersion":"operators.coreos.com/v1alpha1","kind":"Subscription","metadata":{"name":"dependency","namespace":"operators"}}`
	in := func(namespace string) string { return strings.ReplaceAll(deployment, home, namespace) }

	DescribeTable("finds the addon's own namespace", func(registered, want string, works ...[]string) {
		s := newScene()
		s.MCA.Status.Namespace = registered
		for i, documents := range works {
			s.works = append(s.works, frameworksWork("addon-agent-deploy-"+string(rune('0'+i)), documents...))
		}
		agent, _ := s.snapshot().Running("")
		Expect(agent).To(And(HaveField("Namespace", want), HaveField("Fixed", false), HaveField("Hold", plan.HoldTakeover)))
	},
		Entry("when an earlier work has only objects elsewhere", "", "custom", []string{settings}, []string{in("custom")}),
		Entry("when a workload elsewhere comes first", "", home, []string{in("kube-system"), deployment}),
		Entry("by where its credentials go", "custom", "custom", []string{deployment, in("custom")}),
		Entry("but not by a status that no workload bears out", "stale", "custom", []string{in("custom")}),
		Entry("beside a Subscription", "", "custom", []string{subscription, in("custom")}),
	)

	It("keeps the addon until a pre-delete hook that it had started has succeeded", func() {
		s := newScene().inheriting()
		hook := frameworksWork("addon-agent-pre-delete", `{"apiVersion":"batch/v1","kind":"Job","metadata":{"name":"tidy","namespace":"agent-system"}}`)
		s.works, s.MCA.DeletionTimestamp = append(s.works, hook), &metav1.Time{Time: s.now}

		Expect(s.run().next().Report.Reason).To(Equal(plan.HookRunning))
		Expect(s.work(oldWork)).To(HaveField("DeletionTimestamp", BeNil()))
		Expect(s.work(hook.Name)).To(HaveField("DeletionTimestamp", BeNil()))

		hook.Status.ResourceStatus.Manifests = []workv1.ManifestCondition{{
			ResourceMeta:    workv1.ManifestResourceMeta{Group: "batch", Kind: "Job", Namespace: home, Name: "tidy"},
			StatusFeedbacks: workv1.StatusFeedbackResult{Values: []workv1.FeedbackValue{{Name: "JobComplete", Value: workv1.FieldValue{String: new("True")}}}},
		}}
		Expect(s.next().Steps).To(ContainElement(And(HaveField("Verb", BeEquivalentTo("delete")), HaveField("Work.Name", oldWork))))
	})
})
