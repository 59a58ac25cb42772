package work_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("A work's labels", func() {
	written := func(name string, role work.Role) metav1.ObjectMeta {
		owner := &metav1.OwnerReference{Kind: "ManagedClusterAddOn", Name: "my-agent"}
		write, _ := work.Desired{Name: name, Addon: "my-agent", Role: role, Owner: owner}.WriteOver(nil)
		write.Work.Generation = 1
		return write.Work.ObjectMeta
	}
	all := func(m *metav1.ObjectMeta) { m.Labels = nil }
	only := func(label string) func(*metav1.ObjectMeta) {
		return func(m *metav1.ObjectMeta) { delete(m.Labels, label) }
	}

	DescribeTable("are restored", func(name string, role work.Role, strip func(*metav1.ObjectMeta)) {
		meta := written(name, role)
		Expect(work.Stripped(meta)).To(BeFalse())
		strip(&meta)
		write, stripped := work.RestoreLabels(meta)
		Expect(stripped).To(BeTrue())
		Expect(write).To(And(HaveField("Verb", work.Annotate), HaveField("Work.Labels", written(name, role).Labels), HaveField("Work.Annotations", meta.Annotations)))
	},
		Entry("when all are gone", "berth.my-agent.agent.0", work.Agent, all),
		Entry("without OCM's, where that was not there", "berth.my-agent.namespace.home", work.Namespace, all),
		Entry("when the addon's is gone, and the work looks inherited", "berth.my-agent.agent.0", work.Agent, only(work.AddonLabel)),
		Entry("when the role is gone", "berth.my-agent.hook.1f", work.Hook, only(work.RoleLabel)),
		Entry("when the annotations are gone too", "berth.my-agent.crds.0", work.CRDs, func(m *metav1.ObjectMeta) { m.Labels, m.Annotations = nil, nil }),
		Entry("on an agent work that was taken over", "addon-my-agent-deploy-1", work.Agent, all),
		Entry("on a CRD work that was taken over", "addon-my-agent-deploy-0", work.CRDs, all),
	)

	DescribeTable("are not given to", func(name string, change func(*metav1.ObjectMeta)) {
		meta := written(name, work.Agent)
		meta.Labels = nil
		change(&meta)
		Expect(work.Stripped(meta)).To(BeFalse())
	},
		Entry("a user's copy", "my-copy", all),
		Entry("a work that only has such a name", "berth.my-agent.agent.0", func(m *metav1.ObjectMeta) { m.Annotations, m.OwnerReferences = nil, nil }),
		Entry("another manager's work", "addon-my-agent-deploy-0", func(m *metav1.ObjectMeta) { m.Annotations = nil }),
		Entry("a work that the previous manager has taken back", "addon-my-agent-deploy-0", func(m *metav1.ObjectMeta) {
			m.Labels, m.Generation = map[string]string{addonv1.AddonLabelKey: "my-agent"}, 2
		}),
	)
})
