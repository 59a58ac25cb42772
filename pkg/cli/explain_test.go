package cli

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"github.com/berth-addon/berth/pkg/installns"
)

var (
	blue, crimson = config("blue", "agentInstallNamespace: blue"), config("red", "agentInstallNamespace: red")
	placed        = cma("defaultConfigs: " + refTo("blue") + ", installStrategy: {type: Placements, placements: [{namespace: hub, name: p, configs: " + refTo("red") + "}]}")
)

const decision = `---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: PlacementDecision
metadata: {namespace: hub, name: p-1, labels: {cluster.open-cluster-management.io/placement: p}}
status: {decisions: [{clusterName: c1, reason: ""}]}
`

func answer(r result) installns.Answer {
	GinkgoHelper()
	var a installns.Answer
	Expect(json.Unmarshal([]byte(r.Stdout), &a)).To(Succeed(), r.Stderr)
	return a
}

func explain(text string, args ...string) result {
	return berth(text, append([]string{"explain", "-f", "-", "-o", "json"}, args...)...)
}

var _ = Describe("explain, from files", func() {
	DescribeTable("resolves as the hub would, in either order", func(namespace, warning string, objects ...string) {
		for range 2 {
			r := explain(strings.Join(objects, ""))

			Expect(answer(r).Namespace).To(Equal(namespace))
			Expect(r.Stderr).To(And(ContainSubstring(warning), WithTransform(func(s string) bool { return s == "" }, Equal(warning == ""))))
			slices.Reverse(objects)
		}
	},
		Entry("a lone config", "blue", "", blue, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: x}}\n"),
		Entry("an addon without one", "volsync-system", "", mca("c1", "")),
		Entry("the default config", "blue", "", blue, mca("c1", ""), cma("defaultConfigs: "+refTo("blue"))),
		Entry("a v1alpha1 default config", "blue", "", blue, object("v1alpha1", "ClusterManagementAddOn", "name: volsync",
			"spec: {supportedConfigs: [{"+configType+", defaultConfig: {namespace: hub, name: blue}}]}")),
		Entry("the addon's own config, which replaces the default whole", "volsync-system", "",
			blue, config("own", ""), mca("c1", "configs: "+refTo("own")), cma("defaultConfigs: "+refTo("blue"))),
		Entry("a placement that selects the cluster", "red", "", blue, crimson, placed, decision, mca("c1", "")),
		Entry("a placement that does not", "blue", "", blue, crimson, placed, decision, mca("c2", "")),
		Entry("a placement that may", "blue", "Placement hub/p has configs", blue, crimson, placed, mca("c1", "")),
		Entry("a stored addon, whose status names its config", "red", "", crimson, object("v1beta1", "ManagedClusterAddOn", "namespace: c1, name: volsync, uid: u",
			"spec: {}\nstatus: {configReferences: [{"+configType+", desiredConfig: {namespace: hub, name: red, specHash: stale}}]}")),
		Entry("files that leave the namespace to kubectl", "blue", "",
			object("v1beta1", "AddOnDeploymentConfig", "name: blue", "spec: {agentInstallNamespace: blue}"),
			object("v1beta1", "ManagedClusterAddOn", "name: volsync", "spec: {configs: "+refTo("blue")+"}")),
		Entry("a config that nothing names", "volsync-system", "hub/blue is not applied", blue, mca("c1", "")),
		Entry("a misspelt field", "volsync-system", `unknown field "spec.agentInstallNamespce"`, config("a", "agentInstallNamespce: blue")),
		Entry("a field in the wrong case", "volsync-system", `unknown field "spec.AgentInstallNamespace"`, config("a", "AgentInstallNamespace: blue")),
		Entry("an author's file with the API's default", installns.CRDDefault, "", config("a", "agentInstallNamespace: "+installns.CRDDefault)),
		Entry("a stored object with it", "volsync-system", "--show-managed-fields", config("a, uid: u", "agentInstallNamespace: "+installns.CRDDefault)),
		Entry("another addon's objects", "volsync-system", "about the addon other", object("v1beta1", "ClusterManagementAddOn", "name: other", "spec: {}")),
		Entry("nothing of use", "volsync-system", "hold no AddOnDeploymentConfig", "{apiVersion: v1, kind: Namespace, metadata: {name: x}}"),
	)

	DescribeTable("refuses", func(text, want string) {
		Expect(explain(text)).To(failWith(1, want))
	},
		Entry("a bad namespace", config("a", "agentInstallNamespace: Team_Blue"), `spec.agentInstallNamespace is "Team_Blue"`),
		Entry("a long one", config("a", "agentInstallNamespace: "+strings.Repeat("a", 64)), "has 64 characters"),
		Entry("a repeated variable", config("a", "customizedVariables: [{name: A}, {name: A}]"), `customizedVariables[1] repeats name "A"`),
		Entry("a number for text", config("a", "customizedVariables: [{name: A, value: 2}]"), "customizedVariables.value holds a value of type number, and must hold text"),
		Entry("a mirror without its target", config("a", "registries: [{source: quay.io}]"), "spec.registries[0].mirror is required"),
		Entry("an unquoted fraction", config("a", "resourceRequirements: [{containerID: '*:*:*', resources: {limits: {cpu: 0.5}}}]"), "must be quoted"),
		Entry("a missing spec", object("v1beta1", "ManagedClusterAddOn", "name: volsync", ""), "spec is required"),
		Entry("a bad name", config("Blue", ""), "metadata.name"),
		Entry("an unknown version", object("v1", "AddOnDeploymentConfig", "name: a", "spec: {}"), "has no kind"),
		Entry("a misspelt kind", object("v1beta1", "AddonDeploymentConfig", "name: a", "spec: {}"), "has no kind AddonDeploymentConfig"),
		Entry("a missing config", mca("c1", "configs: "+refTo("gone")), "hub/gone not found"),
		Entry("two configs and nothing to choose by", blue+crimson, "2 AddOnDeploymentConfigs"),
		Entry("damaged evidence", config("a, uid: u, managedFields: [{operation: apply}]", ""), "managedFields[0].operation"),
		Entry("an empty file", "# nothing\n", "holds no object"),
		Entry("what is not YAML", "a: [", "standard input"),
	)

	It("needs --cluster to choose between clusters", func() {
		text := blue + mca("c1", "") + mca("c2", "configs: "+refTo("blue"))

		Expect(explain(text)).To(failWith(2, "c1, c2"))
		Expect(explain(text, "--cluster", "c3")).To(failWith(1, `no cluster "c3"`))
		Expect(answer(explain(text, "--cluster", "c2")).Namespace).To(Equal("blue"))
	})

	It("joins standard input, a folder and PowerShell's UTF-16", func() {
		text, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(blue, "\n", "\r\n"))
		Expect(err).NotTo(HaveOccurred())

		r := explain(mca("c1", "configs: "+refTo("blue")), "-f", filepath.Dir(saved("config.YML", text)))

		Expect(r.Stdout).To(MatchJSON(`{"namespace": "blue", "source": "AddOnDeploymentConfig", "evidence": "chosen", "message": "chosen by AddOnDeploymentConfig hub/blue"}`))
	})

	It("tells people the sources, the policy and how to opt in", func() {
		r := berth(config("a, uid: u", "agentInstallNamespace: "+installns.CRDDefault), "explain", "-f", "-")

		Expect(r.Stdout).To(And(MatchRegexp(`Chosen: +cannot tell`), MatchRegexp(`Cleanup: +IfCreatedAndUnused`), ContainSubstring("3. AddonDefault"),
			ContainSubstring("kubectl annotate addondeploymentconfig a -n hub --overwrite berth.dev/install-namespace=explicit")))
	})
})
