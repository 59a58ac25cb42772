package cli_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/test/demo/beacon"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const (
	definitionsCRD = "../../../manifests/berth/generated/berth.dev_addondefinitions.yaml"
	aCluster       = "{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %s, labels: {env: %s}}, spec: {hubAcceptsClient: true}}"
	aDefinition    = "{apiVersion: berth.dev/v1alpha1, kind: AddonDefinition, metadata: {name: beacon}, spec: {source: {version: %s, chart: beacon, repository: %q}}}"
)

// viewer returns a kubeconfig with the rights that the manager's chart gives its viewers, which lack Secrets.
func viewer(ctx context.Context) string {
	GinkgoHelper()
	text, err := world.Hub.Helm(ctx, "template", "berth", "../../../manifests/berth", "-n", lab.HubNamespace, "-s", "templates/rbac.yaml",
		"--set", "hubDefinitions.enabled=true,viewers[0].kind=ServiceAccount,viewers[0].namespace=default,viewers[0].name=viewer")
	Expect(err).NotTo(HaveOccurred())
	harness.Kubectl(world.Hub, text+"\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: default, name: viewer}}", "apply", "-f", "-")
	return harness.Must(func() (string, error) { return world.Hub.KubeconfigFor(ctx, "default", "viewer") })
}

// The cluster "east" has no work agent, so the spec answers for it whenever it looks.
var _ = It("takes a chart to a fleet, through a canary and back, as plan says", func(ctx context.Context) {
	charts, err := beacon.Serve(GinkgoT().TempDir())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(charts.Close)
	add := func(args ...string) harness.Outcome {
		return world.Command(append([]string{"add", beacon.Name}, args...)...)
	}
	first := []string{"--repository", charts.URL, "--chart", beacon.Name, "--version", "~1.0", "--placement", "default/prod", "-n", installns.CRDDefault}
	refuse := func(text string) OmegaMatcher {
		return And(HaveField("Status", 1), HaveField("Stderr", ContainSubstring(text)))
	}
	succeed := HaveField("Status", 0)

	By("refusing what would not work, and writing nothing")
	Expect(add(first...)).To(refuse("hubDefinitions.enabled"))
	apply(definitionsCRD)
	harness.Kubectl(world.Hub, "", "wait", "--for=condition=Established", "-f", definitionsCRD)
	Expect(add(first...)).To(refuse("no Placement default/prod"))
	world.Label(map[string]string{"env": "prod", "canary": "true"})
	Expect(world.Register(ctx, "east", map[string]string{"env": "prod"})).To(Succeed())
	Expect(world.PlaceWithCanary(ctx, "default", "prod", lab.ClusterName, "east")).To(Succeed())
	Expect(add(append(first, "--canary", "canari")...)).To(refuse(`no decision group "canari"`))
	Expect(add(append(first, "--version", "9")...)).To(refuse("left as it is"))
	theirs := world.Addon("theirs")
	Expect(world.Command(append([]string{"add", theirs.Name}, first...)...)).To(refuse("ClusterManagementAddOn theirs was not made by berth add"))
	Expect(harness.Kubectl(world.Hub, "", "get", "addondefinitions", "-o", "name")).To(BeEmpty())

	By("planning and rendering what it prints")
	ci := viewer(ctx)
	view := func(args ...string) harness.Outcome {
		awaitCachedWorks()
		return world.Command(append(args, "--kubeconfig", ci)...)
	}
	printed := saved(add(append(first, "-o", "yaml")...).Stdout)
	Expect(view("plan", "-f", printed).Stdout).To(HavePrefix("beacon:\n2 clusters  install in " + installns.CRDDefault))
	Expect(world.Command("render", "-f", printed).Stdout).To(ContainSubstring("registry.test/beacon:" + beacon.First))

	By("installing")
	world.Kubelet.SetBehaviour(beacon.Pull)
	manager := world.StartManager("--kubeconfig", world.Hub.Kubeconfig, "--addon=")
	addon := harness.Addon{World: world, Name: beacon.Name, Cluster: lab.ClusterName}
	DeferCleanup(func(ctx context.Context) {
		manager.ReportOnFailure()
		world.Kubelet.SetBehaviour(nil)
		harness.Kubectl(world.Hub, "", "delete", "clustermanagementaddon", beacon.Name)
		Eventually(addon.WorkNames).Should(BeEmpty())
		Expect(world.Detach(ctx, "east")).To(Succeed())
		harness.Kubectl(world.Hub, "", "delete", "-f", definitionsCRD)
	})
	Expect(add(append(first, "--canary", lab.CanaryGroup, "-f", saved("region: north"))...)).To(And(succeed, HaveField("Stderr", ContainSubstring("add tolerations"))))
	status := func() string {
		_, _ = addon.On("east").Answer() // A conflict is answered the next time.
		return world.Command("status", "-o", "wide").Stdout
	}
	everywhere := func(version string, revision int) OmegaMatcher {
		return And(ContainSubstring("Rollout of beacon to default/prod: done (2 done"),
			MatchRegexp(`(?s)(beacon +Available +\S+ +%s +config default/beacon +default/beacon +%s +%d .*){2}`, installns.CRDDefault, version, revision))
	}
	Eventually(status).Should(everywhere(beacon.First, 1))
	Expect(add(first...).Stdout).NotTo(MatchRegexp(`\b(changed|created)`))

	By("planning edits, with a viewer's rights")
	Expect(view("plan", "--fail-on", "move,uninstall,restart,conflict")).To(And(succeed, HaveField("Stdout", ContainSubstring("2 clusters  unchanged"))))
	Expect(view("plan", "--fail-on", "uninstall", "-f", saved(fmt.Sprintf(aCluster, "east", "test")))).To(
		And(HaveField("Status", 3), HaveField("Stderr", ContainSubstring("--fail-on uninstall: beacon on east\n"))))
	upgrade := view("plan", "--fail-on", "restart", "-o", "json", "-f", saved(fmt.Sprintf(aDefinition, beacon.Fixed, charts.URL)))
	Expect(upgrade.Status).To(Equal(3))
	Expect(decode[fleet.Forecast](upgrade).Groups).To(HaveExactElements(HaveField("Version", "1.0.0 -> 1.1.1")))
	Expect(view("plan", "-f", saved(fmt.Sprintf(aDefinition, "9.0.0", charts.URL)))).To(And(HaveField("Status", 1), HaveField("Stdout", ContainSubstring("refused: "))))
	Expect(view("check", beacon.Name)).To(And(succeed, HaveField("Stdout", ContainSubstring("beacon: 0 errors"))))
	Expect(world.Command("__complete", "rollback", "b").Stdout).To(HavePrefix("beacon\n"))

	By("stopping a broken version at the canary")
	Expect(add("--version", beacon.Broken, "--timeout", "3s")).To(succeed)
	Eventually(status).Should(And(ContainSubstring("stopped (0 done, 0 under way, 1 waiting, 1 stopped)"), ContainSubstring("went back")))
	charts.Close()
	Expect(world.Command("render", "--addon", beacon.Name, "--cluster", "east")).To(And(HaveField("Stderr", ContainSubstring("still runs")),
		HaveField("Stdout", And(ContainSubstring("beacon:"+beacon.First), ContainSubstring("--region=north")))))
	Expect(world.Command("render", "--addon", beacon.Name, "--cluster", lab.ClusterName).Stdout).To(ContainSubstring("beacon:broken"))
	Expect(world.Command("history", beacon.Name).Stdout).To(MatchRegexp(`\n1 +beacon +1.0.0 +\S+ +- +cluster1, east\n2 +beacon +1.1.0 +\S+ +current, failed on cluster1 +-\n$`))

	By("going back without the repository")
	Expect(world.Command("rollback", beacon.Name).Stdout).To(ContainSubstring("back at revision 1, version 1.0.0"))
	Eventually(status).Should(everywhere(beacon.First, 1))
	Expect(world.Command("rollback", beacon.Name)).To(refuse("no revision before"))
})
