package enrol

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/berth-addon/berth/pkg/addon"
)

func TestEnrol(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Enrol")
}

func at(name string) []addonv1.PlacementRef {
	return []addonv1.PlacementRef{{Namespace: "hub", Name: name}}
}

var first = Request{
	Name: "tide", Chart: "tide", Repository: "https://charts.test", Version: "1.0.0", Values: map[string]any{"a": "1"},
	Namespace: "sea", Placements: at("all"), Rollout: Rollout{Canary: "canary"},
}

// added is what the hub holds after the first request, and after someone has added to the definition.
func added() Objects {
	objects, err := first.Apply(Objects{})
	Expect(err).NotTo(HaveOccurred())
	Writes(Objects{}, objects)
	spec := child(objects.Definition.Object, "spec")
	spec["releaseName"], child(spec, "source")["digest"] = "theirs", "sha256:1"
	return objects
}

// edits returns the merge patch of each object that changes, in the order of writing.
func edits(before, after Objects) []byte {
	patches := []json.RawMessage{}
	for _, w := range Writes(before, after) {
		if w.Changes() {
			was, _ := w.Before.MarshalJSON()
			is, _ := w.After.MarshalJSON()
			patch, err := jsonpatch.CreateMergePatch(was, is)
			Expect(err).NotTo(HaveOccurred())
			patches = append(patches, patch)
		}
	}
	text, _ := json.Marshal(patches)
	return text
}

const canary = "rolloutStrategy: {type: Progressive, progressive: {mandatoryDecisionGroups: [{groupName: canary}]"

var _ = DescribeTable("A later request changes only what it names", func(r Request, want string) {
	before := added()
	r.Name = first.Name

	after, err := r.Apply(before)

	Expect(err).NotTo(HaveOccurred())
	Expect(edits(before, after)).To(MatchYAML(want))
	Expect(before).To(Equal(added()))
},
	Entry("the same", first, "[]"),
	Entry("a version", Request{Version: "2.0.0"}, "[spec: {source: {version: 2.0.0, digest: null}}]"),
	Entry("a registry", Request{Chart: "oci://r/tide"}, "[spec: {source: {chart: 'oci://r/tide', repository: null, digest: null}}]"),
	Entry("values", Request{Values: map[string]any{"b": "2"}}, "[spec: {values: {a: null, b: '2'}}]"),
	Entry("one value", Request{Set: func(v map[string]any) error { v["b"] = "2"; return nil }}, "[spec: {values: {b: '2'}}]"),
	Entry("a fact", Request{Facts: []addon.Fact{{Path: "p", From: addon.LabelFact, Key: "k"}}}, "[spec: {facts: [{path: p, from: Label, key: k}]}]"),
	Entry("a namespace", Request{Namespace: "shore"}, "[spec: {agentInstallNamespace: shore}]"),
	Entry("another placement, which takes none away", Request{Placements: at("more")},
		"[spec: {installStrategy: {placements: [{namespace: hub, name: all, "+canary+"}}}, {namespace: hub, name: more}]}}]"),
	Entry("a strategy, which comes before the version", Request{Version: "2.0.0", Rollout: Rollout{MaxConcurrency: "2"}},
		"[spec: {installStrategy: {placements: [{namespace: hub, name: all, "+canary+", maxConcurrency: 2}}}]}}, spec: {source: {version: 2.0.0, digest: null}}]"),
)

var _ = DescribeTable("A request is refused", func(change func(*Objects), r Request, want string) {
	existing := added()
	r.Name = first.Name
	Expect(r.Apply(existing)).Error().NotTo(HaveOccurred())

	change(&existing)

	Expect(r.Apply(existing)).Error().To(MatchError(ContainSubstring(want)))
},
	Entry("for another's definition", func(o *Objects) { o.Definition.SetAnnotations(nil) }, first, "AddonDefinition tide was not made by berth add"),
	Entry("for another's config", func(o *Objects) { o.Config.SetAnnotations(nil) }, first, "was not made by berth add"),
	Entry("for another's addon", func(o *Objects) { o.Management.SetAnnotations(nil) }, first, "was not made by berth add"),
	Entry("during a deletion", func(o *Objects) { o.Management.SetDeletionTimestamp(new(metav1.Now())) }, first, "being deleted"),
	Entry("where it would guess the namespace", func(o *Objects) { o.Config = nil }, Request{Version: "2.0.0"}, "give --namespace"),
	Entry("where placements would replace installs by hand", func(o *Objects) {
		unstructured.RemoveNestedField(o.Management.Object, "spec", "installStrategy")
	}, first, "would uninstall"),
)

var _ = DescribeTable("The version that is written", func(chart, given, want string) {
	objects, err := Request{Name: "tide", Chart: chart, Version: given, Placements: at("all")}.Apply(Objects{})
	Expect(err).NotTo(HaveOccurred())

	Pin(objects.Definition, "1.2.3")

	version, _, _ := unstructured.NestedString(objects.Definition.Object, "spec", "source", "version")
	Expect(version).To(Equal(want))
},
	Entry(nil, "oci://r/tide", "", "1.2.3"),
	Entry(nil, "oci://r:5000/tide", "^1", "1.2.3"),
	Entry(nil, "oci://r/tide", "v1.2.3", "v1.2.3"),
	Entry(nil, "oci://r/tide:latest", "", ""),
)

var _ = DescribeTable("A canary", func(status, group string, refused bool) {
	var p clusterv1beta1.Placement
	Expect(yaml.Unmarshal([]byte("{spec: {decisionStrategy: {groupStrategy: {decisionGroups: [groupName: canary]}}}, status: {"+status+"}}"), &p)).To(Succeed())

	Expect(Rollout{Canary: group}.CheckCanary(&p) != nil).To(Equal(refused))
},
	Entry("may have no cluster while the Placement has none", "", "canary", false),
	Entry("must be a group of the Placement", "", "canari", true),
	Entry("must have a cluster", "numberOfSelectedClusters: 2, decisionGroups: [{decisionGroupName: canary, clusterCount: 0}]", "canary", true),
	Entry("may be one", "numberOfSelectedClusters: 2, decisionGroups: [{decisionGroupName: canary, clusterCount: 1}]", "canary", false),
)
