package guard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
)

const (
	goodImage = "registry.test/agent:1"
	// brokenImage cannot be pulled.
	brokenImage = "registry.test/agent:broken"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: "%[2]s", labels: {app: %[1]s}}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: agent, image: registry.test/agent:1}]}`

// ownNamespace is a chart's object for its install namespace.
const ownNamespace = `{apiVersion: v1, kind: Namespace, metadata: {name: "{{ .Release.Namespace }}", labels: {tier: agents}}}`

// tiny is an addon of one Deployment and a few more objects. The Deployment and the default
// namespace have the addon's name.
type tiny struct {
	harness.Addon
	dir string
}

func newTiny(prefix string) tiny {
	GinkgoHelper()
	name := harness.Unique(prefix)
	return tiny{Addon: world.Addon(name), dir: filepath.Join(GinkgoT().TempDir(), name)}
}

// newChart registers an addon whose source is a chart.
func newChart(prefix string, objects ...string) tiny {
	GinkgoHelper()
	a := newTiny(prefix)
	a.publish("1.0.0", objects...)
	return a
}

// newFolder registers an addon whose source is a manifest folder, with a Namespace of its own.
func newFolder(prefix string) tiny {
	GinkgoHelper()
	a := newTiny(prefix)
	a.write("agent.yaml", fmt.Sprintf(deployment, a.Name, a.Name),
		fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {tier: agents}}}", a.Name))
	return a
}

// publish writes a version of the chart, which a manager reads when it next starts.
func (a tiny) publish(version string, objects ...string) {
	GinkgoHelper()
	a.publishImage(version, goodImage, objects...)
}

func (a tiny) publishImage(version, image string, objects ...string) {
	GinkgoHelper()
	agent := strings.Replace(fmt.Sprintf(deployment, a.Name, "{{ .Release.Namespace }}"), goodImage, image, 1)
	a.write("Chart.yaml", fmt.Sprintf("{apiVersion: v2, name: %s, version: %s}", a.Name, version))
	a.write("templates/agent.yaml", slices.Concat([]string{agent}, objects)...)
}

func (a tiny) write(name string, documents ...string) {
	GinkgoHelper()
	path := filepath.Join(a.dir, name)
	Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	Expect(os.WriteFile(path, []byte(strings.Join(documents, "\n---\n")+"\n"), 0o600)).To(Succeed())
}

// serve runs a manager for the addons until the end of the container.
func serve(addons []tiny, flags ...string) *harness.Manager {
	GinkgoHelper()
	for _, a := range addons {
		flags = append(flags, "--addon", a.dir)
	}
	manager := world.StartManager(flags...)
	managers = append(managers, manager)
	DeferCleanup(func() {
		managers = slices.DeleteFunc(managers, func(m *harness.Manager) bool { return m == manager })
		// Each addon's own cleanup waits for its works, so they all start to go now.
		for _, a := range addons {
			a.Unenrol()
		}
	})
	return manager
}

// install puts each addon in its default namespace, and waits for them together.
func install(addons ...tiny) {
	GinkgoHelper()
	for _, a := range addons {
		a.Install()
	}
	for _, a := range addons {
		a.AwaitIn(a.Name)
	}
}

func uninstall(addons ...tiny) {
	GinkgoHelper()
	for _, a := range addons {
		a.Uninstall()
	}
}

// choose installs the addon with a config that names the namespace, and does not wait.
func (a tiny) choose(namespace string) harness.Config {
	GinkgoHelper()
	config := a.NewConfig("{agentInstallNamespace: %s}", namespace)
	a.Install(config)
	return config
}

func (a tiny) agentWork() string {
	return work.Name(a.Name, work.Agent, "0")
}

func (a tiny) namespaceWork(namespace string) string {
	return work.Name(a.Name, work.Namespace, namespace)
}

// guardWork reads the work of the default namespace.
func (a tiny) guardWork() (*workv1.ManifestWork, error) {
	return harness.Get[workv1.ManifestWork](a.Hub, a.Cluster, a.namespaceWork(a.Name))()
}

// sighting is what the work agent has told the hub of the default namespace.
func (a tiny) sighting() (guard.Sighting, error) {
	w, err := a.guardWork()
	seen := work.Observe(w)
	return guard.RecordOf(seen).Sight(seen), err
}

// awaitPhase waits for the guard of the default namespace.
func (a tiny) awaitPhase(phase guard.Phase) {
	GinkgoHelper()
	Eventually(a.Phase(a.Name)).Should(Equal(phase), "the guard of %s", a.Name)
}

// awaitApplied waits until the work agent has applied every manifest of the addon's works as they are now.
func (a tiny) awaitApplied() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		works, err := a.Works()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(works).NotTo(BeEmpty())
		for i := range works {
			g.Expect(work.Observe(&works[i])).To(And(HaveField("Entries", HaveEach(HaveField("Acknowledged", true))), HaveField("Lingering", BeEmpty())))
		}
	}).Should(Succeed())
}

// awaitAgentGone waits until only the guard's work is left.
func (a tiny) awaitAgentGone() {
	GinkgoHelper()
	Eventually(a.WorkNames).Should(ConsistOf(a.namespaceWork(a.Name)))
	Expect(a.Agents()).To(BeEmpty())
}

// awaitRemoved waits until the hub has nothing of the addon, and finds no agent on the cluster.
func (a tiny) awaitRemoved() {
	GinkgoHelper()
	Eventually(absent[addonv1.ManagedClusterAddOn](a.Hub, a.Cluster, a.Name)).Should(BeTrue())
	Eventually(a.WorkNames).Should(BeEmpty())
	Expect(a.Agents()).To(BeEmpty())
}
