package charts_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/e2e/harness"
)

const trafficAPI = "v1.traffic.gateway.test"

func apiService() (*unstructured.Unstructured, error) {
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService"}}
	return obj, world.Managed.Client.Get(context.Background(), client.ObjectKey{Name: trafficAPI}, obj)
}

func expectGone[T client.Object](read func() (T, error)) {
	GinkgoHelper()
	_, err := read()
	Expect(err).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

func allowDeleting(name string) types.GomegaMatcher {
	return HaveField("Rules", ContainElement(And(HaveField("ResourceNames", ContainElement(name)), HaveField("Verbs", ContainElement("delete")))))
}

var _ = Describe("a chart that extends the API server", func() {
	var (
		gateway   harness.Addon
		namespace string
		config    harness.Config
		checks    func() (*admissionv1.ValidatingWebhookConfiguration, error)
		defaults  func() (*admissionv1.MutatingWebhookConfiguration, error)
	)
	BeforeEach(func() {
		gateway, namespace = world.Addon("gateway"), harness.Unique("team")
		config = gateway.InstallIn(namespace)
		checks = harness.Get[admissionv1.ValidatingWebhookConfiguration](world.Managed, "", "gateway-checks")
		defaults = harness.Get[admissionv1.MutatingWebhookConfiguration](world.Managed, "", "gateway-defaults")
		Eventually(apiService).Should(HaveField("Object", HaveKeyWithValue("spec", HaveKeyWithValue("service", HaveKeyWithValue("namespace", namespace)))))
	})

	It("keeps the rights to remove what a new version drops until that is gone", func() {
		// The finalizer stretches the time in which the object is dropped but not gone.
		harness.Edit(world.Managed, defaults, func(c *admissionv1.MutatingWebhookConfiguration) { c.Finalizers = []string{"berth.test/hold"} })
		release := func() {
			patch := client.RawPatch(client.Merge.Type(), []byte(`{"metadata":{"finalizers":null}}`))
			held := &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "gateway-defaults"}}
			Expect(client.IgnoreNotFound(world.Managed.Client.Patch(context.Background(), held, patch))).To(Succeed())
		}
		DeferCleanup(release)
		world.Offline()
		generations := harness.Must(gateway.Generations)
		charts.offer("2.0.0")
		restartManager()
		Eventually(gateway.Generations).Should(HaveKeyWithValue("berth.gateway.agent.0", BeNumerically(">", generations["berth.gateway.agent.0"])))

		world.Online()
		Eventually(settings(namespace)).Should(HaveField("Data", HaveKeyWithValue("version", "2.0.0")))
		Eventually(defaults).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Eventually(extraRights(gateway)).ShouldNot(allowDeleting(trafficAPI))
		expectGone(apiService)
		Consistently(extraRights(gateway)).Should(allowDeleting("gateway-defaults"))

		release()
		Eventually(extraRights(gateway)).Should(And(Not(allowDeleting("gateway-defaults")), allowDeleting("gateway-checks")))
		expectGone(defaults)
		gateway.AwaitIn(namespace)
	})

	It("keeps what the agent fills in, and leaves nothing behind", func() {
		const bundle, encoded = "authority", "YXV0aG9yaXR5"
		certificate := harness.Get[corev1.Secret](world.Managed, namespace, "certificate")
		peers := harness.Get[corev1.ConfigMap](world.Managed, namespace, "peers")
		harness.Edit(world.Managed, certificate, func(s *corev1.Secret) { s.Data = map[string][]byte{"ca.crt": []byte(bundle)} })
		harness.Edit(world.Managed, peers, func(c *corev1.ConfigMap) { c.Data["leader"] = "node1" })
		harness.Edit(world.Managed, checks, func(c *admissionv1.ValidatingWebhookConfiguration) {
			c.Webhooks[0].ClientConfig.CABundle = []byte(bundle)
		})
		harness.Edit(world.Managed, apiService, func(obj *unstructured.Unstructured) {
			Expect(unstructured.SetNestedField(obj.Object, encoded, "spec", "caBundle")).To(Succeed())
		})

		config.Patch("{customizedVariables: [{name: greeting, value: welcome}]}")
		Eventually(settings(namespace)).Should(HaveField("Data", HaveKeyWithValue("greeting", "welcome")))
		reapply(namespace)
		Consistently(func(g Gomega) {
			g.Expect(certificate()).To(HaveField("Data", HaveKeyWithValue("ca.crt", []byte(bundle))))
			g.Expect(peers()).To(HaveField("Data", HaveKeyWithValue("leader", "node1")))
			g.Expect(checks()).To(HaveField("Webhooks", ConsistOf(HaveField("ClientConfig.CABundle", []byte(bundle)))))
			g.Expect(apiService()).To(HaveField("Object", HaveKeyWithValue("spec", HaveKeyWithValue("caBundle", encoded))))
		}).Should(Succeed())

		gateway.Uninstall()
		gateway.AwaitDeleted(namespace)
		Eventually(gateway.WorkNames).Should(BeEmpty())
		Expect(clusterObjects()).NotTo(ContainSubstring("gateway"))
	})
})
