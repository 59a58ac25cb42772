// Package cli_test runs the commands that read a hub, and holds what they say to what then happens.
package cli_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

// readerRights lack ConfigMaps, events and PlacementDecisions.
const readerRights = `apiVersion: v1
kind: ServiceAccount
metadata: {namespace: default, name: %[1]s}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules:
- apiGroups: [addon.open-cluster-management.io, cluster.open-cluster-management.io, work.open-cluster-management.io]
  resources: [managedclusteraddons, clustermanagementaddons, addondeploymentconfigs, managedclusters, manifestworks]
  verbs: [%[2]s]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [{kind: ServiceAccount, namespace: default, name: %[1]s}]`

var (
	world   *harness.World
	volsync harness.Addon
	// Each of these is a kubeconfig.
	reader, watcher, stranger string
)

func TestCLI(t *testing.T) {
	harness.Run(t, "The command line against a hub")
}

var _ = BeforeSuite(func(ctx SpecContext) {
	world = harness.Start(lab.Options{})
	account := func(name, verbs string) string {
		harness.Create(world.Hub, readerRights, name, verbs)
		return harness.Must(func() (string, error) { return world.Hub.KubeconfigFor(ctx, "default", name) })
	}
	reader, watcher, stranger = account("reader", "get, list"), account("watcher", "get, list, watch"), account("stranger", "none")
})

var _ = BeforeEach(func() { volsync = world.Addon("volsync") })

// serve runs the manager for the rest of the spec, until the addon has been removed.
func serve() {
	GinkgoHelper()
	manager := world.StartManager()
	DeferCleanup(volsync.Reset)
	DeferCleanup(manager.ReportOnFailure)
}

// read runs berth with rights to get and list, and no others.
func read(args ...string) harness.Outcome {
	GinkgoHelper()
	awaitCachedWorks()
	return world.Command(append(args, "--kubeconfig", reader)...)
}

// awaitCachedWorks waits until the API server's cache, from which the commands read works, shows all writes so far.
func awaitCachedWorks() {
	GinkgoHelper()
	versions := func(g Gomega, from string) map[string]string {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(schema.GroupVersion(workv1.GroupVersion).WithKind("ManifestWorkList"))
		g.Expect(world.Hub.Client.List(context.Background(), list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: from}})).To(Succeed())
		found := map[string]string{}
		for _, w := range list.Items {
			found[w.Namespace+"/"+w.Name] = w.ResourceVersion
		}
		return found
	}
	Eventually(func(g Gomega) {
		stored := versions(g, "")
		g.Expect(versions(g, "0")).To(Equal(stored))
	}).Should(Succeed())
}

func decode[T any](outcome harness.Outcome) T {
	GinkgoHelper()
	var value T
	Expect(json.Unmarshal([]byte(outcome.Stdout), &value)).To(Succeed(), "%+v", outcome)
	return value
}

// planned returns the outcome for the one cluster that has the addon.
func planned(args ...string) fleet.Group {
	GinkgoHelper()
	groups := decode[fleet.Forecast](read(append([]string{"plan", "-o", "json"}, args...)...)).Groups
	Expect(groups).To(HaveExactElements(HaveField("Clusters", ConsistOf(lab.ClusterName))))
	return groups[0]
}

func rows() []fleet.Row {
	GinkgoHelper()
	return decode[struct{ Items []fleet.Row }](read("status", "-o", "json")).Items
}

func saved(text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "file.yaml")
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func apply(path string) {
	GinkgoHelper()
	harness.Kubectl(world.Hub, "", "apply", "-f", path)
}
