package addon_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
)

var _ = Describe("The keys for values", func() {
	It("are read by the parser and allowed by the schema", func() {
		text := minimal + `dependsOn: [cert-manager]
overlays: [{clusterSelector: "env in (a,b)", claimSelector: "!edge", values: {a: 1}}]
facts: [{path: 'podLabels.example\.com/zone', from: Label, key: zone, default: ""}, {path: "args[0]", from: Name}]
valuesFrom: [{kind: Secret, name: login, namespace: Cluster, key: password, path: auth.password, optional: true}]
`
		Expect(validateBySchema(text)).To(Succeed())
		Expect(addon.Parse([]byte(text))).To(And(
			HaveField("DependsOn", []string{"cert-manager"}),
			HaveField("Overlays", []addon.Overlay{{ClusterSelector: "env in (a,b)", ClaimSelector: "!edge", Values: map[string]any{"a": 1.0}}}),
			HaveField("Facts", []addon.Fact{{Path: `podLabels.example\.com/zone`, From: addon.LabelFact, Key: "zone", Default: new("")}, {Path: "args[0]", From: addon.NameFact}}),
			HaveField("ValuesFrom", []addon.ValuesReference{{Kind: addon.SecretValues, Name: "login", Namespace: addon.ClusterNamespace, Key: "password", Path: "auth.password", Optional: true}}),
		))
	})

	DescribeTable("are refused with their line", func(text, message string) {
		Expect(addon.Parse([]byte(minimal + text))).Error().To(MatchError(HavePrefix("line 5: " + message)))
	},
		Entry(nil, "overlays: [{values: {a: 1}}]", "overlays[0] has no selector"),
		Entry(nil, "overlays: [{clusterSelector: 'a in b', values: {}}]", `overlays[0].clusterSelector "a in b" is not a label selector`),
		Entry(nil, "overlays: [{clusterSelector: a}]", "overlays[0].values is missing"),
		Entry(nil, "facts: [{path: a, from: Label}]", "facts[0].key is missing"),
		Entry(nil, "facts: [{path: a, from: Name, key: b}]", "facts[0] is the cluster's name"),
		Entry(nil, "facts: [{path: a, from: Claim, key: b, default: c, optional: true}]", "facts[0] has both"),
		Entry(nil, "facts: [{path: 'a[x]', from: Name}]", `facts[0].path "a[x]" is not a path`),
		Entry(nil, "valuesFrom: [{kind: Secret, name: a, namespace: cluster2}]", `valuesFrom[0].namespace "cluster2" is not known; use Manager or Cluster`),
		Entry(nil, "valuesFrom: [{kind: Secret, name: cluster2/a}]", `valuesFrom[0].name "cluster2/a" is not an object's name`),
		Entry(nil, "dependsOn: [tide]", "dependsOn[0] is the addon itself"),
		Entry(nil, "dependsOn: [a, a]", "dependsOn[1] names a a second time"),
		Entry("too many", "facts: ["+strings.Repeat("{path: a, from: Name},", 101)+"]", "facts has 101 entries"),
	)
})
