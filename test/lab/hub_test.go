package lab_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

func workOf(manifests ...string) *workv1.ManifestWork {
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: lab.ClusterName, Name: "tried"}}
	for _, manifest := range manifests {
		work.Spec.Workload.Manifests = append(work.Spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: []byte(manifest)}})
	}
	return work
}

var _ = Describe("The hub", func() {
	It("detaches a cluster once its addons have let go, and can register it again", func(ctx context.Context) {
		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "edge"}}
		addon := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: "edge", Name: "stuck", Finalizers: []string{"example.com/hold"}}}
		Expect(l.Register(ctx, "edge", nil)).To(Succeed())
		Expect(l.Hub.Client.Create(ctx, addon)).To(Succeed())

		detached := make(chan error, 1)
		go func() { detached <- l.Detach(ctx, "edge") }()
		Eventually(fresh(l.Hub, addon)).WithContext(ctx).ShouldNot(HaveField("DeletionTimestamp", BeNil()))
		Expect(fresh(l.Hub, cluster)(ctx)).NotTo(HaveField("DeletionTimestamp", BeNil()))
		addon.Finalizers = nil
		Expect(l.Hub.Client.Update(ctx, addon)).To(Succeed())
		Eventually(detached).Should(Receive(Succeed()))

		Expect(l.Register(ctx, "edge", map[string]string{"vendor": "OpenShift"})).To(Succeed())
		Expect(fresh(l.Hub, &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "edge"}})(ctx)).To(And(
			HaveField("DeletionTimestamp", BeNil()), HaveField("Labels", HaveKey("vendor")), HaveField("Status.Version.Kubernetes", HavePrefix("v1."))))
	}, SpecTimeout(patience))

	It("refuses a work with more than 500 KiB of manifests", func(ctx context.Context) {
		submit := func(size int) error {
			manifest := `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"big"},"data":{"key":"` + strings.Repeat("x", size) + `"}}`
			return l.Hub.Client.Create(ctx, workOf(manifest), client.DryRunAll)
		}
		Expect(submit(499 * 1024)).To(Succeed())
		Expect(submit(500 * 1024)).To(MatchError(ContainSubstring("bytes of manifests")))
	})

	const settings = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"settings"}}`
	DescribeTable("refuses a work", func(ctx context.Context, want string, manifests ...string) {
		Expect(l.Hub.Client.Create(ctx, workOf(manifests...), client.DryRunAll)).To(MatchError(ContainSubstring(want)))
	},
		Entry("without manifests", "0 bytes of manifests"),
		Entry("with an object that has no name", "has no name", `{"apiVersion":"v1","kind":"ConfigMap"}`),
		Entry("with a generateName, even beside a name", "has a generateName", `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","generateName":"a-"}}`),
		Entry("with an object twice", "repeats ConfigMap settings", settings, settings),
	)

	It("takes an executor only from a writer who may execute as it", func(ctx context.Context) {
		Expect(l.Hub.Kubectl(ctx, "", "create", "role", "writer", "-n", lab.ClusterName, "--verb=create", "--resource=manifestworks")).NotTo(BeEmpty())
		Expect(l.Hub.Kubectl(ctx, "", "create", "rolebinding", "writer", "-n", lab.ClusterName, "--role=writer", "--user=writer")).NotTo(BeEmpty())
		config := rest.CopyConfig(l.Hub.Config)
		config.Impersonate.UserName = "writer"
		writer, err := client.New(config, client.Options{Scheme: l.Hub.Client.Scheme()})
		Expect(err).NotTo(HaveOccurred())
		work := workOf(settings)
		work.Spec.Executor = &workv1.ManifestWorkExecutor{Subject: workv1.ManifestWorkExecutorSubject{
			Type: workv1.ExecutorSubjectTypeServiceAccount, ServiceAccount: &workv1.ManifestWorkSubjectServiceAccount{Namespace: "default", Name: "nobody"},
		}}

		Eventually(func() error { return writer.Create(ctx, work, client.DryRunAll) }).WithContext(ctx).Should(MatchError(ContainSubstring("writer may not execute-as")))
		Expect(l.Hub.Client.Create(ctx, work, client.DryRunAll)).To(Succeed())
	}, SpecTimeout(patience))

	It("converts an addon's v1alpha1 install namespace, defaulted too, into an annotation and back", func(ctx context.Context) {
		const annotation = "addon.open-cluster-management.io/v1alpha1-install-namespace"
		addon := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: lab.ClusterName, Name: "converted"}}
		Expect(l.Hub.Client.Create(ctx, addon)).To(Succeed())
		Expect(fresh(l.Hub, addon)(ctx)).To(HaveField("Annotations", HaveKeyWithValue(annotation, lab.AddonNamespace)))

		addon.Annotations[annotation] = "team-blue"
		Expect(l.Hub.Client.Update(ctx, addon)).To(Succeed())
		Expect(l.Hub.Kubectl(ctx, "", "get", "managedclusteraddons.v1alpha1.addon.open-cluster-management.io", "converted",
			"-n", lab.ClusterName, "-o", "jsonpath={.spec.installNamespace}{.metadata.annotations}")).To(Equal("team-blue"))
	})

	It("keeps its objects and address when its API server restarts", func(ctx context.Context) {
		Expect(l.Hub.RestartAPIServer(ctx)).To(Succeed())
		Expect(l.Hub.Kubectl(ctx, "", "get", "managedclusters", "-o", "name")).To(ContainSubstring(lab.ClusterName))
	}, SpecTimeout(patience))
})
