package cli

import (
	"os"
	"path/filepath"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/manifest"
)

func ids(r result) []string {
	GinkgoHelper()
	Expect(r.Status).To(BeZero(), r.Stderr)
	objs, err := manifest.Decode([]byte(r.Stdout))
	Expect(err).NotTo(HaveOccurred())
	var found []string
	for _, obj := range objs {
		found = append(found, manifest.IDOf(obj).String())
	}
	return found
}

var _ = Describe("render", func() {
	It("needs no file and no hub, and prints the Namespace first", func() {
		r := berth("", "render", "--addon", greeter, "--namespace", "blue")

		Expect(ids(r)[0]).To(Equal("Namespace blue"))
		Expect(ids(r)).To(ContainElement("Deployment blue/greeter"))
		Expect(r.Stdout).NotTo(ContainSubstring("kube-system"))
	})

	It("prints the labels and annotations of the chart's Namespace, and over them the definition's", func() {
		dir := GinkgoT().TempDir()
		Expect(os.CopyFS(dir, fstest.MapFS{
			"addon.yaml": {Data: []byte("{apiVersion: berth.dev/v1alpha1, kind: AddonDefinition, name: agent, source: {manifests: deploy}, " +
				"namespace: {writtenFor: old, labels: {level: privileged}, annotations: {team: blue}}}")},
			"deploy/all.yaml": {Data: []byte(binding + "---\n" +
				"{apiVersion: v1, kind: Namespace, metadata: {name: old, labels: {level: baseline, tier: infra}, annotations: {pool: edge, berth.dev/marker: x}}}")},
		})).To(Succeed())

		r := berth("", "render", "--addon", filepath.Join(dir, "addon.yaml"), "-n", "blue")

		Expect(manifest.Decode([]byte(r.Stdout))).To(ContainElement(And(HaveField("GetName()", "blue"),
			HaveField("GetLabels()", map[string]string{"level": "privileged", "tier": "infra"}),
			HaveField("GetAnnotations()", map[string]string{"pool": "edge", "team": "blue"}))), r.Stderr)
	})

	It("lets --namespace beat a config, and applies the rest of that", func() {
		r := berth(config("a", "agentInstallNamespace: blue, nodePlacement: {nodeSelector: {disk: ssd, blank: null}}"), "render", "-f", "-", "-n", "red")

		Expect(ids(r)).To(ContainElement("Deployment red/volsync"))
		Expect(r.Stdout).To(And(ContainSubstring("disk: ssd"), Not(ContainSubstring("blank:"))))
	})

	It("takes the image from an image-manifest ConfigMap, and from no other", func() {
		const images = "{apiVersion: v1, kind: ConfigMap, data: {volsync: 'registry.test/volsync:1'}, metadata: {name: a, labels: {ocm-release-version: 2.0.0"

		Expect(berth(images+", ocm-configmap-type: image-manifest}}}", "render", "-f", "-").Stdout).To(ContainSubstring("image: registry.test/volsync:1"))
		Expect(berth(images+"}}}", "render", "-f", "-").Stdout).To(And(ContainSubstring("image: "), Not(ContainSubstring("registry.test"))))
	})

	It("prints no Namespace that Berth would not create, and says what does not apply", func() {
		r := berth("{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: c1, labels: {vendor: OpenShift}}}\n"+
			object("v1alpha1", "ManagedClusterAddOn", "namespace: c1, name: volsync, annotations: {volsync-addon-deploy-type: olm}", "spec: {}"),
			"render", "-f", "-", "-n", "blue")

		Expect(ids(r)).To(ConsistOf("Subscription openshift-operators/volsync-product"))
		Expect(r.Stderr).To(ContainSubstring("--namespace is not applied"))
	})
})

const binding = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: agent}
subjects: [{kind: ServiceAccount, namespace: old, name: agent}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: old, name: agent}
`

var _ = Describe("relocate", func() {
	It("filters standard input, keeps the order and is idempotent", func() {
		r := berth(binding, "relocate", "--from", "old", "--to", "new")

		Expect(ids(r)).To(Equal([]string{"ClusterRoleBinding agent", "ServiceAccount new/agent"}))
		Expect(r.Stdout).NotTo(ContainSubstring("old"))
		Expect(berth(r.Stdout, "relocate", "--from", "old", "--to", "new")).To(Equal(r))
	})

	It("prints nothing if one of the files is malformed", func() {
		Expect(berth(binding, "relocate", "--from", "old", "--to", "new", "-f", "-", "-f", saved("bad.yaml", "a: ["))).To(failWith(1, "bad.yaml"))
	})
})

var _ = Describe("check", func() {
	It("passes an addon with nothing but notes", func() {
		Expect(berth("", "check", greeter, "--strict")).To(And(HaveField("Status", 0), HaveField("Stdout", ContainSubstring("greeter: 0 errors, 0 warnings"))))
	})

	It("fails a chart that renders nothing, and gives the fix", func() {
		chart := filepath.Dir(saved("Chart.yaml", "{apiVersion: v2, name: hollow, version: 1.0.0}"))

		Expect(berth("", "check", chart)).To(And(HaveField("Status", 1), HaveField("Stdout", ContainSubstring("Fix: ")), HaveField("Stderr", BeEmpty())))
		Expect(berth("", "check", chart, "-o", "json").Stdout).To(ContainSubstring(`"severity": "Error"`))
	})
})
