package resolve_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

var _ = DescribeTable("A cluster with an AddonDefinition changes nothing",
	func(change func(*resolve.Input), want resolve.Reason) {
		in := assigned()
		in.Definition.RevisionID = resolve.RevisionID{Definition: "tide", Hash: "one"}
		in.MCA.Status.ConfigReferences = []addonv1.ConfigReference{{
			ConfigGroupResource: v1alpha1.ConfigType, DesiredConfig: &addonv1.ConfigSpecHash{ConfigReferent: addonv1.ConfigReferent{Name: "tide"}, SpecHash: "one"},
		}}
		Expect(resolve.Resolve(in)).To(HaveField("Hashes", `{"addondefinitions.berth.dev//tide":"one"}`))

		change(&in)

		_, problem := resolve.Resolve(in)
		Expect(problem).To(HaveField("Reason", want))
	},
	Entry("when nobody has picked its revision", func(in *resolve.Input) { in.Definition = resolve.Assignment{} }, resolve.NotConfigured),
	Entry("when the manager reads none", func(in *resolve.Input) { in.Definition = resolve.Assignment{Unsupported: true} }, resolve.ConfigUnsupported),
	Entry("when it is deleted", func(in *resolve.Input) { in.Definition.Deleted = true }, resolve.ConfigNotFound),
	Entry("when it has two", func(in *resolve.Input) { in.Definition.Rival = "ebb" }, resolve.ConfigInvalid),
	Entry("when the reference has a namespace", func(in *resolve.Input) { in.MCA.Status.ConfigReferences[0].DesiredConfig.Namespace = "hub" }, resolve.ConfigInvalid),
	Entry("when it loses the only source of its addon", func(in *resolve.Input) {
		in.Definition, in.MCA.Status.ConfigReferences = resolve.Assignment{Required: true}, nil
	}, resolve.ConfigNotFound),
	Entry("when OCM drops one that its placement still names", func(in *resolve.Input) {
		in.Definition, in.MCA.Status.ConfigReferences = resolve.Assignment{Awaited: true}, nil
	}, resolve.NotConfigured),
)
