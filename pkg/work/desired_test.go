package work_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("A desired work", func() {
	agent := func() work.Desired {
		return desired(work.Agent, "0", encode(object(webhookType, "hook", ""), object("apps/v1 Deployment", "agent", ""), object("v1 ServiceAccount", "account", "")))
	}

	DescribeTable("takes the smallest write that will do",
		func(change func(*work.Desired, *workv1.ManifestWork), want work.Verb) {
			d := agent()
			w := created(d)
			change(&d, w)
			write, needed := d.WriteOver(work.Observe(w))
			if Expect(needed).To(Equal(want != "")); needed {
				Expect(write.Verb).To(Equal(want))
			}
		},
		Entry("no change", func(*work.Desired, *workv1.ManifestWork) {}, work.Verb("")),
		Entry("another order", func(d *work.Desired, _ *workv1.ManifestWork) { slices.Reverse(d.Items) }, work.Verb("")),
		Entry("someone else's label", func(_ *work.Desired, w *workv1.ManifestWork) { w.Labels["team"] = "blue" }, work.Verb("")),
		Entry("a new annotation", func(d *work.Desired, _ *workv1.ManifestWork) { d.Annotations = map[string]string{"berth.dev/x": "y"} }, work.Annotate),
		Entry("a new owner", func(d *work.Desired, _ *workv1.ManifestWork) { d.Owner = &metav1.OwnerReference{UID: "mca"} }, work.Annotate),
		Entry("a withdrawn config", func(_ *work.Desired, w *workv1.ManifestWork) {
			w.Annotations[workv1.ManifestConfigSpecHashAnnotationKey] = "{}"
		}, work.Annotate),
		Entry("a dropped object", func(d *work.Desired, _ *workv1.ManifestWork) { d.Items = d.Items[1:] }, work.Replace),
		Entry("an edit by hand", func(_ *work.Desired, w *workv1.ManifestWork) { w.Generation++ }, work.Replace),
	)

	It("lists each kind after those that it needs", func() {
		Expect(work.Observe(created(agent())).Entries).To(HaveExactElements(HaveField("ID.Name", "account"), HaveField("ID.Name", "agent"), HaveField("ID.Name", "hook")))
	})

	It("is shown to OCM's rollouts only if it is an agent work", func() {
		Expect(created(agent()).Labels).To(HaveKey(addonv1.AddonLabelKey))
		Expect(created(desired(work.CRDs, "0", encode(object(crdType, "a.b", "")))).Labels).NotTo(HaveKey(addonv1.AddonLabelKey))
	})

	It("orphans a kept object of an unknown kind under every likely plural", func() {
		w := created(desired(work.Agent, "0", encode(kept(object("odd.test/v1 Policy", "one", "")))))
		Expect(w.Spec.DeleteOption.SelectivelyOrphan.OrphaningRules).To(ContainElements(HaveField("Resource", "policies"), HaveField("Resource", "policys")))
	})
})
