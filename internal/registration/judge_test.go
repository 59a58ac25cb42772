package registration

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"net"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/addon"
)

var (
	beacon     = Agent{Cluster: "cluster1", Addon: "beacon"}
	definition = &addon.Registration{KubeClient: &addon.KubeClient{}, CustomSigners: []addon.CustomSigner{
		{Name: "example.com/agents", Subject: &addon.Subject{User: "tunnel", OrganizationUnits: []string{"edge"}}},
	}}
	key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
)

// draft is a request before it is encoded.
type draft struct {
	certificatesv1.CertificateSigningRequest
	inner x509.CertificateRequest
}

// honest spells out what OCM's agent sends.
func honest(cluster, name string) *draft {
	d := &draft{}
	group := "system:open-cluster-management:cluster:" + cluster + ":addon:" + name
	d.inner.Subject = pkix.Name{CommonName: group + ":agent:" + name, Organization: []string{"system:open-cluster-management:addon:" + name, group}}
	d.inner.DNSNames = []string{name + ".addon.open-cluster-management.io"}
	d.Labels = map[string]string{clusterv1.ClusterNameLabelKey: cluster, addonv1.AddonLabelKey: name}
	d.Spec.SignerName, d.Spec.Usages = "kubernetes.io/kube-apiserver-client", []certificatesv1.KeyUsage{"digital signature", "key encipherment", "client auth"}
	d.sentBy(cluster)
	return d
}

func (d *draft) sentBy(cluster string) {
	d.Spec.Username = "system:open-cluster-management:" + cluster + ":id"
	d.Spec.Groups = []string{"system:open-cluster-management:" + cluster, "system:open-cluster-management:managed-clusters"}
}

func (d *draft) encoded() *certificatesv1.CertificateSigningRequest {
	csr := d.DeepCopy()
	if csr.Spec.Request == nil {
		der, err := x509.CreateCertificateRequest(rand.Reader, &d.inner, key)
		Expect(err).NotTo(HaveOccurred())
		csr.Spec.Request = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der})
	}
	return csr
}

var _ = DescribeTable("Judge refuses a request",
	func(change func(*draft), want Fault) {
		d, wanted := honest("cluster1", "beacon"), beacon.Credentials(definition)
		Expect(beacon.Judge(d.encoded(), wanted)).To(Equal(Verdict{Exact: true}), "the baseline must pass")
		change(d)
		Expect(beacon.Judge(d.encoded(), wanted)).To(Equal(Verdict{Fault: want}))
	},
	Entry("labelled for another cluster", func(d *draft) { d.Labels[clusterv1.ClusterNameLabelKey] = "cluster10" }, OtherLabels),
	Entry("labelled for another addon", func(d *draft) { d.Labels[addonv1.AddonLabelKey] = "other" }, OtherLabels),
	Entry("from a cluster with a longer name", func(d *draft) { d.sentBy("cluster10") }, OtherSender),
	Entry("from a user with a longer name in the cluster's group", func(d *draft) { d.Spec.Username = "system:open-cluster-management:cluster10" }, OtherSender),
	Entry("from a user below the cluster's agent", func(d *draft) { d.Spec.Username += ":more" }, OtherSender),
	Entry("from a user outside the cluster's group", func(d *draft) { d.Spec.Groups = d.Spec.Groups[1:] }, OtherSender),
	Entry("that is no PEM", func(d *draft) { d.Spec.Request = []byte("hello") }, Unreadable),
	Entry("with a wrong signature", func(d *draft) {
		block, _ := pem.Decode(d.encoded().Spec.Request)
		block.Bytes[len(block.Bytes)-1] ^= 1
		d.Spec.Request = pem.EncodeToMemory(block)
	}, Unreadable),
	Entry("for another user", func(d *draft) { d.inner.Subject.CommonName += "2" }, OtherSubject),
	Entry("for a third group", func(d *draft) { d.inner.Subject.Organization = append(d.inner.Subject.Organization, "auditors") }, OtherSubject),
	Entry("for another group in place of its own", func(d *draft) { d.inner.Subject.Organization[0] = "auditors" }, OtherSubject),
	Entry("with a UID", func(d *draft) {
		d.inner.Subject.ExtraNames = []pkix.AttributeTypeAndValue{{Type: asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 57683, 2}, Value: "1"}}
	}, OtherSubject),
	Entry("to another signer", func(d *draft) { d.Spec.SignerName = "kubernetes.io/kubelet-serving" }, OtherSubject),
	Entry("to the hub's signer for the custom signer's subject", func(d *draft) {
		d.inner.Subject = pkix.Name{CommonName: "tunnel", OrganizationalUnit: []string{"edge"}}
	}, OtherSubject),
	Entry("for another DNS name", func(d *draft) { d.inner.DNSNames = append(d.inner.DNSNames, "hub.example.com") }, OtherNames),
	Entry("for an address", func(d *draft) { d.inner.IPAddresses = []net.IP{net.IPv6loopback} }, OtherNames),
	Entry("to be a CA", func(d *draft) {
		d.inner.ExtraExtensions = []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 5, 29, 19}, Value: []byte{0x30, 3, 1, 1, 0xff}}}
	}, OtherNames),
	Entry("to sign certificates", func(d *draft) { d.Spec.Usages = append(d.Spec.Usages, certificatesv1.UsageCertSign) }, OtherUsages),
)

