package stored_test

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestStored(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Stored formats")
}

func stateOf(text string) *stored.State {
	return stored.Records{}.Of(map[string]string{"berth.dev/state": text, "berth.dev/generated": "keys"}).State
}

const ambiguous = "; AddOnDeploymentConfig fleet/plain holds only the API's default, so to choose open-cluster-management-agent-addon annotate it with berth.dev/install-namespace=explicit"

var _ = Describe("A state", func() {
	DescribeTable("of version 1 gives the origin that its sentence meant", func(why string, want origin.Origin) {
		text, err := json.Marshal(map[string]any{"version": 1, "namespace": "blue", "why": why})
		Expect(err).NotTo(HaveOccurred())
		Expect(stateOf(string(text))).To(And(HaveField("Origin", want), HaveField("Namespace", "blue"), HaveField("Generated", "keys")))
	},
		EntryDescription("%[1]s"),
		Entry(nil, "chosen by AddOnDeploymentConfig edge/place", origin.Origin{Kind: origin.Config, Name: "edge/place"}),
		Entry(nil, "chosen by the ManagedClusterAddOn's spec.installNamespace", origin.Origin{Kind: origin.Addon}),
		Entry(nil, "the addon's default", origin.Origin{Kind: origin.Definition}),
		Entry(nil, "the addon's default; this addon ignores spec.installNamespace, so name red in an AddOnDeploymentConfig"+ambiguous,
			origin.Origin{Kind: origin.Definition, Ignored: "red", Ambiguous: "fleet/plain"}),
		Entry(nil, "where it already ran"+ambiguous, origin.Origin{Kind: origin.Running, Ambiguous: "fleet/plain"}),
		Entry(nil, "which its deploy type fixes", origin.Origin{Kind: origin.DeployType}),
		Entry(nil, "edited by hand", origin.Origin{Kind: origin.Running}),
	)

	It("of version 1 gives the destination of a held move, and its other notices", func() {
		Expect(stateOf(`{"version":1,"hold":"Claims","notices":["The move to red is held because of claims.","Variable a is not applied."]}`)).To(And(
			HaveField("Destination", "red"), HaveField("Notices", ConsistOf("Variable a is not applied."))))
	})

	It("is written without a sentence, and reads back", func() {
		state := stored.State{Namespace: "blue", Origin: origin.Origin{Kind: origin.Running}, Hold: stored.HoldClaims, Destination: "red", Notices: []string{"A notice."}}
		text := state.Annotations()["berth.dev/state"]
		Expect(text).To(MatchJSON(`{"version":2,"namespace":"blue","origin":{"kind":"Running"},"hold":"Claims","destination":"red"}`))
		Expect(stateOf(text)).To(And(HaveField("Destination", "red"), HaveField("Hold", stored.HoldClaims)))
	})

	DescribeTable("proves nothing when it is", func(text string) { Expect(stateOf(text)).To(BeNil()) },
		Entry("absent", ""), Entry("cut short", `{"version":2,`), Entry("without a version", `{"namespace":"blue"}`), Entry("from a later release", `{"version":3}`))
})

var _ = It("Records are parsed again only when their annotations have changed", func() {
	annotations := stored.State{Namespace: "blue"}.Annotations()
	first := stored.Records{}.Of(annotations)
	Expect(first.Of(annotations).State).To(BeIdenticalTo(first.State))
	Expect(first.Of(stored.State{Namespace: "red"}.Annotations()).State.Namespace).To(Equal("red"))
})
