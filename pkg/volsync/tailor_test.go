package volsync_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/volsync"
)

const imageVariable = "OPERAND_IMAGE_VOLSYNC"

var _ = DescribeTable("The image of the operator and every mover is",
	func(want string, settings ...setting) {
		Expect(images(settings...)).To(HaveEach(want))
	},
	Entry("the chart's by default", chartImage),
	Entry("the manifest's with the highest version, not the last in the alphabet", "r.test/v:new",
		imageManifest("a", "2.10.0", "r.test/v:new"), imageManifest("b", "2.9.0", "r.test/v:old")),
	Entry("a release's rather than its candidate's", "r.test/v:ga",
		imageManifest("a", "3.0.0-rc1", "r.test/v:rc"), imageManifest("b", "3.0.0", "r.test/v:ga")),
	Entry("not that of a manifest without a version", "r.test/v:1",
		imageManifest("a", "latest", "r.test/v:x"), imageManifest("b", "", "r.test/v:y"), imageManifest("c", "1.0", "r.test/v:1")),
	Entry("not that of another type of ConfigMap", chartImage,
		imageManifest("a", "1.0.0", "r.test/v:1"), setting(func(t *addon.Target) { delete(t.ConfigMaps[0].Labels, "ocm-configmap-type") })),
	Entry("not an older release's when the newest lists none", chartImage,
		imageManifest("a", "1.0.0", "r.test/v:1"), imageManifest("b", "2.0.0", "")),
	Entry("the variable's rather than the manifest's, even a broken one's", "r.test/v:mine",
		imageManifest("a", "1.0.0", "not an image"), variable(imageVariable, "r.test/v:mine")),
	Entry("the chart's when the variable is empty", chartImage,
		imageManifest("a", "1.0.0", "r.test/v:1"), variable(imageVariable, "")),
)

var _ = DescribeTable("A bad setting is an error that names it",
	func(want string, settings ...setting) {
		_, err := builtIn.VariantFor(target(settings...))
		Expect(err).To(MatchError(ContainSubstring(want)))
	},
	EntryDescription("%[1]s"),
	Entry(nil, "variable "+imageVariable, variable(imageVariable, "Not An Image")),
	Entry(nil, "variable "+imageVariable, variable(imageVariable, `r.test/v:1"`)),
	Entry(nil, "variable "+imageVariable, variable(imageVariable, "r.test/v:1\nhostPID: true")),
	Entry(nil, "variable "+imageVariable, variable(imageVariable, "{{ .Release.Name }}")),
	Entry(nil, "ConfigMap acm/images", imageManifest("images", "1.0.0", "::")),
	Entry(nil, "variable replicaCount", variable("replicaCount", "-1")),
	Entry(nil, "variable replicaCount", variable("replicaCount", "1.5")),
	Entry(nil, "variable replicaCount", variable("replicaCount", "4294967296")),
	Entry(nil, "variable fullnameOverride", variable("fullnameOverride", "a: b")),
	Entry(nil, `"stable-9": remove it or use one of stable-0.16`, annotation("helm-chart-key", "stable-9")),
)

var _ = DescribeTable("A setting that a chart cannot follow gets a notice and changes nothing",
	func(want string, unusable setting) {
		variant := tailored(builtIn, unusable)
		Expect(variant.Notices).To(ConsistOf(ContainSubstring(want)))
		variant.Notices = nil
		Expect(variant).To(Equal(tailored(builtIn)))
	},
	EntryDescription("%[1]s"),
	Entry(nil, "vendor=OpenShift", annotation("volsync-addon-deploy-type", "olm")),
	Entry(nil, `"OLM" is neither`, annotation("volsync-addon-deploy-type", "OLM")),
	Entry(nil, "operator-subscription-channel", annotation("operator-subscription-channel", "fast")),
	Entry(nil, "Variable replicas is not applied", variable("replicas", "2")),
	Entry(nil, "Variable image is not applied", variable("image", "r.test/v:1")),
	Entry(nil, "Variable imagePullSecrets is not applied", variable("imagePullSecrets", "mine")),
)

var _ = Describe("The Tailor", func() {
	It("has no notice for the settings that it follows", func() {
		Expect(tailored(builtIn, annotation("volsync-addon-deploy-type", "helm"), annotation("helm-chart-key", "stable-0.16"),
			variable(imageVariable, "r.test/v:1"), variable("replicaCount", "2")).Notices).To(BeEmpty())
	})

	It("removes an OLM install on OpenShift only, keeps its CRDs, and does not depend on the policy's", func() {
		Expect(tailored(builtIn).Extras).To(BeEmpty())

		extras := tailored(builtIn, openShift).Extras
		Expect(extras).To(HaveExactElements(
			And(HaveField("GetKind()", "ClusterRole"), HaveField("Optional", false)),
			And(HaveField("GetKind()", "OperatorPolicy"), HaveField("Optional", true), HaveField("GetNamespace()", "east")),
		))
		Expect(extras[1].DeepCopy().Object).To(HaveKeyWithValue("spec",
			HaveKeyWithValue("removalBehavior", HaveKeyWithValue("customResourceDefinitions", "Keep"))))
	})
})

