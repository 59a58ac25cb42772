package convert

import (
	"cmp"

	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/berth-addon/berth/pkg/addon"
)

// ocmNamespace is where OCM's addon manager looks for a CA that names none.
const ocmNamespace = "open-cluster-management-hub"

// registrationOf keeps OCM's name for the agent. With another, each cluster would delete its credentials and ask for new ones.
func (f *findings) registrationOf(spec addonv1alpha1.AddOnTemplateSpec) *addon.Registration {
	if len(spec.Registration) == 0 {
		return nil
	}
	r := &addon.Registration{AgentName: spec.AddonName + "-agent"}
	for i, entry := range spec.Registration {
		switch {
		case entry.Type == addonv1alpha1.RegistrationTypeKubeClient && r.KubeClient != nil:
			f.fail("spec.registration[%d] is a second KubeClient, and a Pod can mount only one; join their hubPermissions", i)
		case entry.Type == addonv1alpha1.RegistrationTypeKubeClient:
			r.KubeClient = &addon.KubeClient{Permissions: f.permissionsOf(i, entry.KubeClient)}
		case entry.Type == addonv1alpha1.RegistrationTypeCustomSigner && entry.CustomSigner != nil:
			r.CustomSigners = append(r.CustomSigners, f.signerOf(entry.CustomSigner))
		default:
			f.fail("spec.registration[%d] is neither of type KubeClient, nor of type CustomSigner with a customSigner; correct it", i)
		}
	}
	return r
}

func (f *findings) permissionsOf(entry int, client *addonv1alpha1.KubeClientRegistrationConfig) (permissions []addon.Permission) {
	if client == nil {
		return nil
	}
	for i, given := range client.HubPermissions {
		single := cmp.Or(given.SingleNamespace, &addonv1alpha1.SingleNamespaceBindingConfig{})
		switch named := given.Type == addonv1alpha1.HubPermissionsBindingSingleNamespace && single.Namespace != ""; {
		case given.Type == addonv1alpha1.HubPermissionsBindingCurrentCluster && given.CurrentCluster != nil:
			permissions = append(permissions, addon.Permission{ClusterRole: given.CurrentCluster.ClusterRoleName})
		case named && single.RoleRef.Kind == "Role":
			permissions = append(permissions, addon.Permission{Namespace: single.Namespace, Role: single.RoleRef.Name})
		case named && single.RoleRef.Kind == "ClusterRole":
			permissions = append(permissions, addon.Permission{Namespace: single.Namespace, ClusterRole: single.RoleRef.Name})
		default:
			f.fail("spec.registration[%d].kubeClient.hubPermissions[%d] is neither a CurrentCluster with its clusterRoleName, "+
				"nor a SingleNamespace with its namespace and a Role or ClusterRole; correct it", entry, i)
		}
	}
	return permissions
}

func (f *findings) signerOf(given *addonv1alpha1.CustomSignerRegistrationConfig) addon.CustomSigner {
	signer := addon.CustomSigner{Name: given.SignerName, CA: addon.SigningCA{Name: given.SigningCA.Name, Namespace: cmp.Or(given.SigningCA.Namespace, ocmNamespace)}}
	if given.SigningCA.Namespace == "" {
		f.warn("The CA of signer %s is taken to be in namespace %s. If OCM's addon manager runs elsewhere, correct that in %s.", signer.Name, ocmNamespace, DefinitionFile)
	}
	if subject := given.Subject; subject != nil {
		signer.Subject = &addon.Subject{User: subject.User, Groups: subject.Groups, OrganizationUnits: subject.OrganizationUnits}
	}
	return signer
}
