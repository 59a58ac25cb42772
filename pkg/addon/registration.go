package addon

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// Registration says which credentials OCM delivers to the agent's namespace.
type Registration struct {
	// AgentName ends the user name in the agent's certificates. The default is the addon's name.
	AgentName string `json:"agentName,omitempty" is:"subdomain"`
	// KubeClient asks for a kubeconfig for the hub, in the Secret ADDON-hub-kubeconfig.
	KubeClient *KubeClient `json:"kubeClient,omitempty"`
	// CustomSigners each ask for a client certificate, in the Secret ADDON-SIGNER-client-cert.
	CustomSigners []CustomSigner `json:"customSigners,omitempty"`
}

// KubeClient is the agent's access to the hub's API. Each cluster chooses between a certificate and a token.
type KubeClient struct {
	// Permissions are the roles that each cluster's agent gets on the hub.
	Permissions []Permission `json:"permissions,omitempty"`
}

// Permission binds one role in one namespace of the hub. Exactly one of ClusterRole and Role is set.
type Permission struct {
	// ClusterRole is the name of a ClusterRole.
	ClusterRole string `json:"clusterRole,omitempty" is:"roleName"`
	// Role is the name of a Role in that namespace.
	Role string `json:"role,omitempty" is:"roleName"`
	// Namespace is where it applies. The default is the cluster's own.
	Namespace string `json:"namespace,omitempty" is:"dnsLabel"`
}

// CustomSigner is a certificate that Berth signs, for a server other than the hub's API.
type CustomSigner struct {
	// Name is the signer's, as DOMAIN/NAME.
	Name string `json:"name" is:"signerName,notKubernetesSigner"`
	// CA is the Secret on the hub with the tls.crt and tls.key that sign.
	CA SigningCA `json:"ca"`
	// Subject replaces the agent's own identity, and is then the same on every cluster.
	Subject *Subject `json:"subject,omitempty"`
}

// SigningCA names a Secret.
type SigningCA struct {
	// Name is the Secret's.
	Name string `json:"name" is:"subdomain"`
	// Namespace is the Secret's. If absent, that is the manager's, and the Secret needs the label berth.dev/signs-for=ADDON.
	Namespace string `json:"namespace,omitempty" is:"dnsLabel"`
}

// Subject is that of a certificate.
type Subject struct {
	// User is the common name. The default is the agent's own.
	User string `json:"user,omitempty"`
	// Groups are the organizations.
	Groups []string `json:"groups,omitempty"`
	// OrganizationUnits are the organizational units.
	OrganizationUnits []string `json:"organizationUnits,omitempty"`
}

// Registrar is registration in Go code. Any function may be nil. They are called on every pass over a
// cluster, for several clusters at once, and must neither panic, hang nor modify their arguments.
// An error is that installation's Degraded.
type Registrar struct {
	// Credentials returns what the cluster is to ask for. An empty subject means the agent's own identity.
	Credentials func(*clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn) ([]addonv1.RegistrationConfig, error)
	// Approve is asked only about a request from that very cluster for exactly one of those subjects.
	// Without it, such a request waits for someone else's approval.
	Approve func(*clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn, *certificatesv1.CertificateSigningRequest) (bool, error)
	// Sign returns the PEM certificate for such a request to a custom signer once it is approved, or nil to leave that to someone else.
	Sign func(*clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn, *certificatesv1.CertificateSigningRequest) ([]byte, error)
	// Permit gives the agent its rights on the hub. The subjects in the status.registrations that it sees are Berth's,
	// and never what the cluster wrote there.
	Permit func(*clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn) error
}

// Registers reports whether the addon asks for any credentials.
func (a *Addon) Registers() bool {
	return a.Registration != nil || a.Registrar != nil
}

// KubeconfigSecret returns the name of the Secret in which OCM delivers an addon's kubeconfig.
func KubeconfigSecret(addon string) string {
	return addon + "-hub-kubeconfig"
}

// CertificateSecret returns the name of the Secret in which OCM delivers a custom signer's certificate.
func CertificateSecret(addon, signer string) string {
	return addon + "-" + strings.ReplaceAll(signer, "/", "-") + "-client-cert"
}

// Confined returns an error for what would let an author who is no administrator of the hub gain something there.
func (r *Registration) Confined() error {
	if r == nil {
		return nil
	}
	var errs []error
	for i, permission := range r.Permissions() {
		if permission.Namespace != "" && permission.ClusterRole != "" {
			errs = append(errs, fmt.Errorf("spec.registration.kubeClient.permissions[%d] binds a ClusterRole in a named namespace, "+
				"which an object on the hub may not; use a Role of that namespace", i))
		}
	}
	for i, signer := range r.CustomSigners {
		if signer.CA.Namespace != "" {
			errs = append(errs, fmt.Errorf("spec.registration.customSigners[%d].ca names a namespace, which an object on the hub may not; "+
				"put the Secret in the manager's", i))
		}
		if signer.Subject != nil {
			errs = append(errs, fmt.Errorf("spec.registration.customSigners[%d] chooses a subject, which an object on the hub may not; remove it", i))
		}
	}
	return errors.Join(errs...)
}

// Permissions returns those of the kube client, if there is one.
func (r *Registration) Permissions() []Permission {
	if r == nil || r.KubeClient == nil {
		return nil
	}
	return r.KubeClient.Permissions
}

func (p *problems) checkRegistration(r *Registration) {
	if r == nil {
		return
	}
	where := at("registration")
	if r.KubeClient == nil && len(r.CustomSigners) == 0 {
		p.add(where, "asks for no credentials; add kubeClient: {} or customSigners, or remove it")
	}
	for i, permission := range r.Permissions() {
		if (permission.ClusterRole == "") == (permission.Role == "") {
			p.add(where.and("kubeClient", "permissions", i), "needs exactly one of clusterRole and role")
		}
	}
	for i, signer := range r.CustomSigners {
		if slices.ContainsFunc(r.CustomSigners[:i], func(earlier CustomSigner) bool { return earlier.Name == signer.Name }) {
			p.add(where.and("customSigners", i, "name"), "is given twice, and both certificates would go to one Secret; remove one")
		}
	}
}
