package charts_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const definitionObject = "---\n{apiVersion: berth.dev/v1alpha1, kind: AddonDefinition, metadata: {name: %s}, spec: %s}"

const greetingSecret = "---\n" + `{apiVersion: v1, kind: Secret, metadata: {name: greeting, namespace: %s, labels: {berth.dev/values: "true"}}, stringData: {text: open sesame}}`

// claimed lists what the managers' Leases claim.
func claimed() []string {
	return strings.Split(harness.Kubectl(world.Hub, "", "get", "leases", "-A", "-l", "berth.dev/manager", "-o",
		`jsonpath={range .items[*]}{.metadata.annotations.berth\.dev/addons},{end}`), ",")
}

// define applies an AddonDefinition whose spec is in flow style.
func define(name, spec string, args ...any) {
	GinkgoHelper()
	harness.Kubectl(world.Hub, fmt.Sprintf(definitionObject, name, fmt.Sprintf(spec, args...)), "apply", "-f", "-")
}

// row returns a function that reads the columns of kubectl get -o wide, without the name and the age.
func row(name string) func() string {
	return func() string {
		fields := strings.Fields(harness.Kubectl(world.Hub, "", "get", "addondefinition", name, "--no-headers", "-o", "wide"))
		return regexp.MustCompile(` \d+[sm]\w*`).ReplaceAllString(strings.Join(fields[1:], " "), "")
	}
}

// inline returns the spec of an addon that is one Deployment.
func inline(name, image string) string {
	return fmt.Sprintf(`{name: %[1]s, rollout: {timeout: 3s}, source: {inline: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {`+
		`selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: main, image: registry.test/%[2]s}]}}}}"}}`, name, image)
}

func assignOwn(a harness.Addon, definition string) {
	GinkgoHelper()
	harness.Edit(world.Hub, a.MCA, func(mca *addonv1.ManagedClusterAddOn) {
		mca.Spec.Configs = append(mca.Spec.Configs, v1alpha1.Config(definition))
	})
}

func revisionsOf(addon string) func() []string {
	return func() []string {
		return strings.Fields(harness.Kubectl(world.Hub, "", "get", "secrets", "-n", lab.HubNamespace, "-l", "berth.dev/revision-of="+addon, "-o", "name"))
	}
}

