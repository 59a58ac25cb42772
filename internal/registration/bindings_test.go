package registration

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

func ownBinding() *rbacv1.RoleBinding {
	return beacon.Bindings([]addon.Permission{{Namespace: "shared", Role: "reader"}}, &addonv1.ManagedClusterAddOn{}, &addonv1.ClusterManagementAddOn{})[0]
}

var _ = DescribeTable("A binding is not the agent's",
	func(change func(*rbacv1.RoleBinding)) {
		binding := ownBinding()
		Expect(beacon.Owns(binding)).To(BeTrue())
		change(binding)
		Expect(beacon.Owns(binding)).To(BeFalse())
	},
	Entry("when it is someone's copy", func(b *rbacv1.RoleBinding) { b.Name = "copy" }),
	Entry("when it has only the name", func(b *rbacv1.RoleBinding) { b.Labels = nil }),
	Entry("when it is another cluster's", func(b *rbacv1.RoleBinding) { b.Labels[clusterLabel] = "cluster10" }),
)

var _ = DescribeTable("Berth does not replace a binding",
	func(change func(*rbacv1.RoleBinding)) {
		own, theirs := ownBinding(), ownBinding()
		theirs.Name = "open-cluster-management:beacon:role:agent"
		theirs.Labels = map[string]string{"open-cluster-management.io/addon-name": "beacon", "open-cluster-management.io/addon-template-name": ""}
		Expect(beacon.Replaces(own, theirs)).To(BeTrue())
		change(theirs)
		Expect(beacon.Replaces(own, theirs)).To(BeFalse())
	},
	Entry("that the template controller did not make", func(b *rbacv1.RoleBinding) { delete(b.Labels, templateLabel) }),
	Entry("of another addon", func(b *rbacv1.RoleBinding) { b.Labels[addonv1.AddonLabelKey] = "other" }),
	Entry("of another role", func(b *rbacv1.RoleBinding) { b.RoleRef.Name = "writer" }),
	Entry("in another namespace", func(b *rbacv1.RoleBinding) { b.Namespace = "other" }),
	Entry("that is someone's copy", func(b *rbacv1.RoleBinding) { b.Name = "copy" }),
)
