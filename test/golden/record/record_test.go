// Package record_test records what a release of Berth stores on a hub, for the tests in the folder above.
// CONTRIBUTING.md says when and how to run it.
package record_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const settings = `nodePlacement: {nodeSelector: {pool: infra}, tolerations: [{key: infra, operator: Exists}]},
  registries: [{source: registry.test, mirror: mirror.test}, {source: quay.io, mirror: mirror.test}]`

var (
	folder  = os.Getenv("RECORD_TO")
	world   *harness.World
	manager *harness.Manager
)

func TestRecord(t *testing.T) {
	if folder == "" {
		t.Skip("RECORD_TO is not set")
	}
	harness.Run(t, "Recording a release")
}

var _ = BeforeSuite(func() {
	world = harness.Start(lab.Options{})
	manager = world.StartManager("--addon=volsync", "--addon=../testdata/vault/addon.yaml")
})

var _ = It("records VolSync", func() {
	volsync := world.Addon("volsync")
	volsync.Install(world.NewConfig("{agentInstallNamespace: backup, %s}", settings))
	volsync.AwaitIn("backup")
	record(volsync, "volsync")
})

var _ = It("records a takeover", func() {
	world.Label(map[string]string{"vendor": "OpenShift"})
	volsync := world.Addon("volsync")
	manager.Down()
	volsync.InstallAsPredecessor(world.NewConfig("{agentInstallNamespace: elsewhere}"))
	world.Offline()
	manager.Start()
	Eventually(harness.Get[workv1.ManifestWork](world.Hub, lab.ClusterName, "addon-volsync-deploy-1")).Should(HaveField("OwnerReferences", BeEmpty()))
	record(volsync, "takeover-begun")

	world.Online()
	volsync.AwaitIn(harness.InheritedNamespace)
	record(volsync, "takeover-done")
})

var _ = It("records a chart, its upgrade and a held move", func() {
	vault := world.Addon("vault")
	config := vault.InstallIn("vault-first")
	record(vault, "chart")

	config.Patch(`{customizedVariables: [{name: schema, value: "2"}, {name: volume, value: "true"}]}`)
	Eventually(harness.Get[corev1.PersistentVolumeClaim](world.Managed, "vault-first", "data")).ShouldNot(BeNil())
	vault.AwaitIn("vault-first")
	record(vault, "chart-upgraded")

	config.MoveTo("vault-second")
	Eventually(vault.Console).Should(ContainSubstring("is held"))
	record(vault, "held-move")
})

var _ = It("records each phase of a namespace", func() {
	const namespace = "vault-phases"
	vault, config := world.Addon("vault"), world.NewConfig("{agentInstallNamespace: %s, %s}", namespace, settings)
	world.Kubelet.SetBehaviour(func(pod *corev1.Pod) lab.Behaviour {
		if pod.Namespace == guard.JobNamespace {
			return lab.ImagePullBackOff
		}
		return lab.Run
	})
	// answered records a phase that the cluster has answered, and that the manager has not yet ended.
	answered := func(phase guard.Phase, name string) {
		Eventually(vault.Phase(namespace)).Should(Equal(phase))
		awaitRest(vault)
		manager.Down()
		world.Online()
		Eventually(func(g Gomega) {
			seen := work.Observe(harness.Must(harness.Get[workv1.ManifestWork](world.Hub, lab.ClusterName, work.Name("vault", work.Namespace, namespace))))
			g.Expect(guard.RecordOf(seen).Sight(seen)).To(And(HaveField("Acknowledged", true), HaveField("Active", true)))
		}).Should(Succeed())
		record(vault, name)
	}

	world.Offline()
	vault.Install(config)
	answered(guard.Claiming, "claiming")
	manager.Start()
	vault.AwaitIn(namespace)
	record(vault, "holding")

	manager.Down()
	vault.Uninstall()
	Eventually(vault.WorkNames).Should(HaveLen(2))
	world.Offline()
	manager.Start()
	answered(guard.Releasing, "releasing")
	manager.Start()
	Eventually(vault.Phase(namespace)).Should(Equal(guard.Sweeping))
	record(vault, "sweeping")

	world.Offline()
	vault.Install(config)
	Eventually(vault.Phase(namespace)).Should(Equal(guard.Cancelling))
	record(vault, "cancelling")
})

// awaitRest returns the hub's objects once they have stopped changing.
func awaitRest(a harness.Addon) (objects string) {
	GinkgoHelper()
	Eventually(func() bool {
		before := objects
		objects = harness.Kubectl(world.Hub, "", "get", "-A", "-o", "json", "--show-managed-fields",
			"managedclusters,clustermanagementaddons.v1beta1.addon.open-cluster-management.io,managedclusteraddons.v1beta1.addon.open-cluster-management.io,"+
				"addondeploymentconfigs.v1beta1.addon.open-cluster-management.io,manifestworks")
		return objects == before
	}).WithPolling(2*harness.Moment).Should(BeTrue(), "%s should come to rest", a.Name)
	return objects
}

// record writes the hub's objects, one on each line, and then the time.
func record(a harness.Addon, name string) {
	GinkgoHelper()
	var list unstructured.UnstructuredList
	Expect(list.UnmarshalJSON([]byte(awaitRest(a)))).To(Succeed())
	var text bytes.Buffer
	for _, obj := range list.Items {
		if obj.GetKind() != "AddOnDeploymentConfig" {
			obj.SetManagedFields(nil)
		}
		Expect(json.NewEncoder(&text).Encode(obj.Object)).To(Succeed())
	}
	Expect(json.NewEncoder(&text).Encode(corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Namespace: lab.HubNamespace, Name: "recording", CreationTimestamp: metav1.NewTime(time.Now())},
	})).To(Succeed())
	Expect(os.MkdirAll(folder, 0o755)).To(Succeed())
	Expect(os.WriteFile(filepath.Join(folder, name+".json"), text.Bytes(), 0o644)).To(Succeed())
}
