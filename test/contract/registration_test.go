package contract_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

var _ = Describe("registration", func() {
	var (
		mca         *addon
		first, next string
	)
	subject := addonv1beta1.BaseSubject{User: "someone", Groups: []string{"a", "b"}}
	kubeClient := addonv1beta1.RegistrationConfig{
		Type: addonv1beta1.KubeClient, KubeClient: &addonv1beta1.KubeClientConfig{Subject: addonv1beta1.KubeClientSubject{BaseSubject: subject}},
	}
	start := func(driver lab.Driver) (stop func()) {
		GinkgoHelper()
		starting, cancel := context.WithTimeout(ctx, 3*time.Minute)
		defer cancel()
		stop, err := l.StartRegistration(starting, driver)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(stop)
		return stop
	}
	ask := func(namespace string, configs ...addonv1beta1.RegistrationConfig) {
		GinkgoHelper()
		editStatus(hub, mca, func(live *addon) { live.Status.Namespace, live.Status.Registrations = namespace, configs })
	}
	moveTo := func(namespace string) {
		GinkgoHelper()
		editStatus(hub, mca, func(live *addon) { live.Status.Namespace = namespace })
	}
	secret := func(namespace string) *corev1.Secret {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: mca.Name + "-hub-kubeconfig"}}
	}
	pending := func(signer string) (found *certificatesv1.CertificateSigningRequest) {
		GinkgoHelper()
		Eventually(func() (*certificatesv1.CertificateSigningRequest, error) {
			var list certificatesv1.CertificateSigningRequestList
			err := hub.Client.List(ctx, &list, client.MatchingLabels{addonv1beta1.AddonLabelKey: mca.Name})
			for _, csr := range list.Items {
				if len(csr.Status.Conditions) == 0 && csr.Spec.SignerName == signer {
					found = &csr
				}
			}
			return found, err
		}).ShouldNot(BeNil())
		return found
	}
	approve := func(csr *certificatesv1.CertificateSigningRequest) {
		GinkgoHelper()
		csr.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{{Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue}}
		Expect(hub.Client.SubResource("approval").Update(ctx, csr)).To(Succeed())
	}
	userOf := func(namespace string) authenticationv1.UserInfo {
		GinkgoHelper()
		var delivered *corev1.Secret
		Eventually(func() (err error) { delivered, err = stored(managed, secret(namespace))(); return err }).Should(Succeed())
		Expect(delivered).To(And(HaveField("Labels", BeEmpty()), HaveField("OwnerReferences", BeEmpty())))
		holder, err := l.HolderOf(delivered)
		Expect(err).NotTo(HaveOccurred())
		review := &authenticationv1.SelfSubjectReview{}
		Expect(holder.Create(ctx, review)).To(Succeed())
		return review.Status.UserInfo
	}

	BeforeEach(func() {
		mca = create(hub, addonOn(lab.ClusterName, create(hub, newManagement())))
		first, next = unique("first"), unique("next")
		for _, name := range []string{first, next} {
			create(managed, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
	})

	It("asks for the subject in the status, and deletes a Secret before its replacement exists", func() {
		start(lab.Certificates)
		ask(first, kubeClient, addonv1beta1.RegistrationConfig{Type: addonv1beta1.CustomSigner, CustomSigner: &addonv1beta1.CustomSignerConfig{
			SignerName: "example.com/agents", Subject: addonv1beta1.Subject{BaseSubject: subject},
		}})
		csr := pending(certificatesv1.KubeAPIServerClientSignerName)
		Expect(csr.Labels).To(HaveKeyWithValue("open-cluster-management.io/cluster-name", lab.ClusterName))
		Expect(csr.Spec).To(And(
			HaveField("Username", "system:open-cluster-management:cluster1:lab"), HaveField("Groups", ContainElement("system:open-cluster-management:cluster1")),
			HaveField("Usages", ConsistOf(certificatesv1.UsageDigitalSignature, certificatesv1.UsageKeyEncipherment, certificatesv1.UsageClientAuth))))
		block, _ := pem.Decode(csr.Spec.Request)
		Expect(x509.ParseCertificateRequest(block.Bytes)).To(And(
			HaveField("DNSNames", ConsistOf(mca.Name+".addon.open-cluster-management.io")), HaveField("Subject.Names", HaveLen(3)), HaveField("Extensions", HaveLen(1))))
		Expect(stored(hub, mca)()).To(HaveField("Status.Registrations", ContainElement(HaveField("KubeClient.Driver", "csr"))))
		pending("example.com/agents")
		Consistently(exists(managed, secret(first))).Should(BeFalse(), "nobody but the addon's manager approves")

		approve(csr)
		Expect(userOf(first)).To(And(HaveField("Username", "someone"), HaveField("Groups", ContainElements("a", "b"))))

		moveTo(next)
		Eventually(exists(managed, secret(first))).Should(BeFalse())
		Expect(exists(managed, secret(next))()).To(BeFalse())
		approve(pending(certificatesv1.KubeAPIServerClientSignerName))
		Expect(userOf(next)).To(HaveField("Username", "someone"))

		Expect(hub.Client.Delete(ctx, mca)).To(Succeed())
		Eventually(exists(managed, secret(next))).Should(BeFalse())
	})

	It("names its own account for a token, and leaves the Secret of a move that it missed", func() {
		stop := start(lab.Tokens)
		account := "system:serviceaccount:cluster1:" + mca.Name + "-agent"
		ask(first, kubeClient)
		Expect(userOf(first)).To(HaveField("Username", account))
		Expect(stored(hub, mca)()).To(HaveField("Status.Registrations", ConsistOf(And(
			HaveField("KubeClient.Driver", "token"), HaveField("KubeClient.Subject.User", account)))))

		stop()
		moveTo(next)
		start(lab.Tokens)
		Expect(userOf(next)).To(HaveField("Username", account))
		Expect(exists(managed, secret(first))()).To(BeTrue())

		Expect(hub.Client.Delete(ctx, mca)).To(Succeed())
		Eventually(exists(hub, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: lab.ClusterName, Name: mca.Name + "-agent"}})).Should(BeFalse())
	})

	It("overwrites Available from the addon's Lease, unless the health check is Customized", func() {
		const available = addonv1beta1.ManagedClusterAddOnConditionAvailable
		because := func(reason string) OmegaMatcher {
			return HaveField("Status.Conditions", ContainElement(And(HaveField("Type", available), HaveField("Reason", reason))))
		}
		customized := create(hub, addonOn(lab.ClusterName, create(hub, newManagement())))
		editStatus(hub, customized, func(live *addon) { live.Status.HealthCheck.Mode = addonv1beta1.HealthCheckModeCustomized })
		editStatus(hub, mca, func(live *addon) {
			live.Status.Namespace, live.Status.HealthCheck.Mode = first, addonv1beta1.HealthCheckModeLease
		})
		start(lab.Certificates)
		Eventually(stored(hub, mca)).Should(because(addonv1beta1.AddonAvailableReasonLeaseLeaseNotFound))

		lease := create(managed, &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: first, Name: mca.Name},
			Spec:       coordinationv1.LeaseSpec{RenewTime: &metav1.MicroTime{Time: time.Now().Add(-2 * time.Minute)}},
		})
		Eventually(stored(hub, mca)).Should(And(haveCondition(available, metav1.ConditionTrue), because(addonv1beta1.AddonAvailableReasonLeaseLeaseUpdated)))
		edit(managed, lease, func(live *coordinationv1.Lease) { live.Spec.RenewTime.Time = time.Now().Add(-6 * time.Minute) })
		Eventually(stored(hub, mca)).Should(And(haveCondition(available, metav1.ConditionFalse), because(addonv1beta1.AddonAvailableReasonLeaseUpdateStopped)))
		Expect(stored(hub, customized)()).NotTo(HaveField("Status.Conditions", ContainElement(HaveField("Type", available))))
	})
})
