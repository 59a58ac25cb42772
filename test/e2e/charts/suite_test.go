// Package charts_test runs addons made from charts and manifests end to end, all under one manager.
package charts_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var (
	world   *harness.World
	manager *harness.Manager
	charts  *repository
)

func TestCharts(t *testing.T) {
	harness.Run(t, "Charts end to end")
}

var _ = BeforeSuite(func() {
	world = harness.Start(lab.Options{})
	charts = startRepository()
	manager = world.StartManager(
		"--addon", "../../../manifests/examples/greeter/addon.yaml",
		"--addon", "testdata/hooks/addon.yaml",
		"--addon", "testdata/monitor",
		"--addon", "testdata/elastic/addon.yaml",
		"--addon", shipperDefinition,
		"--addon", charts.definition,
		"--addon", yurtDefinition(),
	)
})

var _ = AfterEach(func() { manager.ReportOnFailure() })

func restartManager() {
	GinkgoHelper()
	manager.Down()
	manager.Start()
}

// settings reads the ConfigMap that each fixture has.
func settings(namespace string) func() (*corev1.ConfigMap, error) {
	return harness.Get[corev1.ConfigMap](world.Managed, namespace, "settings")
}

// reapply restarts the work agent, and waits until it has applied the fixture's agent work again.
func reapply(namespace string) {
	GinkgoHelper()
	want := harness.Must(settings(namespace)).Data
	world.Offline()
	harness.Edit(world.Managed, settings(namespace), func(c *corev1.ConfigMap) { c.Data = nil })
	world.Online()
	Eventually(settings(namespace)).Should(HaveField("Data", want))
}

// extraRights reads the ClusterRole that extends the work agent's rights for an addon.
func extraRights(a harness.Addon) func() (*rbacv1.ClusterRole, error) {
	return harness.Get[rbacv1.ClusterRole](world.Managed, "", "open-cluster-management:berth:"+a.Name)
}

// clusterObjects names the managed cluster's webhook configurations, APIServices, ClusterRoles and their bindings.
func clusterObjects() string {
	GinkgoHelper()
	return harness.Kubectl(world.Managed, "", "get", "-o", "name",
		"validatingwebhookconfigurations,mutatingwebhookconfigurations,apiservices,clusterroles,clusterrolebindings")
}

// behave decides what becomes of Pods until the end of the spec.
func behave(behaviour func(*corev1.Pod) lab.Behaviour) {
	world.Kubelet.SetBehaviour(behaviour)
	DeferCleanup(func() { world.Kubelet.SetBehaviour(nil) })
}