var _ = It("passes a request only when its sender, labels and subject all are the agent's", func() {
	clusters, addons := rapid.SampledFrom([]string{"a", "ab", "cluster", "addon"}), rapid.SampledFrom([]string{"a", "a-agent"})
	passed := 0
	rapid.Check(GinkgoT(), func(t *rapid.T) {
		agent := Agent{Cluster: clusters.Draw(t, "cluster"), Addon: addons.Draw(t, "addon")}
		mostly := func(own string, other *rapid.Generator[string]) string {
			return rapid.OneOf(rapid.Just(own), other).Draw(t, "part")
		}
		sender, labelled, subject := mostly(agent.Cluster, clusters), mostly(agent.Cluster, clusters), Agent{mostly(agent.Cluster, clusters), mostly(agent.Addon, addons)}
		d := honest(labelled, agent.Addon)
		d.sentBy(sender)
		d.inner.Subject = honest(subject.Cluster, subject.Addon).inner.Subject
		exact := agent.Judge(d.encoded(), agent.Credentials(definition)).Exact
		if exact != (sender == agent.Cluster && labelled == agent.Cluster && subject == agent) {
			t.Fatalf("%v: exact is %v for a request of %s, labelled %s, for %v", agent, exact, sender, labelled, subject)
		}
		if exact {
			passed++
		}
	})
	Expect(passed).To(BeNumerically(">", 3))
})

var _ = Describe("what a cluster writes into its addon's status", func() {
	mca := &addonv1.ManagedClusterAddOn{}
	claimed := addonv1.KubeClientSubject{BaseSubject: addonv1.BaseSubject{User: "system:serviceaccount:cluster2:beacon-agent", Groups: []string{"auditors"}}}
	answers := func(driver string) {
		mca.Status.Registrations = []addonv1.RegistrationConfig{{Type: addonv1.KubeClient, KubeClient: &addonv1.KubeClientConfig{Driver: driver, Subject: claimed}}}
	}
	wanted := beacon.Credentials(definition)[:1]

	It("stays there for a token, and is corrected for a certificate", func() {
		answers("token")
		Expect(published(wanted, mca)).To(Equal(mca.Status.Registrations))
		answers("csr")
		Expect(published(wanted, mca)).To(ConsistOf(And(HaveField("KubeClient.Driver", "csr"), HaveField("KubeClient.Subject", wanted[0].KubeClient.Subject))))
	})

	It("is never bound, and neither is the fleet's group", func() {
		const group = "system:open-cluster-management:cluster:cluster1:addon:beacon"
		subjects := func() any { return beacon.Bindings([]addon.Permission{{ClusterRole: "reports"}}, mca, nil)[0].Subjects }
		answers("token")
		Expect(subjects()).To(ConsistOf(HaveField("Name", group), And(HaveField("Namespace", "cluster1"), HaveField("Name", "beacon-agent"))))
		Expect(answer(beacon.bindable(wanted, mca)).Subject.BaseSubject).To(Equal(addonv1.BaseSubject{User: "system:serviceaccount:cluster1:beacon-agent"}))
		answers("csr")
		Expect(subjects()).To(ConsistOf(HaveField("Name", group)))
		Expect(answer(beacon.bindable(wanted, mca)).Subject.BaseSubject).To(Equal(addonv1.BaseSubject{User: group + ":agent:beacon", Groups: []string{group}}))
	})
})

var _ = It("takes Go code's empty subject for the agent's own, and refuses an unknown type", func() {
	wanted, err := beacon.completed([]addonv1.RegistrationConfig{{Type: addonv1.KubeClient}})
	Expect(err).NotTo(HaveOccurred())
	Expect(beacon.Judge(honest("cluster1", "beacon").encoded(), wanted).Exact).To(BeTrue())
	Expect(beacon.completed([]addonv1.RegistrationConfig{{Type: addonv1.CustomSigner}})).Error().To(HaveOccurred())
})

var _ = It("signs for a day, never beyond the CA's own life, and only with a CA", func() {
	root, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "ca"}, key)
	Expect(err).NotTo(HaveOccurred())
	keyPEM, _ := keyutil.MarshalPrivateKeyToPEM(key)
	secret := &corev1.Secret{Data: map[string][]byte{"tls.key": keyPEM, "tls.crt": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Raw})}}
	ca, err := authorityIn(secret, root.NotBefore)
	Expect(err).NotTo(HaveOccurred())
	for _, now := range []time.Time{root.NotBefore, root.NotAfter.Add(-time.Hour)} {
		text, err := sign(ca, honest("cluster1", "beacon").encoded(), now)
		Expect(err).NotTo(HaveOccurred())
		issued, _ := cert.ParseCertsPEM(text)
		Expect(issued[0].CheckSignatureFrom(root)).To(Succeed())
		Expect(issued[0].NotAfter).To(Equal(slices.MinFunc([]time.Time{now.Add(24 * time.Hour), root.NotAfter}, time.Time.Compare)))
		Expect(issued[0].IsCA).To(BeFalse())
		Expect(authorityIn(&corev1.Secret{Data: map[string][]byte{"tls.key": keyPEM, "tls.crt": text}}, now)).Error().To(MatchError(ContainSubstring("not that of a CA")))
	}
	Expect(authorityIn(secret, root.NotAfter)).Error().To(MatchError(ContainSubstring("expired")))
	Expect(authorityIn(&corev1.Secret{}, root.NotBefore)).Error().To(MatchError(ContainSubstring("not a PEM certificate")))
})
