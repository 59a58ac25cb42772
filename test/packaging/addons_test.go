package packaging_test

import (
	"encoding/json"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/volsync"
)

const cmaKind = "ClusterManagementAddOn"

type cma = addonv1alpha1.ClusterManagementAddOn

var _ = Describe("The ClusterManagementAddOns of the manager's chart", func() {
	It("are kept on uninstall whatever their annotations say, and nothing else is", func() {
		all := release(everything + "volsync: {clusterManagementAddOn: {annotations: {helm.sh/resource-policy: delete, team: blue}}}")
		for _, object := range all {
			Expect(object.GetAnnotations()["helm.sh/resource-policy"] == "keep").To(Equal(object.GetKind() == cmaKind), "%s", manifest.IDOf(object)) //nolint:ginkgolinter // It asserts an equivalence.
		}
		Expect(every[cma](all, cmaKind)).To(HaveExactElements(
			HaveField("Name", "greeter"), HaveField("Annotations", HaveKeyWithValue("team", "blue"))))
	})

	It("describe VolSync as its definition does, and install it nowhere unasked", func() {
		builtIn, err := volsync.New(nil)
		Expect(err).NotTo(HaveOccurred())
		spec := only[cma](release(""), cmaKind).Spec
		Expect(spec.AddOnMeta).To(And(HaveField("DisplayName", builtIn.DisplayName), HaveField("Description", builtIn.Description)))
		Expect(spec.InstallStrategy.Type).To(Equal("Manual"))
		Expect(spec.SupportedConfigs).To(HaveExactElements(And(HaveField("Resource", "addondeploymentconfigs"), HaveField("DefaultConfig", BeNil())))) //nolint:staticcheck // The chart writes v1alpha1.
	})

	It("take a default config and an install strategy", func() {
		spec := only[cma](release(`volsync: {clusterManagementAddOn: {defaultConfig: {name: shared},
			installStrategy: {type: Placements, placements: [{name: all, namespace: fleet}]}}}`), cmaKind).Spec
		Expect(spec.SupportedConfigs[0].DefaultConfig).To(Equal(&addonv1alpha1.ConfigReferent{Name: "shared", Namespace: "hub-tools"})) //nolint:staticcheck // The chart writes v1alpha1.
		Expect(spec.InstallStrategy.Placements).To(HaveExactElements(HaveField("Name", "all")))
	})

	It("can be left to someone else", func() {
		const theirs = "volsync: {clusterManagementAddOn: {create: false}}"
		Expect(every[cma](release(theirs), cmaKind)).To(BeEmpty())
		Expect(manager(theirs).Args).To(ContainElement("--addon=volsync"))
	})
})

var _ = Describe("A further addon in the manager's chart", func() {
	const text = "a \"quote\", {{ .Release.Name }}\n---\nkind: Secret"
	quoted := func(s string) string {
		GinkgoHelper()
		encoded, err := json.Marshal(s)
		Expect(err).NotTo(HaveOccurred())
		return string(encoded)
	}
	definition := func() string {
		return "description: " + quoted(text) + "\r\nsource: {chart: /charts/greeter}\r\nvalues: {bytes: 10000000, debug: false}\r\n"
	}

	DescribeTable("reaches the manager whole, with its text still text",
		func(given func() string) {
			values := "{volsync: {enabled: false}, addons: {greeter: {definition: " + given() + "}}}"
			all := release(values)
			Expect(only[cma](all, cmaKind).Spec.AddOnMeta).To(And(HaveField("DisplayName", "greeter"), HaveField("Description", text)))

			configMap := only[corev1.ConfigMap](all, "ConfigMap")
			parsed, err := addon.Parse([]byte(configMap.Data["greeter.yaml"]))
			Expect(err).NotTo(HaveOccurred())
			Expect(parsed).To(And(HaveField("Name", "greeter"), HaveField("Description", text), HaveField("Source.Chart", "/charts/greeter")))
			Expect(json.Marshal(parsed.Values)).To(MatchJSON(`{"bytes": 10000000, "debug": false}`))

			Expect(pod(values).Spec.Volumes).To(ContainElement(And(HaveField("Name", "addons"), HaveField("ConfigMap.Name", configMap.Name))))
			Expect(manager(values).VolumeMounts).To(ContainElement(corev1.VolumeMount{Name: "addons", MountPath: "/etc/berth/addons", ReadOnly: true}))
			Expect(manager(values).Args).To(And(
				ContainElements("--addon=/etc/berth/addons/greeter.yaml", "--leader-election-id=fleet-berth-lock"),
				Not(ContainElement(ContainSubstring("volsync")))))
		},
		Entry("inline", func() string {
			return "{description: " + quoted(text) + ", source: {chart: /charts/greeter}, values: {bytes: 10000000, debug: false}}"
		}),
		Entry("from a file with a byte order mark and CRLF", func() string { return `"\ufeff` + quoted(definition())[1:] }),
	)

	It("restarts the manager when its definition changes, and only then", func() {
		first := pod("addons: {a: {definition: {source: {chart: /one}}}}")
		Expect(pod("addons: {a: {definition: {source: {chart: /two}}}}")).NotTo(Equal(first))
		Expect(pod("addons: {a: {definition: {source: {chart: /one}}, clusterManagementAddOn: {defaultConfig: {name: c}}}}")).To(Equal(first))
	})
})

var _ = It("The VolSync examples have only known fields, and VolSync applies every setting in them", func() {
	builtIn, err := volsync.New(nil)
	Expect(err).NotTo(HaveOccurred())
	files, err := filepath.Glob("../../manifests/examples/volsync/*.yaml")
	Expect(err).NotTo(HaveOccurred())
	Expect(files).NotTo(BeEmpty())
	for _, file := range files {
		data, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		all, err := manifest.Decode(data)
		Expect(err).NotTo(HaveOccurred(), file)

		target := addon.Target{Cluster: addon.Cluster{Name: "cluster1", OpenShift: true}}
		known := len(every[addonv1.ClusterManagementAddOn](all, cmaKind))
		for _, config := range every[addonv1.AddOnDeploymentConfig](all, "AddOnDeploymentConfig") {
			target.Config = config.Spec
			known++
		}
		for _, install := range every[addonv1.ManagedClusterAddOn](all, "ManagedClusterAddOn") {
			target.Annotations = install.Annotations
			known++
		}
		Expect(all).To(HaveLen(known), file)
		Expect(builtIn.VariantFor(target)).To(HaveField("Notices", BeEmpty()), file)
	}
})
