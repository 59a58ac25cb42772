package charts_test

import (
	"context"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/berth-addon/berth/test/demo/greeter"
	"github.com/berth-addon/berth/test/e2e/harness"
)

// shipped returns a function that reads the greeter's Secret out of a cluster's works; it is nil until there is one.
func shipped(a harness.Addon) func() (map[string][]byte, error) {
	return func() (map[string][]byte, error) {
		works, err := a.Works()
		for _, w := range works {
			for _, m := range w.Spec.Workload.Manifests {
				var secret corev1.Secret
				if json.Unmarshal(m.Raw, &secret) == nil && secret.Kind == "Secret" && secret.Name == greeter.Secret {
					return secret.Data, err
				}
			}
		}
		return nil, err
	}
}

// written returns what any write of the manager's would change in a work: its generation or its annotations.
func written(a harness.Addon) func() (map[string]any, error) {
	return func() (map[string]any, error) {
		works, err := a.Works()
		state := map[string]any{}
		for _, w := range works {
			state[w.Name] = []any{w.UID, w.Generation, w.Annotations}
		}
		return state, err
	}
}

var _ = Describe("the greeter example, which hard-codes kube-system", func() {
	var (
		addon  harness.Addon
		server *greeter.Server
	)
	install := func(namespace string) harness.Config {
		GinkgoHelper()
		config := world.NewConfig("{agentInstallNamespace: %s, customizedVariables: %s}", namespace, server.Variables())
		addon.Install(config)
		addon.AwaitIn(namespace)
		return config
	}
	greet := func(message string) error { return greeter.Greet(context.Background(), world.Managed.Client, message) }
	expectServed := func(ctx context.Context, namespace string) {
		GinkgoHelper()
		Expect(server.Mount(ctx, world.Managed.Client, namespace)).To(Succeed())
		service := "https://greeter." + namespace + ".svc"
		// The API server learns of each webhook's new address in its own time.
		Eventually(func(g Gomega) {
			g.Expect(greet("hello")).To(Succeed())
			g.Expect(greet("")).To(MatchError(ContainSubstring(greeter.Refusal)))
			g.Expect(server.Calls()).To(ContainElements(service+"/validate", service+"/convert"))
		}).Should(Succeed())
	}
	BeforeEach(func() {
		server = harness.Must(greeter.Start)
		DeferCleanup(server.Stop)
		addon = world.Addon("greeter")
	})

	It("has both webhooks called over verified TLS, before and after a move, and leaves only its CRD", func(ctx context.Context) {
		config := install("team-blue")
		expectServed(ctx, "team-blue")
		Expect(extraRights(addon)()).To(allowDeleting("greeter"))

		By("moving")
		config.MoveTo("team-red")
		addon.AwaitIn("team-red")
		Eventually(greet).WithArguments("hello").Should(MatchError(ContainSubstring("certificate is valid for greeter.team-blue.svc, not greeter.team-red.svc")))
		expectServed(ctx, "team-red")
		addon.AwaitDeleted("team-blue")
		Expect(addon.Events()).NotTo(ContainElement(HavePrefix("ConversionWebhookGone")))

		By("uninstalling")
		addon.Uninstall()
		addon.AwaitDeleted("team-red")
		Eventually(addon.WorkNames).Should(BeEmpty())
		Expect(clusterObjects()).NotTo(MatchRegexp(`(?m)greeter$`))
		Expect(harness.Get[apiextensionsv1.CustomResourceDefinition](world.Managed, "", "greetings.greeter.berth.dev")()).To(HaveField("DeletionTimestamp", BeNil()))
		Eventually(addon.Events).Should(ContainElement(And(
			HavePrefix("ConversionWebhookGone: "), ContainSubstring("greetings.greeter.berth.dev"), ContainSubstring("namespace team-red"))))
	})

	It("makes its certificate once for each cluster", func(ctx context.Context) {
		namespace := harness.Unique("team")
		config := install(namespace)
		secret := harness.Get[corev1.Secret](world.Managed, namespace, greeter.Secret)
		first := harness.Must(secret).Data
		Expect(first).To(HaveKeyWithValue(corev1.TLSPrivateKeyKey, Not(BeEmpty())))

		By("changing the config")
		config.Patch("{nodePlacement: {nodeSelector: {kubernetes.io/os: linux}}}")
		Eventually(addon.Deployment(namespace)).Should(HaveField("Spec.Template.Spec.NodeSelector", HaveLen(1)))
		addon.AwaitIn(namespace)
		Expect(secret()).To(HaveField("Data", first))
		Eventually(written(addon)).Should(HaveKeyWithValue("berth.greeter.namespace."+namespace, ContainElement(ContainElement(ContainSubstring("kubernetes.io/os")))))
		Eventually(addon.Works).ShouldNot(ContainElement(HaveField("Annotations", HaveKey("berth.dev/backup"))), "the change has ended")

		By("restarting the manager")
		manager.Down()
		before := harness.Must(written(addon))
		// The status is written only by a pass that has no work to write.
		harness.Kubectl(world.Hub, "", "patch", "managedclusteraddon", addon.Name, "-n", addon.Cluster, "--subresource=status", "--type=merge", "-p", `{"status":{"namespace":null}}`)
		manager.Start()
		Eventually(addon.MCA).Should(HaveField("Status.Namespace", namespace))
		Expect(written(addon)()).To(Equal(before))
		Expect(shipped(addon)()).To(Equal(first))

		By("installing on a second cluster with the same config")
		Expect(world.Register(ctx, "cluster2", nil)).To(Succeed())
		other := addon.On("cluster2")
		DeferCleanup(other.Reset)
		other.Install(config)
		Eventually(other.Answer).Should(ContainElement(ContainSubstring(".agent.")))
		Eventually(shipped(other)).Should(HaveLen(len(first)))
		for key, value := range harness.Must(shipped(other)) {
			Expect(value).NotTo(Equal(first[key]), key)
		}
		Expect(shipped(addon)()).To(Equal(first))
	})
})
