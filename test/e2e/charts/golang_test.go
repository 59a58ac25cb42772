package charts_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/cert"
	"open-cluster-management.io/addon-framework/pkg/addonmanager"
	"open-cluster-management.io/addon-framework/pkg/agent"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/berth-addon/berth/pkg/addon"
	berth "github.com/berth-addon/berth/pkg/manager"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const reporterChart = "../../../examples/reporter/chart"

// veteran is an agent of the addon-framework, with a default namespace of its own, a Namespace, and a password that is new on each call.
type veteran struct {
	configs utils.AddOnDeploymentConfigGetter
	sick    atomic.Bool
	// password stays the same under the framework, which would rewrite it for ever.
	password atomic.Pointer[string]
}

func (v *veteran) namespace(ctx context.Context, mca *addonv1.ManagedClusterAddOn) (string, error) {
	namespace, err := utils.AgentInstallNamespaceFromDeploymentConfigFunc(v.configs)(ctx, mca)
	return cmp.Or(namespace, "veteran-home"), err
}

// registration asks for a kubeconfig that may list ConfigMaps, and for a certificate that the addon signs.
func (v *veteran) registration() *agent.RegistrationOption {
	role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Name: "veteran"}, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"list"}}}}
	return &agent.RegistrationOption{
		Configurations: func(context.Context, *clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn) ([]agent.RegistrationConfig, error) {
			return []agent.RegistrationConfig{&agent.KubeClientRegistration{}, &agent.CustomSignerRegistration{SignerName: "veteran.test/own", User: "veteran"}}, nil
		},
		CSRApproveCheck: func(context.Context, *clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn, *certificatesv1.CertificateSigningRequest) bool {
			return true
		},
		CSRSign: func(ctx context.Context, cluster *clusterv1.ManagedCluster, mca *addonv1.ManagedClusterAddOn, csr *certificatesv1.CertificateSigningRequest) ([]byte, error) {
			ca, key, err := cert.GenerateSelfSignedCertKey("veteran", nil, nil)
			if err != nil {
				return nil, err
			}
			return utils.DefaultSignerWithExpiry(key, ca, time.Hour)(ctx, cluster, mca, csr)
		},
		PermissionConfig: utils.NewRBACPermissionConfigBuilder(kubernetes.NewForConfigOrDie(world.Hub.Config)).BindKubeClientRole(role).Build(),
	}
}

func (v *veteran) GetAgentAddonOptions() agent.AgentAddonOptions {
	prober := utils.NewAllDeploymentsProber()
	prober.WorkProber.HealthChecker = func(results []agent.FieldResult, cluster *clusterv1.ManagedCluster, mca *addonv1.ManagedClusterAddOn) error {
		if v.sick.Load() {
			return errors.New("feeling sick")
		}
		return utils.DeploymentAvailabilityHealthChecker(results, cluster, mca)
	}
	return agent.AgentAddonOptions{
		Registration: v.registration(),
		AddonName:    "veteran", AgentInstallNamespace: v.namespace, HealthProber: prober, SupportedConfigGVRs: []schema.GroupVersionResource{utils.AddOnDeploymentConfigGVR},
	}
}

func (v *veteran) Manifests(ctx context.Context, _ *clusterv1.ManagedCluster, mca *addonv1.ManagedClusterAddOn) (objs []runtime.Object, _ error) {
	namespace, err := v.namespace(ctx, mca)
	decoded, invalid := manifest.Decode(fmt.Appendf(nil, `{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: veteran, namespace: %[1]s}, spec: {selector: {matchLabels: {app: veteran}},
  template: {metadata: {labels: {app: veteran}}, spec: {containers: [{name: agent, image: registry.test/veteran:1, env: [{name: PASSWORD, value: %[2]q}]}]}}}}`,
		namespace, cmp.Or(*v.password.Load(), rand.Text())))
	for _, obj := range decoded {
		objs = append(objs, obj)
	}
	return objs, errors.Join(err, invalid)
}

