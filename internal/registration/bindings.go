package registration

import (
	"cmp"
	"fmt"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	clusterLabel = "berth.dev/cluster"
	// templateLabel is on the bindings of OCM's template controller.
	templateLabel = "open-cluster-management.io/addon-template-name"
)

// Bindings returns the agent's RoleBindings. An owner cannot be in another namespace, so the CMA owns those outside the cluster's.
func (a Agent) Bindings(permissions []addon.Permission, mca *addonv1.ManagedClusterAddOn, cma *addonv1.ClusterManagementAddOn) (bindings []*rbacv1.RoleBinding) {
	subjects := []rbacv1.Subject{{Kind: rbacv1.GroupKind, APIGroup: rbacv1.GroupName, Name: a.group()}}
	if answer(mca).Driver == tokenDriver {
		subjects = append(subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: a.Cluster, Name: a.account()})
	}
	for _, permission := range permissions {
		role := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: permission.ClusterRole}
		if permission.Role != "" {
			role.Kind, role.Name = "Role", permission.Role
		}
		namespace := cmp.Or(permission.Namespace, a.Cluster)
		owner := metav1.OwnerReference{APIVersion: addonv1.GroupVersion.String(), Kind: "ManagedClusterAddOn", Name: mca.Name, UID: mca.UID}
		if namespace != a.Cluster {
			owner.Kind, owner.UID = "ClusterManagementAddOn", cma.UID
		}
		bindings = append(bindings, &rbacv1.RoleBinding{RoleRef: role, Subjects: subjects, ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: a.bindingName(role),
			Labels: map[string]string{work.AddonLabel: a.Addon, clusterLabel: a.Cluster}, OwnerReferences: []metav1.OwnerReference{owner},
		}})
	}
	return bindings
}

// bindingName is unambiguous, since only its last part may have a colon.
func (a Agent) bindingName(role rbacv1.RoleRef) string {
	return fmt.Sprintf("berth:%s:%s:%s:%s", a.Addon, a.Cluster, strings.ToLower(role.Kind), role.Name)
}

func holderOf(binding *rbacv1.RoleBinding) Agent {
	return Agent{Cluster: binding.Labels[clusterLabel], Addon: binding.Labels[work.AddonLabel]}
}

// Owns reports whether Berth made the binding for the agent. Someone's copy has the labels, but not the name.
func (a Agent) Owns(binding *rbacv1.RoleBinding) bool {
	return holderOf(binding) == a && binding.Name == a.bindingName(binding.RoleRef)
}

func (a Agent) templateBindingName(role rbacv1.RoleRef) string {
	return fmt.Sprintf("open-cluster-management:%s:%s:agent", a.Addon, strings.ToLower(role.Kind))
}

// Replaces reports whether theirs is the binding that OCM's template controller made for the same permission as own.
func (a Agent) Replaces(own, theirs *rbacv1.RoleBinding) bool {
	_, templated := theirs.Labels[templateLabel]
	return templated && theirs.Labels[addonv1.AddonLabelKey] == a.Addon && theirs.RoleRef == own.RoleRef &&
		theirs.Namespace == own.Namespace && theirs.Name == a.templateBindingName(own.RoleRef)
}