var _ = Describe("AddonDefinitions", Ordered, func() {
	// The manager is running, with ACM's rights. It gets the CRD and the rights of Berth's chart only now.
	BeforeAll(func(ctx context.Context) {
		text, err := world.Hub.Helm(ctx, "template", "berth", "../../../manifests/berth", "-n", lab.HubNamespace,
			"--set", "hubDefinitions.enabled=true", "-s", "templates/crd.yaml", "-s", "templates/rbac.yaml")
		Expect(err).NotTo(HaveOccurred())
		harness.Kubectl(world.Hub, text, "apply", "-f", "-")
		account := "--serviceaccount=" + lab.HubNamespace + ":manager"
		harness.Kubectl(world.Hub, "", "create", "clusterrolebinding", "definitions", "--clusterrole=berth-manager", account)
		harness.Kubectl(world.Hub, "", "create", "rolebinding", "definitions", "-n", lab.HubNamespace, "--role=berth-manager-local", account)
		harness.Kubectl(world.Hub, "", "wait", "--for=condition=Established", "crd/addondefinitions.berth.dev")
	})
	AfterEach(func() { harness.Kubectl(world.Hub, "", "delete", "addondefinitions", "--all") })

	It("take over from --addon with no Pod restarted, and then need no repository", func() {
		gateway, namespace := world.Addon("gateway"), harness.Unique("team")
		gateway.InstallIn(namespace)
		pods := func() string {
			return harness.Kubectl(world.Managed, "", "get", "pods,deployments", "-n", namespace, "-o", "jsonpath={.items[*].metadata.uid} {.items[*].metadata.generation}")
		}
		before, generations := pods(), harness.Must(gateway.Generations)
		const spec = `{source: {repository: %q, chart: gateway, version: ">=1"}, variables: {greeting: greeting}, %s` +
			`objects: [{kind: ConfigMap, name: peers, agentWrites: [.data]}]}`

		By("giving a definition that nothing names no effect")
		define("usurper", "%s", inline("gateway", "other"))
		define("gateway", spec, charts.url, "")
		Eventually(row("usurper")).Should(MatchRegexp(`^gateway \d True 0 0 `))
		Eventually(row("gateway")).Should(MatchRegexp(`^gateway 1.0.0 \d True 0 0 `))

		assignOwn(gateway, "gateway")
		Eventually(row("gateway")).Should(ContainSubstring("True 1 1 "))
		Expect(gateway.Generations()).To(Equal(generations))

		By("restarting without --addon while the repository is down and has a newer version")
		charts.down.Store(true)
		charts.version.Store("2.0.0")
		manager.Down()
		plain := world.StartManager("--addon=")
		DeferCleanup(func() {
			plain.ReportOnFailure()
			gateway.Reset()
			plain.Down()
			charts.down.Store(false)
			charts.version.Store("1.0.0")
			manager.Start()
		})
		define("gateway", spec, charts.url, "values: {greeting: welcome}, ")
		Eventually(settings(namespace)).Should(HaveField("Data", Equal(map[string]string{"version": "1.0.0", "greeting": "welcome"})))

		By("taking a value from a fact, and then from a Secret once that is there")
		const fact = "facts: [{path: greeting, from: Name}], "
		define("gateway", spec, charts.url, fact)
		Eventually(settings(namespace)).Should(HaveField("Data", HaveKeyWithValue("greeting", lab.ClusterName)))
		define("gateway", spec, charts.url, fact+"valuesFrom: [{kind: Secret, name: greeting, key: text, path: greeting}], ")
		Eventually(gateway.Console).Should(HavePrefix("Degraded: Secret %s/greeting not found", lab.HubNamespace))
		harness.Kubectl(world.Hub, fmt.Sprintf(greetingSecret, lab.HubNamespace), "apply", "-f", "-")
		Eventually(settings(namespace)).Should(HaveField("Data", HaveKeyWithValue("greeting", "open sesame")))
		Eventually(row("gateway")).Should(ContainSubstring("True 1 1 "))

		By("changing nothing for a mistyped spec, or a deleted one")
		define("gateway", spec, charts.url, "valeus: {greeting: lost}, ")
		Eventually(row("gateway")).Should(And(ContainSubstring("False"), ContainSubstring("spec.valeus")))
		gateway.AwaitIn(namespace)
		harness.Kubectl(world.Hub, "", "delete", "addondefinitions", "--all")
		Eventually(gateway.Console).Should(HavePrefix("Degraded: AddonDefinition gateway not found. The previous configuration is still running."))
		Eventually(revisionsOf("gateway")).Should(HaveLen(1), "only the revision that runs should stay")
		Expect(settings(namespace)()).To(HaveField("Data", HaveKeyWithValue("greeting", "open sesame")))
		Expect(pods()).To(Equal(before))

		By("still finishing an uninstall")
		gateway.Uninstall()
		gateway.AwaitDeleted(namespace)
		Eventually(revisionsOf("gateway")).Should(BeEmpty())
	})

	It("roll an edit out by the placement's strategy, and give newcomers the last good revision", func(ctx context.Context) {
		relay, fleet := world.Addon("relay"), []string{"lyon", "metz", "nice", "arles"}
		images := func() map[string]string {
			found := map[string]string{}
			for _, cluster := range fleet {
				_, _ = relay.On(cluster).Answer() // The next poll answers what it could not.
				for _, w := range harness.Must(relay.On(cluster).Works) {
					for _, entry := range work.Observe(&w).Entries {
						if image := regexp.MustCompile(`"registry.test/(\w+)"`).FindStringSubmatch(entry.Body()); image != nil && entry.ID.Kind == "Deployment" {
							found[cluster] = image[1]
						}
					}
				}
			}
			return found
		}
		join := func(count int) {
			Expect(world.Register(ctx, fleet[count-1], nil)).To(Succeed())
			Expect(world.Place(ctx, lab.HubNamespace, "relays", fleet[:count]...)).To(Succeed())
			Eventually(relay.On(fleet[count-1]).MCA).ShouldNot(BeNil())
		}
		define("relay", "%s", inline("relay", "one"))
		Expect(world.Place(ctx, lab.HubNamespace, "relays")).To(Succeed())
		harness.Edit(world.Hub, relay.CMA, func(cma *addonv1.ClusterManagementAddOn) {
			cma.Spec.InstallStrategy = addonv1.InstallStrategy{Type: addonv1.AddonInstallStrategyPlacements, Placements: []addonv1.PlacementStrategy{{
				PlacementRef: addonv1.PlacementRef{Namespace: lab.HubNamespace, Name: "relays"}, Configs: []addonv1.AddOnConfig{v1alpha1.Config("relay")},
				RolloutStrategy: clusterv1alpha1.RolloutStrategy{
					Type: clusterv1alpha1.Progressive, Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)},
				},
			}}}
		})
		join(1)
		join(2)
		Eventually(func() string { images(); return row("relay")() }).Should(HavePrefix("relay 1 True 2 2 "))
		Eventually(relay.CMA).Should(HaveField("Status.InstallProgressions", ConsistOf(HaveField("ConfigReferences", ConsistOf(HaveField("LastKnownGoodConfig", Not(BeNil())))))))

		By("stopping a bad image at the first cluster")
		define("relay", "%s", inline("relay", "broken"))
		Eventually(func() (string, error) {
			Expect(images()).To(HaveKeyWithValue("metz", "one"))
			return relay.On("lyon").Console()
		}).Should(And(HavePrefix("Degraded: "), ContainSubstring("went back")))

		By("adding a cluster that OCM gives nothing, and one that it gives the bad revision")
		join(3)
		join(4)
		Eventually(func() map[string]string {
			now := images()
			Expect(now["nice"] + now["arles"]).NotTo(ContainSubstring("broken"))
			return now
		}).Should(Equal(map[string]string{"lyon": "one", "metz": "one", "nice": "one", "arles": "one"}))

		By("letting a good edit reach all but a cluster with a definition of its own")
		define("relay-own", "%s", inline("relay", "own"))
		assignOwn(relay.On("metz"), "relay-own")
		define("relay", "%s", inline("relay", "two"))
		Eventually(images).Should(Equal(map[string]string{"lyon": "two", "metz": "own", "nice": "two", "arles": "two"}))
	})

	It("read no file of the manager's, and leave another manager's addon alone", func(ctx context.Context) {
		folder, err := filepath.Abs("testdata/gateway")
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Stat(folder)).NotTo(BeNil())
		for _, source := range []string{"{chart: %q}", "{manifests: %q}", `{chart: gateway, version: "1", repository: "file://%s"}`} {
			object := fmt.Sprintf(definitionObject, "thief", "{source: "+fmt.Sprintf(source, folder)+"}")
			Expect(world.Hub.Kubectl(ctx, object, "create", "-f", "-")).Error().To(MatchError(ContainSubstring("spec.source: Invalid value")))
		}
		foreign, namespace := world.Addon("foreign"), harness.Unique("team")
		foreign.Install(world.NewConfig("{agentInstallNamespace: %s}", namespace))
		define("foreign", "{source: {inline: x, manifests: %q}}", folder)
		Eventually(row("foreign")).Should(ContainSubstring("the only key of spec.source"))
		define("foreign", "{source: {repository: %q, chart: absent, version: 1.0.0}}", charts.url)
		Eventually(row("foreign")).Should(ContainSubstring("Berth keeps trying"))
		Expect(foreign.MCA()).To(HaveField("Status.Conditions", Not(ContainElement(WithTransform(func(c metav1.Condition) string { return c.Type }, Equal("Degraded"))))))
		Expect(claimed()).NotTo(ContainElement("foreign"), "its own manager would yield")

		By("saying what is wrong once the addon names the definition")
		assignOwn(foreign, "foreign")
		Eventually(foreign.Console).Should(And(HavePrefix("Degraded: AddonDefinition foreign: chart absent"), ContainSubstring("Nothing is installed yet")))
		Expect(foreign.WorkNames()).To(BeEmpty())
		Expect(claimed()).To(ContainElement("foreign"))
	})
})
