package fleet

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

// selecting gives the hub a Placement of the clusters whose label name has one of the values.
func (w *world) selecting(name string, values ...string) *clusterv1beta1.Placement {
	p := &clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: "hub", Name: name}}
	p.Spec.Predicates = make([]clusterv1beta1.ClusterPredicate, 1)
	p.Spec.Predicates[0].RequiredClusterSelector.LabelSelector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "name", Operator: "In", Values: values}}
	w.Placing.Complete, w.Placing.Placements[types.NamespacedName{Namespace: "hub", Name: name}] = true, p
	w.Placing.Sets["default"] = &clusterv1beta2.ManagedClusterSet{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	w.Placing.Bindings[types.NamespacedName{Namespace: "hub", Name: "default"}] = &clusterv1beta2.ManagedClusterSetBinding{}
	return p
}

func running(f Forecast) map[Risk]string {
	found := map[Risk]string{}
	for _, risk := range Risks() {
		if clusters := f.Running(risk); len(clusters) > 0 {
			found[risk] = strings.Join(clusters, " ")
		}
	}
	return found
}

var _ = Describe("The risks of a change", func() {
	var before, after *world

	BeforeEach(func() {
		before = newWorld(deployment)
		before.selecting("all", "a", "b")
		before.placement("all", nil, "a", "b")
		before.install("a", true)
		before.install("b", true)
		Expect(before.to(before).Concerns(now)).To(BeFalse())
		after = before.edit()
	})

	DescribeTable("follow from the placements", func(edit func(*world), want map[Risk]string) {
		edit(after)

		Expect(running(before.to(after).Predict(now))).To(Equal(want))
		Expect(before.to(after).Concerns(now)).To(BeTrue())
	},
		Entry("for a label that does not matter", func(w *world) { w.register("a", map[string]string{"name": "b"}) }, map[Risk]string{}),
		Entry("for a relabelled cluster", func(w *world) { w.register("a", nil) }, map[Risk]string{Uninstalls: "a"}),
		Entry("for a narrower Placement", func(w *world) { w.selecting("all", "a") }, map[Risk]string{Uninstalls: "b"}),
		Entry("for a limit", func(w *world) { w.selecting("all", "a", "b").Spec.NumberOfClusters = new(int32(1)) }, map[Risk]string{Uninstalls: "a b"}),
		Entry("for a new Placement with a config", func(w *world) {
			w.selecting("some", "b")
			w.placement("some", w.config("hub", "some", in("blue")))
		}, map[Risk]string{Moves: "b", Restarts: "b"}),
		Entry("for one with a limit, beside one that is sure", func(w *world) {
			w.selecting("some", "a", "b").Spec.NumberOfClusters = new(int32(1))
			w.placement("some", w.config("hub", "some", in("blue")))
		}, map[Risk]string{Moves: "a b", Restarts: "a b"}),
	)

	It("are told of an addon whose source is not at hand", func() {
		after.register("a", nil)
		after.register("b", map[string]string{"name": "a"})
		change := before.to(after)
		change.Addon, change.Unloaded = &addon.Addon{Definition: addon.Definition{Name: "demo"}}, true

		Expect(running(change.Predict(now))).To(Equal(map[Risk]string{Uninstalls: "a", Moves: "b", Restarts: "b"}))
	})

	It("include those of an edited Secret, for an addon that may read it", func() {
		id := resolve.SourceID{Kind: addon.SecretValues, Namespace: "hub", Name: "values"}
		after.Sources.Objects[id] = &resolve.Source{SourceID: id, Labelled: true}
		change := before.to(after)
		Expect(change.Concerns(now)).To(BeFalse())

		change.Addon.ValuesFrom = []addon.ValuesReference{{Kind: id.Kind, Name: id.Name}}
		Expect(change.Concerns(now)).To(BeTrue())

		change.Addon, change.Unloaded = &addon.Addon{Definition: addon.Definition{Name: "demo"}}, true
		Expect(running(change.Predict(now))).To(HaveKeyWithValue(Restarts, "a b"))
	})

	second := func(template, cluster string) Change {
		other := newWorld(template).addon
		other.Name = "other"
		after.CMAs["other"] = &addonv1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: "other"}}
		after.MCAs[types.NamespacedName{Namespace: cluster, Name: "other"}] = newMCA("other", cluster)
		return Change{Addon: other, Before: before.Hub, After: after.Hub}
	}
	unlike := strings.Replace(deployment, "registry.test/agent", "registry.test/other", 1)

	It("include an object that another addon holds", func() {
		Expect(running(second(deployment, "a").Predict(now))).To(BeEmpty())

		Expect(second(unlike, "a").Predict(now).Groups).To(HaveExactElements(HaveField("Conflict", ContainSubstring("belongs to the addon demo"))))
	})

	It("include an object that two addons are about to ship", func() {
		after.register("new", map[string]string{"name": "a"})
		Expect(running(PredictAll(now, before.to(after), second(deployment, "new")))).To(BeEmpty())

		forecast := PredictAll(now, before.to(after), second(unlike, "new"))

		Expect(forecast.All()).To(And(HaveLen(2), HaveEach(WithTransform(running, Equal(map[Risk]string{Conflicts: "new"})))))
		Expect(forecast.Others[0].Groups[0].Stages[0]).To(Equal("look"))
	})
})

var _ = DescribeTable("A cluster's progress in a rollout", func(given, applied string, state plan.State, want Progress) {
	hash := func(text string) *addonv1.ConfigSpecHash { return &addonv1.ConfigSpecHash{SpecHash: text} }
	mca := newMCA("demo", "a")
	mca.Status.ConfigReferences = []addonv1.ConfigReference{{DesiredConfig: hash(given), LastAppliedConfig: hash(applied)}}

	Expect(progressOf(mca, []addonv1.InstallConfigReference{{DesiredConfig: hash("new")}}, state)).To(Equal(want))
},
	Entry(nil, "old", "old", plan.Available, RolloutWaiting),
	Entry(nil, "new", "old", plan.Progressing, RolloutUnderWay),
	Entry(nil, "new", "old", plan.Degraded, RolloutStopped),
	Entry(nil, "new", "new", plan.Degraded, RolloutDone),
)
