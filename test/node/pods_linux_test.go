package node_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/demo/greeter"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const (
	example          = "../../manifests/examples/greeter"
	managerNamespace = "berth"
	restricted       = "pod-security.kubernetes.io/enforce=restricted"
)

// installManager does what a hub's owner would. It names no image for the cleanup Job, so the manager must find its own.
func installManager(ctx context.Context) {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	Expect(world.Hub.Helm(ctx, "package", example+"/chart", "--version=1.0.0", "--destination="+dir)).Error().NotTo(HaveOccurred())
	harness.Kubectl(world.Hub, "", "create", "namespace", managerNamespace)
	harness.Kubectl(world.Hub, "", "label", "namespace", managerNamespace, restricted)
	harness.Kubectl(world.Hub, "", "create", "configmap", "charts", "--namespace="+managerNamespace, "--from-file="+dir)

	definition, err := os.ReadFile(example + "/addon.yaml")
	Expect(err).NotTo(HaveOccurred())
	values := filepath.Join(dir, "values.yaml")
	Expect(os.WriteFile(values, fmt.Appendf(nil, `image: {repository: %s, tag: %s}
addons: {greeter: {definition: %q}}
extraVolumes: [{name: charts, configMap: {name: charts}}]
extraVolumeMounts: [{name: charts, mountPath: /charts}]
`, berthRepository, berthTag, strings.Replace(string(definition), "./chart", "/charts/greeter-1.0.0.tgz", 1)), 0o600)).To(Succeed())
	Expect(world.Hub.Helm(ctx, "install", "berth", "../../manifests/berth", "--namespace="+managerNamespace, "--values="+values)).Error().NotTo(HaveOccurred())
}

// containers returns a function that reads the state of every container in a namespace.
func containers(cluster *lab.Cluster, namespace string) func() ([]corev1.ContainerStatus, error) {
	return func() (all []corev1.ContainerStatus, err error) {
		var pods corev1.PodList
		err = cluster.Client.List(context.Background(), &pods, client.InNamespace(namespace))
		for _, pod := range pods.Items {
			all = append(all, pod.Status.ContainerStatuses...)
		}
		return all, err
	}
}

func beOneHealthyContainer() OmegaMatcher {
	return ConsistOf(And(HaveField("ContainerID", HavePrefix("containerd://")), HaveField("Ready", true), HaveField("RestartCount", BeZero())))
}

func expectGreeterIn(ctx context.Context, addon harness.Addon, namespace string) {
	GinkgoHelper()
	addon.AwaitIn(namespace)
	Eventually(containers(world.Managed, namespace)).Should(beOneHealthyContainer())
	Eventually(func(g Gomega) {
		g.Expect(greeter.Greet(ctx, world.Managed.Client, "hello")).To(Succeed())
		g.Expect(greeter.Greet(ctx, world.Managed.Client, "")).To(MatchError(ContainSubstring(greeter.Refusal)))
	}).Should(Succeed())
}

var _ = Describe("as real Pods", Ordered, func() {
	var (
		addon  harness.Addon
		config harness.Config
	)

	It("the manager starts from its chart and image, under the restricted profile", func(ctx context.Context) {
		installManager(ctx)
		Eventually(containers(world.Hub, managerNamespace)).Should(beOneHealthyContainer())
	})

	It("the image answers as /controller, the predecessor's entrypoint", func() {
		harness.Create(world.Hub, `{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: acm}, spec: {restartPolicy: Never,
  containers: [{name: acm, image: "%s:%s", command: [/controller], args: [version]}]}}`, berthRepository, berthTag)
		Eventually(harness.Get[corev1.Pod](world.Hub, "default", "acm")).Should(HaveField("Status.Phase", corev1.PodSucceeded))
	})

	It("the greeter is installed, and answers both of its webhooks", func(ctx context.Context) {
		addon = harness.Addon{World: world, Name: "greeter", Cluster: lab.ClusterName}
		config = world.NewConfig("{agentInstallNamespace: team-blue, customizedVariables: [{name: image, value: %q}]}", greeterImage)
		addon.Install(config)
		expectGreeterIn(ctx, addon, "team-blue")
	})

	It("the greeter moves, and the cleanup Job deletes the empty namespace", func(ctx context.Context) {
		harness.Kubectl(world.Managed, "", "label", "namespace", lab.AddonNamespace, restricted, "--overwrite")
		config.MoveTo("team-red")
		expectGreeterIn(ctx, addon, "team-red")
		addon.AwaitDeleted("team-blue")
		Eventually(func() error {
			_, err := harness.Get[corev1.Namespace](world.Managed, "", "team-blue")()
			return err
		}).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
	})

	It("the greeter is uninstalled, and the cleanup Job keeps the namespace that holds a user's claim", func() {
		claim := world.NewClaim("team-red")
		addon.Uninstall()
		Expect(addon.AwaitKept("team-red")).To(ContainSubstring("PersistentVolumeClaim " + claim.Name))
		claim.Survives()
		Eventually(addon.WorkNames).Should(BeEmpty())
		Eventually(containers(world.Managed, "")).Should(BeEmpty())
		Expect(containers(world.Hub, managerNamespace)()).To(beOneHealthyContainer())
	})
})