var _ = Describe("A manager in a Go program", func() {
	// start runs it in this process, until the end of the spec or until it is stopped.
	start := func(addons ...berth.Addon) (m *berth.Manager, stop func()) {
		GinkgoHelper()
		m, err := berth.New(world.Hub.Config, berth.Options{Namespace: lab.HubNamespace, SweepImage: harness.SweepImage, CallTimeout: 3 * time.Second})
		Expect(err).NotTo(HaveOccurred())
		for _, a := range addons {
			Expect(m.Add(a)).To(Succeed())
		}
		ctx, cancel := context.WithCancel(log.IntoContext(context.Background(), GinkgoLogr))
		ended := make(chan struct{})
		go func() {
			defer GinkgoRecover()
			defer close(ended)
			Expect(m.Start(ctx)).To(Succeed())
		}()
		stop = func() { cancel(); <-ended }
		DeferCleanup(stop)
		return m, stop
	}

	It("serves a definition and a chart with a function, whose panic or hang is its own addon's trouble", func() {
		var trouble atomic.Pointer[func()]
		var calls atomic.Int32
		release := make(chan struct{})
		DeferCleanup(func() { close(release) })
		files := fstest.MapFS{
			"Chart.yaml":                {Data: []byte("{apiVersion: v2, name: computed, version: 1.0.0}")},
			"values.yaml":               {Data: []byte("image: registry.test/computed:1")},
			"templates/deployment.yaml": {Data: harness.Must(func() ([]byte, error) { return os.ReadFile(reporterChart + "/templates/deployment.yaml") })},
			"templates/settings.yaml":   {Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, annotations: {helm.sh/resource-policy: keep}}, data: {token: {{ quote .Values.token }} }}")},
		}
		addons := []berth.Addon{
			berth.Define(addon.Definition{Name: "defined", Source: addon.Source{Chart: reporterChart}}),
			berth.Chart(addon.Definition{Name: "computed"}, files, func(_ context.Context, in berth.Installation) (map[string]any, error) {
				if calls.Add(1); trouble.Load() != nil {
					(*trouble.Load())()
				}
				region, _, err := unstructured.NestedString(in.Configs[0].Object, "data", "region")
				return map[string]any{"region": region, "token": rand.Text()}, err
			}, corev1.SchemeGroupVersion.WithResource("configmaps")),
		}
		_, stop := start(addons...)
		defined, computed := world.Addon("defined"), world.Addon("computed")
		inRegion := func(region string) OmegaMatcher {
			return HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Env", ConsistOf(HaveField("Value", region)))))
		}

		By("rolling out a config of the addon's own kind")
		harness.Create(world.Hub, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: region}, data: {region: north}}", lab.HubNamespace)
		harness.Edit(world.Hub, computed.CMA, func(cma *addonv1.ClusterManagementAddOn) {
			cma.Spec.DefaultConfigs = []addonv1.AddOnConfig{{
				ConfigGroupResource: addonv1.ConfigGroupResource{Resource: "configmaps"}, ConfigReferent: addonv1.ConfigReferent{Namespace: lab.HubNamespace, Name: "region"},
			}}
		})
		computed.Install()
		computed.AwaitIn("computed")
		Expect(computed.Deployment("computed")()).To(inRegion("north"))
		token := harness.Must(settings("computed")).Data

		By("keeping a random value through a restart and a change")
		stop()
		m, _ := start(addons...)
		harness.Edit(world.Hub, harness.Get[corev1.ConfigMap](world.Hub, lab.HubNamespace, "region"), func(c *corev1.ConfigMap) { c.Data["region"] = "south" })
		Eventually(computed.Deployment("computed")).Should(inRegion("south"))
		computed.AwaitIn("computed")
		Expect(settings("computed")()).To(HaveField("Data", token))
		generations := harness.Must(computed.Generations)

		By("panicking, and then hanging while another addon is installed")
		trouble.Store(new(func() { panic("boom") }))
		m.Trigger(lab.ClusterName, "computed")
		Eventually(computed.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring("panicked: boom")))
		trouble.Store(new(func() { <-release }))
		m.Trigger(lab.ClusterName, "computed")
		Eventually(computed.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring("has not returned within 3s")))
		before := calls.Load()
		m.Trigger(lab.ClusterName, "computed")
		defined.Install()
		defined.AwaitIn("defined")
		Expect(calls.Load()).To(Equal(before))

		trouble.Store(nil)
		release <- struct{}{}
		computed.AwaitIn("computed")
		Expect(computed.Generations()).To(Equal(generations))

		By("finding that value in a kept object after a reinstall")
		computed.Uninstall()
		Eventually(computed.Generations).Should(BeEmpty())
		Eventually(func() error { _, err := computed.MCA(); return err }).Should(MatchError(ContainSubstring("not found")))
		computed.Install()
		computed.AwaitIn("computed")
		Expect(settings("computed")()).To(HaveField("Data", token))
	})

	It("takes an unchanged agent over from the addon-framework, and keeps its promises for it", func() {
		v := &veteran{configs: utils.NewAddOnDeploymentConfigGetter(addonclient.NewForConfigOrDie(world.Hub.Config))}
		v.password.Store(new("inherited"))
		framework, err := addonmanager.New(world.Hub.Config)
		Expect(err).NotTo(HaveOccurred())
		ctx, retire := context.WithCancel(log.IntoContext(context.Background(), GinkgoLogr))
		DeferCleanup(retire)
		Expect(errors.Join(framework.AddAgent(v), framework.Start(ctx))).To(Succeed())
		a := world.Addon("veteran")
		a.Install()
		Eventually(a.Console).Should(HavePrefix("Available: "))
		deployed := harness.Must(a.Deployment("veteran-home"))
		claim := world.NewClaim("veteran-home")
		unchanged := And(HaveField("UID", deployed.UID), HaveField("Spec.Template", deployed.Spec.Template))

		retire()
		v.password.Store(new(""))
		m, _ := start(berth.Agent(v))
		DeferCleanup(harness.Must(func() (func(), error) { return world.StartRegistration(context.Background(), lab.Certificates) }))
		a.AwaitIn("veteran-home")
		Expect(a.Deployment("veteran-home")()).To(unchanged)

		By("giving it a config without a namespace")
		config := world.NewConfig("{customizedVariables: [{name: A, value: b}]}")
		a.Use(config)
		Eventually(a.MCA).Should(HaveField("Status.ConfigReferences", ConsistOf(HaveField("LastAppliedConfig", Not(BeNil())))))
		a.AwaitIn("veteran-home")
		Expect(a.Deployment("veteran-home")()).To(unchanged)

		By("asking its prober")
		v.sick.Store(true)
		m.Trigger(lab.ClusterName, "veteran")
		Eventually(a.MCA).Should(HaveField("Status.Conditions", ContainElement(HaveField("Message", ContainSubstring("(feeling sick)")))))
		v.sick.Store(false)
		m.Trigger(lab.ClusterName, "veteran")

		By("moving and uninstalling it")
		config.MoveTo("veteran-blue")
		a.AwaitIn("veteran-blue")
		Expect(a.Deployment("veteran-blue")()).To(HaveField("Spec.Template", deployed.Spec.Template))
		Eventually(harness.Get[corev1.Secret](world.Managed, "veteran-blue", addon.CertificateSecret("veteran", "veteran.test/own"))).Should(HaveField("Data", HaveKey("tls.crt")))
		kubeconfig := harness.Get[corev1.Secret](world.Managed, "veteran-blue", addon.KubeconfigSecret("veteran"))
		Eventually(kubeconfig).Should(HaveField("Data", HaveKey("tls.crt")))
		holder := harness.Must(func() (client.Client, error) { return world.HolderOf(harness.Must(kubeconfig)) })
		Eventually(holder.List).WithArguments(context.Background(), &corev1.ConfigMapList{}, client.InNamespace(lab.ClusterName)).Should(Succeed())
		a.Uninstall()
		a.AwaitDeleted("veteran-blue")
		claim.Survives()
	})
})