var _ = Describe("With other charts", func() {
	chart := func(version string) *addon.Content {
		GinkgoHelper()
		content, err := source.ChartFS(fstest.MapFS{
			"Chart.yaml":                      {Data: []byte("{apiVersion: v2, name: volsync, version: " + version + "}")},
			"values.yaml":                     {Data: []byte("{image: {image: r.test/own:" + version + "}, imagePullSecrets: [], colour: red}")},
			"templates/servicemonitor-x.yaml": {Data: []byte("{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: x}}")},
			"templates/seen.yaml": {Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: seen}\n" +
				"data: {image: {{ quote .Values.image.image }}, colour: {{ quote .Values.colour }}}")},
		})
		Expect(err).NotTo(HaveOccurred())
		return content
	}
	var given map[string]volsync.Chart
	var official *addon.Addon
	seen := func(settings ...setting) map[string]string {
		GinkgoHelper()
		return ofKind[corev1.ConfigMap](rendered(official, settings...).Objects, "ConfigMap")[0].Data
	}

	BeforeEach(func() {
		given = map[string]volsync.Chart{"stable-0.16": {Content: chart("0.16.0")}, "dev": {Content: chart("0.17.0")}}
		var err error
		official, err = volsync.New(given)
		Expect(err).NotTo(HaveOccurred())
	})

	It("picks one by its key, and lists the keys for a wrong one", func() {
		Expect(seen()).To(HaveKeyWithValue("image", "r.test/own:0.16.0"))
		Expect(seen(annotation("helm-chart-key", "dev"))).To(HaveKeyWithValue("image", "r.test/own:0.17.0"))
		_, err := official.VariantFor(target(annotation("helm-chart-key", "../dev")))
		Expect(err).To(MatchError(HaveSuffix("dev, stable-0.16")))
	})

	It("gives the manifest's image to the default chart only", func() {
		manifest, dev := imageManifest("a", "1.0.0", "r.test/v:1"), annotation("helm-chart-key", "dev")
		Expect(seen(manifest)).To(HaveKeyWithValue("image", "r.test/v:1"))
		Expect(seen(manifest, dev)).To(HaveKeyWithValue("image", "r.test/own:0.17.0"))
		Expect(seen(variable(imageVariable, "r.test/v:2"), dev)).To(HaveKeyWithValue("image", "r.test/v:2"))
	})

	It("takes a chart's default image from its images.yaml", func() {
		var err error
		official, err = volsync.New(map[string]volsync.Chart{"dev": {Content: chart("0.17.0"), Images: []byte(imageVariable + ": r.test/v:3")}})
		Expect(err).NotTo(HaveOccurred())
		Expect(seen(annotation("helm-chart-key", "dev"))).To(HaveKeyWithValue("image", "r.test/v:3"))
	})

	It("binds variables to that chart's values", func() {
		Expect(seen(variable("colour", "blue"))).To(HaveKeyWithValue("colour", "blue"))
	})

	It("drops the ServiceMonitor, in a copy", func() {
		Expect(rendered(official, openShift).Objects).To(HaveExactElements(HaveField("GetKind()", "ConfigMap")))
		Expect(given["dev"].Content.Chart.Templates).To(HaveLen(2))
	})

	It("keeps the built-in chart when none has the default key", func() {
		partial, err := volsync.New(map[string]volsync.Chart{"dev": given["dev"]})
		Expect(err).NotTo(HaveOccurred())
		Expect(tailored(partial).Content.Digest).To(Equal(builtIn.Content.Digest))
	})

	It("refuses a source that is not a chart", func() {
		_, err := volsync.New(map[string]volsync.Chart{"plain": {}})
		Expect(err).To(MatchError(ContainSubstring(`"plain" is not a Helm chart`)))
	})
})

func TestTheOrderOfManifestsDoesNotMatter(t *testing.T) {
	a, err := volsync.New(nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	rapid.Check(t, func(t *rapid.T) {
		var manifests []setting
		for i, version := range rapid.SliceOfN(rapid.SampledFrom([]string{"2.9.0", "2.10", "2.10.0", "v2.10.0", "junk"}), 1, 6).Draw(t, "versions") {
			manifests = append(manifests, imageManifest(fmt.Sprint("m", i), version, fmt.Sprint("r.test/v:", i)))
		}
		g := NewWithT(t)
		first, err := a.VariantFor(target(manifests...))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(a.VariantFor(target(rapid.Permutation(manifests).Draw(t, "order")...))).To(HaveField("Values", first.Values))
	})
}
