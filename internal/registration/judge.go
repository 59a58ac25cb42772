package registration

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// Fault says how a request differs from the agent's own.
type Fault string

// The faults.
const (
	OtherLabels  Fault = "its labels name another cluster or addon"
	OtherSender  Fault = "it was not sent by the cluster's registration agent"
	Unreadable   Fault = "it holds no validly signed request"
	OtherSubject Fault = "the addon does not ask that signer for that subject"
	OtherNames   Fault = "it asks for further names or extensions"
	OtherUsages  Fault = "it asks for more than a client certificate"
)

// Verdict says whether a request may be approved and signed. The zero value refuses it.
type Verdict struct {
	Exact bool
	Fault Fault
}

var (
	clientUsages   = []certificatesv1.KeyUsage{certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth}
	subjectAltName = asn1.ObjectIdentifier{2, 5, 29, 17}
)

// Judge passes only a request from the agent's own cluster for exactly one of the completed credentials.
func (a Agent) Judge(csr *certificatesv1.CertificateSigningRequest, wanted []addonv1.RegistrationConfig) Verdict {
	switch {
	case csr.Labels[clusterv1.ClusterNameLabelKey] != a.Cluster || csr.Labels[addonv1.AddonLabelKey] != a.Addon:
		return Verdict{Fault: OtherLabels}
	case !a.sent(csr.Spec):
		return Verdict{Fault: OtherSender}
	}
	switch request := parseRequest(csr.Spec.Request); {
	case request == nil:
		return Verdict{Fault: Unreadable}
	case !slices.ContainsFunc(wanted, func(config addonv1.RegistrationConfig) bool {
		signer, subject := identity(config)
		return signer == csr.Spec.SignerName && isExactly(request.Subject, subject)
	}):
		return Verdict{Fault: OtherSubject}
	case !a.onlyOwnName(request):
		return Verdict{Fault: OtherNames}
	case slices.ContainsFunc(csr.Spec.Usages, func(usage certificatesv1.KeyUsage) bool { return !slices.Contains(clientUsages, usage) }):
		return Verdict{Fault: OtherUsages}
	}
	return Verdict{Exact: true}
}

// sent compares whole parts of the name. By prefix, cluster10 would pass for cluster1, and every addon's agent for a cluster named "cluster".
func (a Agent) sent(spec certificatesv1.CertificateSigningRequestSpec) bool {
	id, found := strings.CutPrefix(spec.Username, ocmPrefix+a.Cluster+":")
	return found && id != "" && !strings.Contains(id, ":") && slices.Contains(spec.Groups, ocmPrefix+a.Cluster)
}

func parseRequest(text []byte) *x509.CertificateRequest {
	block, _ := pem.Decode(text)
	if block == nil || block.Type != "CERTIFICATE REQUEST" {
		return nil
	}
	request, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil || request.CheckSignature() != nil {
		return nil
	}
	return request
}

// isExactly also counts the attributes, since a second common name or a UID shows in no field that is compared.
func isExactly(name pkix.Name, want addonv1.Subject) bool {
	return name.CommonName == want.User && sameItems(name.Organization, want.Groups) && sameItems(name.OrganizationalUnit, want.OrganizationUnits) &&
		len(name.Names) == 1+len(want.Groups)+len(want.OrganizationUnits)
}

// sameItems ignores the order, which the encoding does not keep.
func sameItems(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (a Agent) onlyOwnName(request *x509.CertificateRequest) bool {
	return len(request.IPAddresses)+len(request.EmailAddresses)+len(request.URIs) == 0 &&
		!slices.ContainsFunc(request.DNSNames, func(name string) bool { return name != a.Addon+"."+addonv1.GroupName }) &&
		!slices.ContainsFunc(request.Extensions, func(extension pkix.Extension) bool { return !extension.Id.Equal(subjectAltName) })
}

func has(csr *certificatesv1.CertificateSigningRequest, kind certificatesv1.RequestConditionType) bool {
	return slices.ContainsFunc(csr.Status.Conditions, func(c certificatesv1.CertificateSigningRequestCondition) bool { return c.Type == kind })
}

// open reports whether the request still needs an approval or a custom signer's certificate.
func open(csr *certificatesv1.CertificateSigningRequest) bool {
	return len(csr.Status.Certificate) == 0 && !has(csr, certificatesv1.CertificateDenied) && !has(csr, certificatesv1.CertificateFailed) &&
		(!has(csr, certificatesv1.CertificateApproved) || csr.Spec.SignerName != certificatesv1.KubeAPIServerClientSignerName)
}
