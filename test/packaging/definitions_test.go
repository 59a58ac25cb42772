package packaging_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	crdv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

var _ = Describe("Hub definitions in the manager's chart", func() {
	const kind = "CustomResourceDefinition"

	It("bring a CRD that outlives the release, and rights, only when asked", func() {
		plain, enabled := release(""), release("hubDefinitions: {enabled: true}")

		Expect(every[crdv1.CustomResourceDefinition](plain, kind)).To(BeEmpty())
		Expect(every[crdv1.CustomResourceDefinition](release("hubDefinitions: {enabled: true, createCRD: false}"), kind)).To(BeEmpty())
		Expect(only[crdv1.CustomResourceDefinition](enabled, kind).Annotations).To(HaveKeyWithValue("helm.sh/resource-policy", "keep"))
		Expect(rights(enabled, managerAccount)).To(ConsistOf(slices.Concat(rights(plain, managerAccount), []string{
			"addondefinitions: get list watch", "addondefinitions/status: patch", "placementdecisions: list watch",
			"hub-tools secrets: get list watch create delete deletecollection",
		})))
	})

	It("can be all that the manager serves", func() {
		Expect(manager("volsync: {enabled: false}\nhubDefinitions: {enabled: true, credentialsFor: ['oci://registry.example/charts']}").Args).To(
			ContainElements("--addon=", "--definition-credentials-for=oci://registry.example/charts"))
	})
})
