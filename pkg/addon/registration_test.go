package addon_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
)

func withRegistration(text string) (addon.Definition, error) {
	return addon.Parse([]byte("{apiVersion: berth.dev/v1alpha1, kind: AddonDefinition, name: a, source: {chart: c}, registration: " + text + "}"))
}

var _ = DescribeTable("A registration is refused",
	func(text, want string) {
		Expect(withRegistration(text)).Error().To(MatchError(ContainSubstring(want)))
	},
	Entry(nil, "{kubeClient: null}", "asks for no credentials"),
	Entry(nil, "{kubeClient: {permissions: [{role: a, clusterRole: a}]}}", "exactly one of clusterRole and role"),
	Entry(nil, "{kubeClient: {}, agentName: 'a:b'}", "agentName"),
	Entry(nil, "{customSigners: [{name: kubernetes.io/kube-apiserver-client, ca: {name: ca}}]}", "a signer of Kubernetes itself"),
	Entry(nil, "{customSigners: [{name: example.com/a}]}", "ca.name is missing"),
	Entry(nil, "{customSigners: [{name: example.com/a, ca: {name: a}}, {name: example.com/a, ca: {name: b}}]}", "given twice"),
)

var _ = DescribeTable("An object on the hub",
	func(text string, want OmegaMatcher) {
		definition, err := withRegistration(text)
		Expect(err).NotTo(HaveOccurred())
		Expect(definition.Registration.Confined()).To(want)
	},
	Entry("may have roles and a CA that are meant for it",
		"{kubeClient: {permissions: [{clusterRole: a}, {namespace: ns, role: b}]}, customSigners: [{name: example.com/a, ca: {name: ca}}]}", Succeed()),
	Entry("may not take a ClusterRole elsewhere", "{kubeClient: {permissions: [{namespace: cluster2, clusterRole: a}]}}", MatchError(ContainSubstring("use a Role"))),
	Entry("may not sign with any Secret", "{customSigners: [{name: example.com/a, ca: {name: ca, namespace: kube-system}}]}", MatchError(ContainSubstring("names a namespace"))),
	Entry("may not choose a subject", "{customSigners: [{name: example.com/a, ca: {name: ca}, subject: {user: admin}}]}", MatchError(ContainSubstring("chooses a subject"))),
)
