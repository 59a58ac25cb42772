package charts_test

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

const (
	shipperDefinition = "testdata/values/addon.yaml"
	shipperValues     = `{apiVersion: v1, kind: ConfigMap, metadata: {name: shipper, namespace: ` + lab.HubNamespace + `, labels: {berth.dev/values: "true"}}, data: {values.yaml: "batch: 5"}}`
	secretsRight      = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: values}, rules: [{apiGroups: [""], resources: [secrets], verbs: [list, watch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: values}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: values},
  subjects: [{kind: ServiceAccount, name: manager, namespace: ` + lab.HubNamespace + `}]}`
)

func shipperSecret(namespace, label, token string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: shipper, namespace: %s, labels: {berth.dev/values: %q}}, stringData: {token: %q}}`, namespace, label, token)
}

var _ = It("gives a chart each layer of values, after its dependency, and changes nothing when one is missing or hostile", func() {
	apply := func(text string) { GinkgoHelper(); harness.Kubectl(world.Hub, "---\n"+text, "apply", "-f", "-") }
	setStatus := func(status string, object ...string) {
		GinkgoHelper()
		harness.Kubectl(world.Hub, "", append([]string{"patch", "--subresource=status", "--type=merge", "-p", "status: " + status}, object...)...)
	}
	claim := func(text string) {
		GinkgoHelper()
		setStatus(fmt.Sprintf("{clusterClaims: [{name: banner.example.com, value: %q}]}", text), "managedcluster", lab.ClusterName)
	}
	// No manager serves store, so the spec speaks for it.
	storeStatus := func(available, related string) {
		GinkgoHelper()
		setStatus(fmt.Sprintf(`{relatedObjects: [%s], conditions: [{type: Available, status: %q, reason: Said, message: "", lastTransitionTime: "2030-01-01T00:00:00Z"}]}`, related, available),
			"managedclusteraddon", "store", "-n", lab.ClusterName)
	}
	shipper, namespace := world.Addon("shipper"), harness.Unique("fleet")
	degraded := func(text string) {
		GinkgoHelper()
		Eventually(shipper.Console).Should(And(HavePrefix("Degraded: "), ContainSubstring(text)))
	}
	base := world.NewConfig("{agentInstallNamespace: %s, customizedVariables: [{name: OUTPUTS, value: '[a, b]'}]}", namespace)
	own := world.NewConfig("{customizedVariables: [{name: BATCH, value: '7'}]}")
	harness.Kubectl(world.Hub, "", "annotate", "addondeploymentconfig", "-n", lab.HubNamespace, own.Name, "berth.dev/extends="+base.Name)
	apply(shipperValues + "\n---\n" + shipperSecret(lab.HubNamespace, "true", "sesame-elsewhere") + "\n---\n" + shipperSecret(lab.ClusterName, "", "sesame-'1"))
	DeferCleanup(func() { harness.Kubectl(world.Hub, "---\n"+secretsRight, "delete", "--ignore-not-found", "-f", "-") })

	By("saying what is missing, one thing after the other")
	shipper.Install(own)
	degraded("depends on store, but the hub has no ClusterManagementAddOn")
	store := world.Addon("store")
	degraded("Secret cluster1/shipper cannot be read without the right")
	apply(secretsRight)
	degraded("Secret cluster1/shipper not found, or it lacks the label")
	apply(shipperSecret(lab.ClusterName, "true", "sesame-'1"))
	Eventually(shipper.MCA).Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", "WaitingForDependency"))))
	store.Install()
	storeStatus("True", "{group: addon.open-cluster-management.io, resource: managedclusteraddons, namespace: cluster1, name: shipper}")
	degraded("shipper needs store needs shipper")
	Expect(shipper.WorkNames()).To(BeEmpty())

	By("installing in the base's namespace")
	storeStatus("True", "")
	Eventually(shipper.Console).Should(HavePrefix("Available: shipper runs in namespace %s,", namespace))
	Expect(settings(namespace)()).To(And(HaveField("Labels", HaveKeyWithValue("example.com/zone", "nowhere")), HaveField("Data", map[string]string{
		"level": "info", "cluster": lab.ClusterName, "banner": "none", "batch": "7", "outputs": "a+b", "token": "sesame-'1",
	})))
	Expect(shipper.MCA()).To(HaveField("Status.RelatedObjects", ConsistOf(HaveField("Name", "store"))))

	By("following each source, although the dependency ails")
	storeStatus("False", "")
	follows := func(key, value string) {
		GinkgoHelper()
		Eventually(settings(namespace)).Should(HaveField("Data", HaveKeyWithValue(key, value)))
	}
	world.Label(map[string]string{"env": "prod", "zone": "north"})
	follows("level", "error")
	claim("hello")
	follows("banner", "hello")
	base.Patch("{customizedVariables: [{name: OUTPUTS, value: '[c]'}]}")
	follows("outputs", "c")
	apply(shipperSecret(lab.ClusterName, "true", "sesame-2"))
	follows("token", "sesame-2")
	Eventually(shipper.Console).Should(HavePrefix("Available: shipper runs in namespace %s,", namespace))

	By("showing no Secret's value")
	about := []string{"--addon", shipperDefinition, "--cluster", lab.ClusterName, "--manager-namespace", lab.HubNamespace}
	Expect(world.Command(append(about, "explain", "--values")...).Stdout).To(And(
		MatchRegexp(`token +\(hidden\) +key token of Secret cluster1/shipper`), MatchRegexp(`level +"error" +overlays\[0\] of`),
		MatchRegexp(`outputs\[0\] +"c" +variable OUTPUTS of AddOnDeploymentConfig \S+/`+base.Name), MatchRegexp(`zone +"north" +label zone of ManagedCluster cluster1`)))
	rotated := filepath.Join(GinkgoT().TempDir(), "secret.yaml")
	Expect(os.WriteFile(rotated, []byte(shipperSecret(lab.ClusterName, "true", "sesame-3")), 0o600)).To(Succeed())
	Expect(fmt.Sprint(world.Command(append(about, "plan", "--diff", "-f", rotated)...))).To(And(ContainSubstring(`+ data.token: "(hidden)"`), Not(ContainSubstring("sesame"))))

	By("changing nothing for a hostile claim, a lost Secret or a lost base")
	before := harness.Must(shipper.Generations)
	claim("{{ .Values.token }}")
	degraded("claim banner.example.com of the cluster: its value has {{")
	claim("x\n  level: debug")
	degraded("its value has a line break")
	harness.Kubectl(world.Hub, "", "delete", "secret", "shipper", "-n", lab.ClusterName)
	degraded("Secret cluster1/shipper not found")
	base.Delete()
	degraded(base.Name + " not found, which")
	Expect(shipper.Generations()).To(Equal(before))
	Expect(fmt.Sprint(harness.Must(shipper.Events), manager.Log())).NotTo(ContainSubstring("sesame"))
})
