package work_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	rbac        = "rbac.authorization.k8s.io/v1 "
	readsPods   = `"rules":[{"apiGroups":[""],"resources":["pods"],"verbs":["get"]}]`
	blankKeys   = `"data":{"tls.crt":"","tls.key":""}`
	byUpdate    = workv1.UpdateStrategyTypeUpdate
	byApply     = workv1.UpdateStrategyTypeServerSideApply
	byCreation  = workv1.UpdateStrategyTypeCreateOnly
	ownRecord   = "hub-berth.agent.agent.0"
	otherRecord = "hub-berth.other.agent.0"
)

func agentWrites(obj addon.Object, paths ...string) addon.Object {
	obj.AgentWrites = paths
	return obj
}

func strategyOf(w *workv1.ManifestWork) workv1.UpdateStrategyType {
	if configs := w.Spec.ManifestConfigs; len(configs) > 0 && configs[0].UpdateStrategy != nil {
		return configs[0].UpdateStrategy.Type
	}
	return byUpdate
}

// rewrite carries out the write that d needs, and reports whether there was one.
func rewrite(w *workv1.ManifestWork, d work.Desired) bool {
	write, needed := d.WriteOver(work.Observe(w))
	if w.ObjectMeta = write.Work.ObjectMeta; write.Verb == work.Replace {
		w.Spec, w.Generation = write.Work.Spec, w.Generation+1
	}
	return needed
}

// fedBack has the work agent report the UID and the owner of the first object.
func fedBack(w *workv1.ManifestWork, uid, owner string) *workv1.ManifestWork {
	answered(w).Status.ResourceStatus.Manifests[0].StatusFeedbacks.Values = []workv1.FeedbackValue{
		{Name: "uid", Value: workv1.FieldValue{String: &uid}}, {Name: "owners", Value: workv1.FieldValue{String: &owner}},
	}
	return w
}

var _ = Describe("An object that the agent fills in", func() {
	agent := func(obj addon.Object) work.Desired { return desired(work.Agent, "0", encode(obj)) }

	DescribeTable("is applied so that what the agent wrote stays",
		func(obj addon.Object, strategy workv1.UpdateStrategyType, watched bool) {
			Expect(strategyOf(created(agent(obj)))).To(Equal(strategy))
			Expect(encode(obj)[0].FilledIn()).To(Equal(watched))
			Expect(string(encode(obj)[0].Raw)).NotTo(Or(ContainSubstring("[]"), ContainSubstring("null")))
		},
		Entry("a ClusterRole without rules", object(rbac+"ClusterRole", "x", ""), byApply, true),
		Entry("a ClusterRole with null for rules", object(rbac+"ClusterRole", "x", `"rules":null`), byApply, true),
		Entry("a Role with an empty list", object(rbac+"Role", "x", `"rules":[]`), byApply, true),
		Entry("a RoleBinding without subjects", object(rbac+"RoleBinding", "x", `"subjects":[]`), byApply, true),
		Entry("a ClusterRoleBinding without subjects", object(rbac+"ClusterRoleBinding", "x", ""), byApply, true),
		Entry("Endpoints without subsets", object("v1 Endpoints", "x", `"subsets":[]`), byApply, false),
		Entry("a webhook without rules", object(webhookType, "x", `"webhooks":[{"name":"a","rules":[]}]`), byApply, false),
		Entry("an empty ConfigMap", object("v1 ConfigMap", "x", ""), byApply, true),
		Entry("a TLS Secret with blank keys", object("v1 Secret", "x", `"type":"kubernetes.io/tls",`+blankKeys), byCreation, true),
		Entry("a Secret with blank keys that the agent writes", agentWrites(object("v1 Secret", "x", blankKeys), ".data"), byCreation, true),
		Entry("a ConfigMap with content that the agent writes", agentWrites(configMap("x"), ".data"), byApply, true),
		Entry("a kept Secret, which nothing is to delete", kept(object("v1 Secret", "x", "")), byApply, false),
		Entry("not a Secret whose blank value may be a setting", object("v1 Secret", "x", `"stringData":{"password":""}`), byUpdate, false),
		Entry("not a TLS Secret with a key", object("v1 Secret", "x", `"type":"kubernetes.io/tls","data":{"tls.crt":"","tls.key":"eA=="}`), byUpdate, false),
		Entry("not a Role with rules", object(rbac+"Role", "x", readsPods), byUpdate, false),
		Entry("not a volume claim", agentWrites(object("v1 PersistentVolumeClaim", "x", ""), ".spec"), byApply, false),
	)

	DescribeTable("first loses the rights that an earlier release gave in it",
		func(kind, rights string) {
			w, emptied := answered(created(agent(object(rbac+kind, "x", rights)))), agent(object(rbac+kind, "x", ""))

			Expect(rewrite(w, emptied)).To(BeTrue())
			Expect(strategyOf(w)).To(Equal(byUpdate))
			Expect(rewrite(w, emptied)).To(BeFalse(), "until the cluster has applied that")

			Expect(rewrite(answered(w), emptied)).To(BeTrue())
			Expect(strategyOf(w)).To(Equal(byApply))
			Expect(rewrite(w, emptied) || rewrite(answered(w), emptied)).To(BeFalse())
		},
		Entry("a role", "ClusterRole", readsPods),
		Entry("a binding", "RoleBinding", `"subjects":[{"kind":"Group","name":"all"}]`),
	)

	It("has its work applied again when it loses its owner, once for each object", func() {
		d := agent(object("v1 Secret", "x", ""))
		w := created(d)
		Expect(rewrite(answered(w), d) || rewrite(fedBack(w, "first", ownRecord), d) || rewrite(fedBack(w, "first", otherRecord), d)).To(BeFalse())
		before := w.DeepCopy()

		Expect(rewrite(fedBack(w, "first", ""), d)).To(BeTrue())
		Expect(w.Labels).To(HaveLen(len(before.Labels) + 1))
		Expect(w.Generation).To(Equal(before.Generation))

		for _, owner := range []string{"", ownRecord, ""} {
			Expect(rewrite(fedBack(w, "first", owner), d)).To(BeFalse())
		}
		Expect(rewrite(fedBack(w, "second", ""), d)).To(BeTrue())
		Expect(w.Labels).To(HaveLen(len(before.Labels) + 1))
	})

	It("does not hasten an apply that would put the chart's content back", func() {
		d := agent(agentWrites(configMap("x"), ".data"))
		Expect(rewrite(fedBack(created(d), "first", ""), d)).To(BeFalse())
	})

	DescribeTable("counts as the work's only while that owns it",
		func(obj addon.Object, owner, want string) {
			seen := work.Observe(fedBack(created(agent(obj)), "first", owner))
			Expect(seen.Owned(seen.Entries[0])).To(Equal(want))
		},
		Entry("owned", object("v1 Secret", "x", ""), ownRecord, "first"),
		Entry("without an owner, as a user's own of that name is", object("v1 Secret", "x", ""), "", ""),
		Entry("shared with another work", object("v1 Secret", "x", ""), `["`+ownRecord+`","`+otherRecord+`"]`, ""),
		Entry("owned by another work", object("v1 Secret", "x", ""), otherRecord, ""),
		Entry("kept, with a report from before that", kept(object("v1 Secret", "x", "")), ownRecord, ""),
	)
})
