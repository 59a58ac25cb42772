package render_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
)

var _ = Describe("A patch", func() {
	patched := func(text string) render.Input {
		in := fromManifests(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: old}, spec: {template: {spec: {containers: [{name: a, image: a}]}}}}`)
		in.Definition.Namespace.WrittenFor = "old"
		in.Definition.Patches = []addon.Patch{{Patch: "kind: Deployment\n" + text}}
		return in
	}

	It("adds a container that is not relocated, and that gets the config's settings", func() {
		in := patched(`metadata: {name: web, namespace: old}
spec: {template: {spec: {containers: [{name: b, image: quay.io/b, args: [--namespace=old, --home=$(INSTALL_NAMESPACE)]}]}}}`)
		in.Workloads.Registries = []addonv1.ImageMirror{{Source: "quay.io", Mirror: "mirror.example"}}
		in.Workloads.Proxy.HTTPProxy = "http://proxy.example"

		Expect(typed[appsv1.Deployment](object(rendered(in), "Deployment", "web")).Spec.Template.Spec.Containers).To(ContainElement(And(
			HaveField("Image", "mirror.example/b"), HaveField("Args", ConsistOf("--namespace=old", "--home=team-blue")),
			HaveField("Env", ContainElement(corev1.EnvVar{Name: "HTTP_PROXY", Value: "http://proxy.example"})))))
	})

	It("is named when it leaves an invalid object", func() {
		Expect(failure(patched("metadata: {name: web}\nspec: {replicas: two}"))).To(MatchError(
			And(ContainSubstring("patches[0] fails on Deployment team-blue/web"), ContainSubstring("spec.replicas"))))
	})

	It("may not delete every object, which would uninstall the agent", func() {
		Expect(failure(patched("metadata: {name: web}\n$patch: delete"))).To(MatchError(ContainSubstring("no object to install")))
	})

	It("can mark a Job as an uninstaller, which is then left out", func() {
		in := fromManifests(configMap("a", "k: v"), hookJob("wipe", "", "tool"))
		in.Definition.Patches = []addon.Patch{{Patch: "kind: Job\nmetadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}"}}
		Expect(ids(rendered(in))).To(ConsistOf("ConfigMap team-blue/a"))
	})

	It("gives a notice when it matches nothing", func() {
		Expect(rendered(patched("metadata: {name: api}")).Notices).To(ConsistOf(
			"The definition's patches[0] is not applied: no object has kind Deployment, name api."))
	})
})
