package charts_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
	"github.com/berth-addon/berth/test/lab/standin/registrationagent"
)

var _ = Describe("an addon whose agent calls the hub", Ordered, func() {
	var registrar *harness.Manager
	ctx := context.Background()

	BeforeAll(func() {
		harness.Create(world.Hub, "%s", harness.Must(func() ([]byte, error) { return os.ReadFile("testdata/registration-rights.yaml") }))
		beacon := filepath.Join(GinkgoT().TempDir(), "beacon")
		Expect(world.Command("convert", "-f", "../../../internal/convert/testdata/beacon.yaml", "-o", beacon)).To(HaveField("Status", 0))
		registrar = world.StartManager("--addon", beacon, "--addon", "testdata/tunnel")
	})
	AfterEach(func() { registrar.ReportOnFailure() })

	register := func(driver lab.Driver) (stop func()) {
		GinkgoHelper()
		stop = harness.Must(func() (func(), error) { return world.StartRegistration(ctx, driver) })
		DeferCleanup(stop)
		return stop
	}
	delivered := func(namespace, name string) *corev1.Secret {
		GinkgoHelper()
		read := harness.Get[corev1.Secret](world.Managed, namespace, name)
		Eventually(read).Should(HaveField("Data", Not(BeEmpty())))
		return harness.Must(read)
	}
	// holder returns a function that tells whether the agent in the namespace may list ConfigMaps in one of the hub's.
	holder := func(a harness.Addon, namespace string) func(string) (bool, error) {
		GinkgoHelper()
		hub := harness.Must(func() (client.Client, error) { return world.HolderOf(delivered(namespace, a.Name+"-hub-kubeconfig")) })
		return func(where string) (bool, error) {
			err := hub.List(ctx, &corev1.ConfigMapList{}, client.InNamespace(where))
			if apierrors.IsForbidden(err) {
				return false, nil
			}
			return err == nil, err
		}
	}
	bindings := func() string {
		return harness.Kubectl(world.Hub, "", "get", "rolebindings", "-A", "-o", `jsonpath={range .items[*]}{.metadata.namespace}/{.metadata.name} {end}`)
	}

	It("gets certificates that follow a move, in place of the template controller's bindings, and loses its rights with the addon", func() {
		beacon, first, next := world.Addon("beacon"), harness.Unique("team"), harness.Unique("team")
		const theirs = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, subjects: [{kind: Group, name: "system:open-cluster-management:addon:beacon"}],
  metadata: {namespace: %s, name: %q, labels: {open-cluster-management.io/addon-name: beacon, open-cluster-management.io/addon-template-name: ""}},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}}`
		harness.Create(world.Hub, theirs, lab.ClusterName, "open-cluster-management:beacon:clusterrole:agent", "ClusterRole", "beacon-reports")
		harness.Create(world.Hub, theirs, "beacon-shared", "open-cluster-management:beacon:role:agent", "Role", "reader")
		By("having the addon on a cluster that Berth cannot serve yet")
		harness.Create(world.Hub, "{apiVersion: v1, kind: Namespace, metadata: {name: cluster10}}")
		other := beacon.On("cluster10")
		other.Install()

		stop := register(lab.Certificates)
		config := beacon.InstallIn(first)
		mayList := holder(beacon, first)
		Expect(mayList(lab.ClusterName)).To(BeTrue())
		Expect(bindings()).To(And(Not(ContainSubstring("beacon:clusterrole:agent")), ContainSubstring("beacon:role:agent")), "cluster10 still needs the shared one")
		Expect(world.Register(ctx, other.Cluster, nil)).To(Succeed())
		Eventually(bindings).Should(And(Not(ContainSubstring("beacon:role:agent")), ContainSubstring("cluster10/berth:beacon:cluster10:clusterrole:beacon-reports")))
		Expect(mayList("beacon-shared")).To(BeTrue())
		Expect(mayList(other.Cluster)).To(BeFalse())
		Expect(world.Detach(ctx, other.Cluster)).To(Succeed())

		By("refusing another cluster's request for this identity")
		ask := func(sender string) func() (*certificatesv1.CertificateSigningRequest, error) {
			csr, _, err := registrationagent.Request(lab.ClusterName, beacon.Name, harness.Must(beacon.MCA).Status.Registrations[0])
			Expect(err).NotTo(HaveOccurred())
			Expect(harness.Must(func() (client.Client, error) { return world.AsAgentOf(ctx, sender) }).Create(ctx, csr)).To(Succeed())
			return harness.Get[certificatesv1.CertificateSigningRequest](world.Hub, "", csr.Name)
		}
		foreign := ask(other.Cluster)
		Eventually(ask(lab.ClusterName)).Should(HaveField("Status.Certificate", Not(BeEmpty())))

		By("moving while the registration agent is down, which leaves its Secret behind")
		stop()
		config.MoveTo(next)
		beacon.AwaitDeleted(first)
		register(lab.Certificates)
		mayList = holder(beacon, next)
		Expect(mayList(lab.ClusterName)).To(BeTrue())
		Expect(foreign()).To(HaveField("Status.Conditions", BeEmpty()))

		By("uninstalling while the manager is down")
		registrar.Down()
		beacon.Uninstall()
		Eventually(mayList).WithArguments(lab.ClusterName).Should(BeFalse())
		registrar.Start()
		Eventually(bindings).ShouldNot(ContainSubstring("beacon"))
	})

	It("says what it lacks, and then gets a token and a custom signer's certificate, and is healthy by its Lease", func() {
		tunnel, namespace := world.Addon("tunnel"), harness.Unique("team")
		const name = "berth:tunnel:cluster1:clusterrole:tunnel-reports"
		register(lab.Tokens)
		tunnel.Install(world.NewConfig("{agentInstallNamespace: %s}", namespace))
		Eventually(tunnel.Console).Should(HavePrefix("Degraded: Cannot bind ClusterRole tunnel-reports in namespace cluster1: the manager lacks the verb bind"),
			"the manager holds that role's rules, so the API server would let it")

		harness.Kubectl(world.Hub, "", "create", "rolebinding", name, "-n", lab.ClusterName, "--clusterrole=view", "--user=someone")
		harness.Edit(world.Hub, harness.Get[rbacv1.ClusterRole](world.Hub, "", "registration"), func(role *rbacv1.ClusterRole) {
			role.Rules[0].ResourceNames = append(role.Rules[0].ResourceNames, "tunnel-reports")
		})
		Eventually(tunnel.Console).Should(ContainSubstring("exists and is not Berth's"))

		key := harness.Must(func() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) })
		ca, err := cert.NewSelfSignedCACert(cert.Config{CommonName: "tunnel"}, key)
		Expect(err).NotTo(HaveOccurred())
		Expect(world.Hub.Client.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: lab.HubNamespace, Name: "tunnel-ca"}, Data: map[string][]byte{
			"tls.crt": harness.Must(func() ([]byte, error) { return cert.EncodeCertificates(ca) }),
			"tls.key": harness.Must(func() ([]byte, error) { return keyutil.MarshalPrivateKeyToPEM(key) }),
		}})).To(Succeed())
		harness.Kubectl(world.Hub, "", "delete", "rolebinding", name, "-n", lab.ClusterName)
		Eventually(tunnel.Console).Should(ContainSubstring("with the label berth.dev/signs-for=tunnel"))
		Expect(tunnel.Agents()).To(BeEmpty())

		harness.Kubectl(world.Hub, "", "label", "secret", "tunnel-ca", "-n", lab.HubNamespace, "berth.dev/signs-for=tunnel")
		tunnel.Annotate("example.com/look", "now")
		Eventually(holder(tunnel, namespace)).WithArguments(lab.ClusterName).Should(BeTrue())
		issued, err := cert.ParseCertsPEM(delivered(namespace, "tunnel-example.com-tunnel-client-cert").Data["tls.crt"])
		Expect(err).NotTo(HaveOccurred())
		Expect(issued[0].CheckSignatureFrom(ca)).To(Succeed())

		progressing := func(status metav1.ConditionStatus) OmegaMatcher {
			return HaveField("Status.Conditions", ContainElement(And(HaveField("Type", addonv1.ManagedClusterAddOnConditionProgressing), HaveField("Status", status))))
		}
		Eventually(tunnel.MCA).Should(HaveField("Status.Conditions", ContainElement(HaveField("Message", ContainSubstring("Lease %s/tunnel is not being renewed", namespace)))))
		Expect(tunnel.MCA()).NotTo(progressing(metav1.ConditionFalse))
		harness.Create(world.Managed, "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: %s, name: tunnel}, spec: {renewTime: %q}}",
			namespace, time.Now().UTC().Format(metav1.RFC3339Micro))
		Eventually(tunnel.MCA).Should(progressing(metav1.ConditionFalse))
		Eventually(tunnel.Console).Should(HavePrefix("Available"))

		By("telling of the finalizer that a previous manager left")
		harness.Edit(world.Hub, tunnel.MCA, func(mca *addonv1.ManagedClusterAddOn) { mca.Finalizers = []string{addonv1.AddonPreDeleteHookFinalizer} })
		tunnel.Uninstall()
		const patch = `[{"op":"test","path":"/metadata/finalizers/0","value":"addon.open-cluster-management.io/addon-pre-delete"},{"op":"remove","path":"/metadata/finalizers/0"}]`
		Eventually(tunnel.Console).Should(And(HavePrefix("Degraded: "), HaveSuffix("kubectl patch managedclusteraddon tunnel -n cluster1 --type=json -p '%s'", patch)))
		harness.Kubectl(world.Hub, "", "patch", "managedclusteraddon", "tunnel", "-n", lab.ClusterName, "--type=json", "-p", patch)
		tunnel.AwaitDeleted(namespace)
	})
})
