package charts_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const (
	poolController       = "yurt-manager-nodepool-controller"
	conversionController = "yurt-manager-yurt-node-conversion-controller"
	savedWebhooks        = "yurt-manager-template"
)

// yurtDefinition writes the yurt-manager example with a chart of the tests' own as its source, and returns its path.
func yurtDefinition() string {
	GinkgoHelper()
	text, err := os.ReadFile("../../../manifests/examples/yurt-manager/addon.yaml")
	Expect(err).NotTo(HaveOccurred())
	definition, err := addon.Parse(text)
	Expect(err).NotTo(HaveOccurred())
	chart, err := filepath.Abs("testdata/yurt")
	Expect(err).NotTo(HaveOccurred())
	definition.Source, definition.Variables = addon.Source{Chart: chart}, nil
	text, err = yaml.Marshal(definition)
	Expect(err).NotTo(HaveOccurred())
	path := filepath.Join(GinkgoT().TempDir(), "addon.yaml")
	Expect(os.WriteFile(path, text, 0o600)).To(Succeed())
	return path
}

// changeNodeAs tries an update of the Node that the fixture's webhook selects.
func changeNodeAs(ctx context.Context, namespace, account string) error {
	_, err := world.Managed.Kubectl(ctx, "", "label", "node", "--all", "example.test/probe=true", "--dry-run=server",
		"--as", "system:serviceaccount:"+namespace+":"+account)
	return err
}

// startConversion makes a Job as yurt-manager does for a Node.
func startConversion(namespace string) func() (*batchv1.Job, error) {
	GinkgoHelper()
	harness.Create(world.Managed, `apiVersion: batch/v1
kind: Job
metadata: {namespace: %s, name: node-servant-conversion-node1}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: registry.test/servant:1, securityContext: {privileged: true}}]`, namespace)
	return harness.Get[batchv1.Job](world.Managed, namespace, "node-servant-conversion-node1")
}

var _ = Describe("the yurt-manager example", func() {
	var yurt harness.Addon
	BeforeEach(func() { yurt = world.Addon("yurt-manager") })

	expectWorking := func(ctx context.Context, namespace string) {
		GinkgoHelper()
		asked := MatchError(And(ContainSubstring("failed calling webhook"), ContainSubstring("absent."+namespace+".svc")))
		Eventually(changeNodeAs).WithArguments(ctx, "kube-system", poolController).Should(asked)
		Expect(changeNodeAs(ctx, namespace, poolController)).To(asked)
		Expect(changeNodeAs(ctx, namespace, conversionController)).To(asked)
		Expect(changeNodeAs(ctx, "kube-system", conversionController)).To(Succeed())
		Expect(changeNodeAs(ctx, "kube-system", "yurt-manager")).To(MatchError(ContainSubstring("forbidden")))
		Expect(harness.Get[corev1.Namespace](world.Managed, "", namespace)()).To(HaveField("Labels", HaveKeyWithValue("pod-security.kubernetes.io/enforce", "privileged")))
	}

	It("lets its controllers act from kube-system and from its own namespace, also after a move, and leaves nothing", func(ctx context.Context) {
		account := harness.Get[corev1.ServiceAccount](world.Managed, "kube-system", poolController)
		webhooks := harness.Get[admissionv1.ValidatingWebhookConfiguration](world.Managed, "", "yurt-manager-validating-webhook-configuration")
		config := yurt.InstallIn("openyurt")
		expectWorking(ctx, "openyurt")
		uid := harness.Must(account).UID
		Eventually(startConversion("openyurt")).Should(HaveField("Status.Succeeded", BeEquivalentTo(1)))
		harness.Edit(world.Managed, webhooks, func(w *admissionv1.ValidatingWebhookConfiguration) {
			metav1.SetMetaDataAnnotation(&w.ObjectMeta, savedWebhooks, "[]")
		})

		By("moving")
		config.MoveTo("edge-system")
		yurt.AwaitIn("edge-system")
		expectWorking(ctx, "edge-system")
		Expect(account()).To(HaveField("UID", uid))
		Expect(webhooks()).To(HaveField("Annotations", HaveKeyWithValue(savedWebhooks, "")))
		yurt.AwaitDeleted("openyurt")

		By("uninstalling")
		yurt.Uninstall()
		yurt.AwaitDeleted("edge-system")
		Eventually(yurt.WorkNames).Should(BeEmpty())
		Expect(clusterObjects() + harness.Kubectl(world.Managed, "", "get", "serviceaccounts", "-n", "kube-system", "-o", "name")).NotTo(ContainSubstring("yurt-manager"))
	})

	It("keeps its namespace while a Node is being converted", func(ctx context.Context) {
		namespace := harness.Unique("edge")
		yurt.InstallIn(namespace)
		behave(func(*corev1.Pod) lab.Behaviour { return lab.Unready })
		conversion := startConversion(namespace)
		Eventually(conversion).Should(HaveField("Status.Active", BeEquivalentTo(1)))

		yurt.Uninstall()
		var cleanup batchv1.Job
		Eventually(func(g Gomega) {
			var jobs batchv1.JobList
			g.Expect(world.Managed.Client.List(ctx, &jobs, client.InNamespace(guard.JobNamespace))).To(Succeed())
			g.Expect(jobs.Items).To(ContainElement(HaveField("Spec.Template.Spec.Containers", ContainElement(HaveField("Args", ContainElement("--namespace="+namespace)))), &cleanup))
		}).Should(Succeed())

		By("running the cleanup Job's command without its minute of patience")
		args := slices.Concat(cleanup.Spec.Template.Spec.Containers[0].Args, []string{"--patience=1s", "--kubeconfig", world.Managed.Kubeconfig})
		Expect(world.Command(args...)).To(HaveField("Status", 0))

		Expect(yurt.AwaitKept(namespace)).To(ContainSubstring("unfinished Pod node-servant-conversion-node1-"))
		Expect(conversion()).To(HaveField("Status.Active", BeEquivalentTo(1)))
	})
})
