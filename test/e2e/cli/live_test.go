package cli_test

import (
	"os/exec"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = It("explains, renders and watches a live cluster", func() {
	namespace := harness.Unique("team")
	awaitCachedWorks()
	watch, err := gexec.Start(exec.Command(world.Berth, "status", "--watch", "--kubeconfig", watcher), GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { watch.Kill() })
	Eventually(watch).Should(gbytes.Say("No installation found."))

	By("running the commands that explain gives")
	volsync.Install()
	explanation := read("explain", "--cluster", lab.ClusterName)
	Expect(explanation.Stdout).To(MatchRegexp(`^Namespace: +volsync-system\nWhy: +the addon's default\n`))
	commands := regexp.MustCompile(`To choose another namespace:\n(.*\n.*\n)`).FindStringSubmatch(explanation.Stdout)
	Expect(commands).To(HaveLen(2))
	shell := exec.Command("sh", "-ec", strings.ReplaceAll(commands[1], "NAMESPACE", namespace))
	shell.Env = append(shell.Environ(), "KUBECONFIG="+world.Hub.Kubeconfig)
	out, err := shell.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", out)
	Eventually(volsync.MCA).Should(HaveField("Status.ConfigReferences", HaveLen(1)))
	serve()
	volsync.AwaitIn(namespace)

	Expect(read("explain", "--cluster", lab.ClusterName).Stdout).To(And(
		MatchRegexp(`Why: +chosen by AddOnDeploymentConfig cluster1/volsync\n`), MatchRegexp(`On uninstall: +`+namespace+` is deleted if empty\n`)))
	Eventually(watch).Should(gbytes.Say(`cluster1 +volsync +Available +` + namespace + ` +config cluster1/volsync`))

	By("finding in the works just what render prints, but for the mark")
	var sent []*unstructured.Unstructured
	for _, w := range harness.Must(volsync.Works) {
		for _, m := range w.Spec.Workload.Manifests {
			if work.Role(w.Labels[work.RoleLabel]).Payload() {
				sent = append(sent, harness.Must(func() ([]*unstructured.Unstructured, error) { return manifest.Decode(m.Raw) })...)
			}
		}
	}
	for _, obj := range sent {
		annotations := obj.GetAnnotations()
		if delete(annotations, "addon.berth.dev/volsync"); len(annotations) == 0 {
			annotations = nil
		}
		obj.SetAnnotations(annotations)
	}
	rendered, err := manifest.Decode([]byte(read("render", "--cluster", lab.ClusterName).Stdout))
	Expect(err).NotTo(HaveOccurred())
	Expect(manifest.IDOf(rendered[0])).To(Equal(manifest.ID{Kind: "Namespace", Name: namespace}))
	Expect(rendered[1:]).To(ConsistOf(sent))

	volsync.Reset()
	Eventually(watch).Should(gbytes.Say(`cluster1 +volsync +Gone`))
	Eventually(watch.Interrupt()).Should(gexec.Exit(0))
})

var _ = It("shows an addon of the manager's chart that has no works yet, and nobody else's", func() {
	charted, foreign := world.Addon("charted"), world.Addon("foreign")
	harness.Kubectl(world.Hub, "", "label", "clustermanagementaddon", charted.Name, "app.kubernetes.io/name=berth")
	charted.Install()
	foreign.Install()

	Eventually(rows).Should(HaveExactElements(HaveField("Addon", charted.Name)))

	By("finding one whose first install fails before any work")
	greeter := world.Addon("greeter")
	manager := world.StartManager("--addon", "../../../manifests/examples/greeter/addon.yaml")
	DeferCleanup(manager.Down)
	greeter.Install(world.Config("missing"))
	Eventually(rows).Should(HaveExactElements(HaveField("Addon", charted.Name), And(HaveField("Addon", "greeter"), HaveField("State", BeEquivalentTo("Degraded")))))
	Expect(greeter.WorkNames()).To(BeEmpty())
})

var _ = DescribeTable("A failure is one line and exit status 1", func(args func() []string, want string) {
	outcome := world.Command(args()...)

	Expect(outcome).To(And(HaveField("Status", 1), HaveField("Stdout", BeEmpty()), HaveField("Stderr", MatchRegexp(`^berth: .*`+want+`.*\n$`))))
},
	Entry("without rights", func() []string { return []string{"plan", "--kubeconfig", stranger} }, `is forbidden: User .* cannot list`),
	Entry("without the right to watch", func() []string { return []string{"status", "-w", "--kubeconfig", reader} }, `cannot watch`),
	Entry("on a cluster that is no hub", func() []string { return []string{"status", "--kubeconfig", world.Managed.Kubeconfig} }, `check the context`),
	Entry("for an unknown cluster", func() []string { return []string{"explain", "--cluster", "nowhere"} }, `has no cluster "nowhere"`),
	Entry("for an unknown addon", func() []string { return []string{"status", "--addon", "nothing"} }, `has no addon "nothing"`),
	Entry("for an addon that the hub lacks", func() []string {
		return []string{"plan", "--addon", "../../../manifests/examples/greeter/addon.yaml"}
	}, `has no addon "greeter"`),
)
