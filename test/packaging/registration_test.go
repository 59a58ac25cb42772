package packaging_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The rights for registration", func() {
	added := func(values string) []string {
		plain := rights(release(""), managerAccount)
		return slices.DeleteFunc(rights(release(values), managerAccount), func(line string) bool { return slices.Contains(plain, line) })
	}
	approving := []string{
		"certificatesigningrequests: list watch", "certificatesigningrequests/approval: update",
		"signers/kubernetes.io/kube-apiserver-client: approve", "rolebindings: list watch",
	}

	It("bind and sign nothing that is not named", func() {
		Expect(added("registration: {enabled: true}")).To(ConsistOf(approving))
	})

	It("cover just the named roles, signers and Secrets", func() {
		Expect(added(`registration:
  enabled: true
  clusterRoles: [reports]
  roles: [{namespace: shared, name: a}, {namespace: shared, name: b}]
  signers: [{name: example.com/agents, ca: {name: ca}}]`)).To(ConsistOf(append([]string{
			"clusterroles/reports: get bind", "rolebindings: get create update delete",
			"shared roles/a: get bind", "shared roles/b: get bind", "shared rolebindings: get create update delete",
			"certificatesigningrequests/status: update", "signers/example.com/agents: approve sign", "hub-tools secrets/ca: get",
		}, approving...)))
	})

	It("are not dropped silently", func() {
		Expect(template("registration: {clusterRoles: [reports]}")).Error().To(MatchError(ContainSubstring("registration.enabled=true")))
	})
})
