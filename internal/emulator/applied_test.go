package emulator

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// applying returns an empty hub after each file has been applied in turn.
func applying(g Gomega, texts ...string) *Store {
	s := NewStore()
	for _, text := range texts {
		files := &Files{}
		g.Expect(files.Add("file", []byte(text))).To(Succeed())
		var err error
		s, err = s.Applied(files, "current", "manager")
		g.Expect(err).NotTo(HaveOccurred())
	}
	return s
}

func addonObject(version, kind, rest string) string {
	return fmt.Sprintf("{apiVersion: addon.open-cluster-management.io/%s, kind: %s, %s}", version, kind, rest)
}

func TestApplyRemovesWhatTheLastApplySet(t *testing.T) {
	g := NewWithT(t)
	s := applying(g,
		addonObject("v1alpha1", configKind, "metadata: {name: c, labels: {a: b}}, spec: {agentInstallNamespace: blue}"),
		addonObject("v1beta1", configKind, "metadata: {name: c}, spec: {}"))

	config := s.Configs[addonv1.ConfigReferent{Namespace: "current", Name: "c"}]
	g.Expect(config.Labels).To(BeEmpty())
	g.Expect(config.Spec.AgentInstallNamespace).To(Equal("open-cluster-management-agent-addon"))
	g.Expect(config.ManagedFields).To(ContainElement(HaveField("Manager", applyManager)))
}

func TestApplyConvertsBetweenVersions(t *testing.T) {
	g := NewWithT(t)
	const ref = "group: addon.open-cluster-management.io, resource: addondeploymentconfigs"
	first := []string{
		addonObject("v1alpha1", mcaKind, "metadata: {namespace: c1, name: a}, spec: {installNamespace: blue}"),
		addonObject("v1beta1", cmaKind, "metadata: {name: a}, spec: {defaultConfigs: [{"+ref+", name: old}]}"),
	}
	key := types.NamespacedName{Namespace: "c1", Name: "a"}
	g.Expect(applying(g, first...).MCAs[key].Annotations).To(HaveKeyWithValue(addonv1.InstallNamespaceAnnotation, "blue"))

	s := applying(g, append(first,
		addonObject("v1alpha1", mcaKind, "metadata: {namespace: c1, name: a}, spec: {}, status: {namespace: forged}"),
		addonObject("v1alpha1", cmaKind, "metadata: {name: a}, spec: {supportedConfigs: [{"+ref+", defaultConfig: {name: new}}]}"))...)

	g.Expect(s.MCAs[key].Annotations).NotTo(HaveKey(addonv1.InstallNamespaceAnnotation))
	g.Expect(s.MCAs[key].Status.Namespace).To(BeEmpty())
	g.Expect(s.CMAs["a"].Spec.DefaultConfigs).To(HaveExactElements(HaveField("Name", "new")))
}

func TestApplyTakesConfigMapsOnlyFromTheManagersNamespace(t *testing.T) {
	g := NewWithT(t)
	s := applying(g, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: manager, name: b}}")

	g.Expect(s.ConfigMaps).To(ConsistOf(HaveField("Name", "b")))
}

func TestApplyWarnsOnlyOfKeptSettingsThatSetSomething(t *testing.T) {
	g := NewWithT(t)
	created, edit := &Files{}, &Files{}
	g.Expect(created.Add("created", []byte(addonObject("v1beta1", configKind,
		"metadata: {namespace: current, name: c}, spec: {proxyConfig: {}, nodePlacement: {nodeSelector: {a: b}}}")))).To(Succeed())
	g.Expect(edit.Add("edit", []byte(addonObject("v1beta1", configKind, "metadata: {name: c}, spec: {}")))).To(Succeed())
	before, err := created.Survey()
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(before.Applied(edit, "current", "manager")).To(HaveField("Warnings", ConsistOf(ContainSubstring("keeps spec.nodePlacement"))))
}
