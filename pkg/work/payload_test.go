package work_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("Encode", func() {
	const update, apply = workv1.UpdateStrategyType(""), workv1.UpdateStrategyTypeServerSideApply
	with := func(obj addon.Object, change func(*addon.Object)) addon.Object {
		change(&obj)
		return obj
	}

	DescribeTable("picks the strategy, and the rights that it takes beyond the work agent's own",
		func(obj addon.Object, want workv1.UpdateStrategyType, verbs ...string) {
			items := encode(obj)
			if want == update {
				Expect(items[0].Strategy).To(BeNil())
			} else {
				Expect(items[0].Strategy.Type).To(Equal(want))
			}
			if len(verbs) == 0 {
				Expect(work.Grants(items)).To(BeEmpty())
			} else {
				Expect(work.Grants(items)).To(ConsistOf(HaveField("Verbs", verbs)))
			}
		},
		Entry("a Deployment", object("apps/v1 Deployment", "x", ""), update),
		Entry("a ConfigMap", configMap("x"), update),
		Entry("an empty Secret", object("v1 Secret", "x", `"data":{}`), apply),
		Entry("a volume claim", object("v1 PersistentVolumeClaim", "x", ""), apply),
		Entry("an aggregated role", object("rbac.authorization.k8s.io/v1 ClusterRole", "x", `"aggregationRule":{}`), apply),
		Entry("a CRD", object(crdType, "x", ""), update),
		Entry("a CRD with a conversion webhook", object(crdType, "x", `"spec":{"conversion":{"strategy":"Webhook"}}`), apply, "patch"),
		Entry("a webhook configuration", object(webhookType, "x", ""), apply, "delete"),
		Entry("a kept webhook configuration", kept(object(webhookType, "x", "")), apply),
		Entry("an APIService", object("apiregistration.k8s.io/v1 APIService", "x", ""), apply, "create", "get", "update", "patch", "delete"),
		Entry("an optional kind", with(object("odd.test/v1 Policy", "x", ""), func(o *addon.Object) { o.Optional = true }), update),
		Entry("a hook", with(object("batch/v1 Job", "x", ""), func(o *addon.Object) { o.Once = true }), workv1.UpdateStrategyTypeCreateOnly),
		Entry("an object that the agent writes", with(configMap("x"), func(o *addon.Object) { o.AgentWrites = []string{".data"} }), apply),
	)

	It("leaves out a placeholder that would wipe a CA bundle, and changes nothing in its input", func() {
		obj := object(webhookType, "x", `"webhooks":[{"clientConfig":{"caBundle":"Cg=="}},{"clientConfig":{"caBundle":"cmVhbA=="}}]`)
		Expect(string(encode(obj)[0].Raw)).To(And(Not(ContainSubstring("Cg==")), ContainSubstring("cmVhbA==")))
		Expect(string(must(obj.MarshalJSON()))).To(ContainSubstring("Cg=="))
	})
})

var _ = Describe("The rights work", func() {
	rights := func(previous *workv1.ManifestWork, objects ...addon.Object) (w *workv1.ManifestWork, rules []rbacv1.PolicyRule, spent bool) {
		GinkgoHelper()
		var seen *work.Seen
		if previous != nil {
			seen = work.Observe(previous)
		}
		d, spent, err := work.RightsWork("edge", "agent", work.Grants(encode(objects...)), seen)
		Expect(err).NotTo(HaveOccurred())
		Expect(d.Items[0].Orphan).To(Equal(!spent), "the role must outlast a detach for as long as it grants anything")
		var role rbacv1.ClusterRole
		Expect(json.Unmarshal(d.Items[0].Raw, &role)).To(Succeed())
		return answered(created(d)), role.Rules, spent
	}

	It("limits every verb but create to the addon's own objects", func() {
		_, rules, _ := rights(nil, object("odd.test/v1 Policy", "one", ""), object("odd.test/v1 Policy", "two", ""))
		Expect(rules).To(ConsistOf(
			And(HaveField("Verbs", ConsistOf("create")), HaveField("ResourceNames", BeEmpty())),
			And(HaveField("Verbs", ConsistOf("get", "update", "patch", "delete")), HaveField("ResourceNames", ConsistOf("one", "two"))),
		))
	})

	It("goes on granting the delete of a dropped object until the work agent reports it gone", func() {
		w, granted, _ := rights(nil, object(webhookType, "hook", ""))
		for range 2 {
			var rules []rbacv1.PolicyRule
			w, rules, _ = rights(w)
			Expect(rules).To(Equal(granted))
		}

		watched := &w.Status.ResourceStatus.Manifests[1]
		watched.Conditions = append(watched.Conditions, metav1.Condition{Type: workv1.ManifestAvailable, Status: metav1.ConditionFalse})
		_, rules, spent := rights(w)
		Expect(rules).To(BeEmpty())
		Expect(spent).To(BeTrue())
	})
})
