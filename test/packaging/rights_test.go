package packaging_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
)

var managerAccount = rbacv1.Subject{Kind: "ServiceAccount", Name: "fleet-berth", Namespace: "hub-tools"}

// rights lists the rules that are bound to the subject, as "namespace resource[/name]: verbs".
func rights(all objects, subject rbacv1.Subject) []string {
	GinkgoHelper()
	var lines []string
	for _, kind := range []string{"Role", "ClusterRole"} {
		for _, binding := range every[rbacv1.RoleBinding](all, kind+"Binding") {
			for _, role := range every[rbacv1.Role](all, binding.RoleRef.Kind) {
				if slices.Contains(binding.Subjects, subject) && role.Name == binding.RoleRef.Name && role.Namespace == binding.Namespace {
					lines = append(lines, describeRules(role)...)
				}
			}
		}
	}
	return lines
}

func describeRules(role rbacv1.Role) []string {
	var lines []string
	for _, rule := range role.Rules {
		for _, resource := range slices.Concat(rule.Resources, rule.NonResourceURLs) {
			target := strings.Join(append([]string{resource}, rule.ResourceNames...), "/")
			lines = append(lines, strings.TrimSpace(role.Namespace+" "+target+": "+strings.Join(rule.Verbs, " ")))
		}
	}
	return lines
}

var _ = Describe("The rights in the manager's chart", func() {
	least := []string{
		"manifestworks: get list watch create update patch delete",
		"manifestworks/system:serviceaccount:berth.invalid:nobody: execute-as",
		"managedclusteraddons: get list watch create update",
		"managedclusteraddons/status: update patch",
		"clustermanagementaddons/status: update patch",
		"clustermanagementaddons: get list watch",
		"addondeploymentconfigs: get list watch",
		"managedclusters: get list watch",
		"events: create patch",
		"leases: list",
		"hub-tools configmaps: list watch",
		"hub-tools pods: get",
		"hub-tools leases: create",
		"hub-tools leases/volsync-addon-controller-lock: get update",
	}

	It("are the least that the manager needs", func() {
		Expect(rights(release(""), managerAccount)).To(ConsistOf(least))
	})

	DescribeTable("cover a source of values only when asked", func(value, right string) {
		Expect(rights(release("valuesFrom: {"+value+": true}"), managerAccount)).To(ConsistOf(append(slices.Clone(least), right)))
	},
		Entry(nil, "managerSecrets", "hub-tools secrets: list watch"), Entry(nil, "clusterConfigMaps", "configmaps: list watch"), Entry(nil, "clusterSecrets", "secrets: list watch"),
	)

	It("cover reviews only with metrics on", func() {
		Expect(rights(release(everything), managerAccount)).To(ConsistOf(
			slices.Concat(least, []string{"tokenreviews: create", "subjectaccessreviews: create"})))
	})

	It("follow the lease to another namespace", func() {
		const elsewhere = "leaderElection: {namespace: acm, id: shared}"
		Expect(manager(elsewhere).Args).To(ContainElement("--leader-election-namespace=acm"))
		Expect(rights(release(elsewhere), managerAccount)).To(And(
			ContainElements("acm leases: create", "acm leases/shared: get update"),
			Not(ContainElement(HavePrefix("hub-tools leases")))))
	})

	It("let viewers read what status and plan read, and write nothing", func() {
		Expect(rights(release(everything), rbacv1.Subject{Kind: "Group", Name: "ops"})).To(ConsistOf(
			"manifestworks: get list watch", "managedclusteraddons: get list watch", "clustermanagementaddons: get list watch",
			"addondeploymentconfigs: get list watch", "managedclusters: get list watch", "leases: list", "placements: list", "managedclustersets: list", "managedclustersetbindings: list",
			"placementdecisions: list", "hub-tools configmaps: list watch"))
	})

	It("let the named readers scrape", func() {
		all := release("metrics: {enabled: true, readers: [{kind: ServiceAccount, name: prometheus, namespace: watch}]}")
		Expect(rights(all, rbacv1.Subject{Kind: "ServiceAccount", Name: "prometheus", Namespace: "watch"})).To(ConsistOf("/metrics: get"))
	})
})
