package volsync_test

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
)

const (
	home         = "volsync-system"
	agentWork    = "berth.volsync.agent.0"
	crdWork      = "berth.volsync.crds.0"
	nodeSelector = "Spec.Template.Spec.NodeSelector"
)

func newReplicationSource(namespace string) string {
	GinkgoHelper()
	name := harness.Unique("backup")
	harness.Create(world.Managed, `apiVersion: volsync.backube/v1alpha1
kind: ReplicationSource
metadata: {namespace: %s, name: %s}
spec: {sourcePVC: data, restic: {repository: repo, copyMethod: Snapshot}}`, namespace, name)
	return name
}

var _ = Describe("installing", func() {
	It("puts an addon with an empty spec in volsync-system, and a config that names no namespace moves nothing", func() {
		volsync.Install()
		volsync.AwaitIn(home)
		newReplicationSource("default")
		Expect(volsync.MCA()).To(HaveField("Status.Namespace", home))
		Eventually(volsync.Console).Should(ContainSubstring("the addon's default"))
		Expect(volsync.Events()).To(ConsistOf(HavePrefix("NamespaceResolved: Installing VolSync in namespace volsync-system")))
		Eventually(harness.Get[corev1.Namespace](world.Managed, "", home)).Should(And(
			HaveField("Labels", HaveKeyWithValue("addon.open-cluster-management.io/namespace", "true")), HaveField("OwnerReferences", BeEmpty())))
		uid := harness.Must(volsync.Deployment(home)).UID

		for _, how := range [][]string{{"create"}, {"apply"}, {"apply", "--server-side"}} {
			By(fmt.Sprint("attaching a config made by ", how))
			config := world.Config(harness.Unique("placement"))
			harness.Kubectl(world.Hub, config.File("{nodePlacement: {nodeSelector: {config: %s}}}", config.Name), append(how, "-f", "-")...)
			volsync.Use(config)
			Eventually(volsync.Deployment(home)).Should(And(HaveField(nodeSelector, HaveKeyWithValue("config", config.Name)), HaveField("UID", uid)))
			Expect(volsync.Agents()).To(ConsistOf(home))
		}
		Expect(volsync.Generations()).To(HaveKeyWithValue(crdWork, BeEquivalentTo(1)), "a config must not rewrite the CRDs")
	})

	It("installs into the API's default namespace when an applied file names it, and never deletes that", func() {
		config := world.Config("explicit")
		harness.Kubectl(world.Hub, config.File("{agentInstallNamespace: %s}", installns.CRDDefault), "apply", "-f", "-")
		volsync.Install(config)
		volsync.AwaitIn(installns.CRDDefault)

		volsync.Uninstall()
		volsync.AwaitKept(installns.CRDDefault)
		Expect(volsync.Agents()).To(BeEmpty())
	})

	It("never touches another namespace, moves, and goes home when the choice is withdrawn", func(ctx context.Context) {
		blue, red := harness.Unique("team-blue"), harness.Unique("team-red")
		var list workv1.ManifestWorkList
		Expect(world.Hub.Client.List(ctx, &list)).To(Succeed())
		writes, err := world.Hub.Client.Watch(ctx, &list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
		Expect(err).NotTo(HaveOccurred())
		defer writes.Stop()

		config := volsync.InstallIn(blue)
		Eventually(volsync.Console).Should(ContainSubstring("chosen by AddOnDeploymentConfig open-cluster-management/" + config.Name))
		Expect(namespacesIn(writes)).To(ConsistOf(blue), "every version of every work")
		Eventually(volsync.MCA).Should(HaveField("Annotations", HaveKeyWithValue("berth.dev/installed-in", blue)))

		config.MoveTo(red)
		volsync.AwaitIn(red)
		volsync.AwaitDeleted(blue)
		for _, name := range []string{"volsync-manager", "volsync-metrics-auth-rolebinding"} {
			Expect(harness.Get[rbacv1.ClusterRoleBinding](world.Managed, "", name)()).To(HaveField("Subjects", ConsistOf(HaveField("Namespace", red))))
		}
		Expect(volsync.Events()).To(ContainElement(HavePrefix("AgentMoved: Moving VolSync from namespace %s to %s", blue, red)))

		config.Patch("{agentInstallNamespace: null}")
		volsync.AwaitIn(home)
		volsync.AwaitDeleted(red)
		Eventually(volsync.MCA).Should(HaveField("Annotations", Not(HaveKey("berth.dev/installed-in"))))
		_, err = harness.Get[appsv1.Deployment](world.Managed, installns.CRDDefault, "volsync")()
		Expect(err).To(MatchError(ContainSubstring("not found")))
	})

	It("applies every field of a config", func() {
		namespace := harness.Unique("tuned")
		volsync.Install(world.NewConfig(`{agentInstallNamespace: %s,
			nodePlacement: {tolerations: [{key: storage, operator: Exists}]},
			registries: [{source: quay.io/backube, mirror: mirror.test/backube}],
			resourceRequirements: [{containerID: "deployments:volsync:*", resources: {limits: {memory: 3Gi}}}],
			proxyConfig: {httpsProxy: "http://proxy.test:3128", caBundle: %s},
			customizedVariables: [{name: replicaCount, value: "2"}, {name: misspelt, value: x}]}`, namespace, hubCA()))
		volsync.AwaitIn(namespace)

		deployment := harness.Must(volsync.Deployment(namespace))
		pod := deployment.Spec.Template.Spec
		Expect(deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
		Expect(pod.Tolerations).To(ConsistOf(HaveField("Key", "storage")))
		Expect(pod.Containers[0].Image).To(HavePrefix("mirror.test/backube/volsync:"))
		Expect(pod.Containers[0].Args).NotTo(ContainElement(ContainSubstring("quay.io")))
		Expect(pod.Containers[0].Resources.Limits.Memory().String()).To(Equal("3Gi"))
		Expect(pod.Containers[0].Env).To(ContainElement(corev1.EnvVar{Name: "HTTPS_PROXY", Value: "http://proxy.test:3128"}))
		var bundle corev1.Volume
		Expect(pod.Volumes).To(ContainElement(HaveField("ConfigMap", Not(BeNil())), &bundle))
		Expect(harness.Get[corev1.ConfigMap](world.Managed, namespace, bundle.ConfigMap.Name)()).To(HaveField("Data", ContainElement(HavePrefix("-----BEGIN"))))
		Eventually(volsync.Console).Should(ContainSubstring("misspelt"), "a setting that does not apply is named")
	})

	It("repairs a work that was edited or deleted by hand", func(ctx context.Context) {
		namespace := harness.Unique("repaired")
		volsync.InstallIn(namespace)
		read := harness.Get[workv1.ManifestWork](world.Hub, volsync.Cluster, agentWork)
		before := harness.Must(read)

		harness.Edit(world.Hub, read, func(w *workv1.ManifestWork) { w.Spec.Workload.Manifests = w.Spec.Workload.Manifests[:1] })
		Eventually(read).Should(And(HaveField("Generation", before.Generation+2), HaveField("Spec", before.Spec)))

		Expect(world.Hub.Client.Delete(ctx, before)).To(Succeed())
		Eventually(read).Should(And(HaveField("UID", Not(Equal(before.UID))), HaveField("Spec", before.Spec)))
		volsync.AwaitIn(namespace)
	})
})

// namespacesIn drains a watch of works, and returns every namespace that they held or had objects in.
func namespacesIn(works watch.Interface) []string {
	GinkgoHelper()
	found := sets.New[string]()
	for {
		select {
		case event := <-works.ResultChan():
			Expect(event.Object).To(BeAssignableToTypeOf(&workv1.ManifestWork{}), "the watch has ended")
			for _, entry := range work.Observe(event.Object.(*workv1.ManifestWork)).Entries {
				if found.Insert(entry.ID.Namespace); entry.ID.Kind == "Namespace" {
					found.Insert(entry.ID.Name)
				}
			}
		case <-time.After(harness.Moment):
			return found.Delete("").UnsortedList()
		}
	}
}

// hubCA is a CA bundle in base64.
func hubCA() string {
	GinkgoHelper()
	return harness.Kubectl(world.Hub, "", "config", "view", "--flatten", "-o", "jsonpath={.clusters[0].cluster.certificate-authority-data}")
}
