package relocate_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/relocate"
)

func agentIn(namespace string) string { return strings.ReplaceAll(agent, "@MOVE", namespace) }

func pod(name, namespace string) string {
	return object("v1", "Pod", "metadata: {name: "+name+", namespace: "+namespace+"}\nspec: {serviceAccountName: "+name+"}")
}

func account(name, namespace string) string {
	return object("v1", "ServiceAccount", "metadata: {name: "+name+", namespace: "+namespace+"}") +
		subjects("[{kind: ServiceAccount, name: "+name+", namespace: "+namespace+"}]")
}

var _ = DescribeTable("Infer",
	func(fixture, want string) {
		namespace, ok := relocate.Infer(written(fixture, "", "schema", ""))
		Expect(namespace).To(Equal(want))
		Expect(ok).To(Equal(want != ""))
	},
	Entry("goes by the workloads", agentIn("sea")+account("a", "edge")+account("b", "edge"), "sea"),
	Entry("goes by a subject when objects have no namespace", agentIn("null")+subjects("[{kind: ServiceAccount, name: tide, namespace: sea}]"), "sea"),
	Entry("goes by a webhook", agentIn("null")+conversion("sea"), "sea"),
	Entry("goes by a DNS name", agentIn("null")+object("v1", "ConfigMap", "data: {url: tide-hook.sea.svc}"), "sea"),
	Entry("goes by the Namespace", agentIn("null")+object("v1", "Namespace", "metadata: {name: sea}"), "sea"),
	Entry("breaks a tie by references", pod("a", "sea")+pod("b", "edge")+account("a", "sea"), "sea"),
	Entry("does not guess in a tie", pod("a", "sea")+pod("b", "edge"), ""),
	Entry("ignores another's account", agentIn("null")+subjects("[{kind: ServiceAccount, name: prometheus, namespace: monitoring}]"), ""),
	Entry("ignores what is in kube-system on purpose", agentIn("null")+binding("kube-system", "reader", "[]")+
		object("v1", "ConfigMap", "metadata: {name: a, namespace: kube-system}"), ""),
	Entry("ignores a placeholder", agentIn("null")+conversion("$(NAMESPACE)"), ""),
)

var _ = DescribeTable("InferStale",
	func(fixture, want string) {
		namespace, ok := relocate.InferStale(written(fixture, "", "schema", ""), blue)
		Expect(namespace).To(Equal(want))
		Expect(ok).To(Equal(want != ""))
	},
	Entry("finds nothing in a sound chart", agentIn(blue)+conversion(blue)+binding("kube-system", "reader", "[{kind: ServiceAccount, name: tide, namespace: team-blue}]"), ""),
	Entry("finds a stale CRD", agentIn(blue)+conversion("kube-system"), "kube-system"),
	Entry("finds a stale user name", agentIn("null")+subjects(`[{kind: User, name: "system:serviceaccount:sea:tide"}]`), "sea"),
	Entry("finds a chart that ignores its release namespace", agentIn("sea"), "sea"),
	Entry("finds an account that its Pods have left behind", pod("a", blue)+account("a", "sea"), "sea"),
	Entry("ignores a component in a second namespace", agentIn(blue)+pod("a", "kube-system")+account("a", "kube-system"), ""),
	Entry("ignores an account for someone else's Pods", agentIn(blue)+account("a", "jobs"), ""),
)
