package fleet

import (
	"fmt"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/plan"
)

var _ = Describe("Predict", func() {
	var before *world
	shared := addonv1.ConfigReferent{Namespace: "hub", Name: "shared"}

	BeforeEach(func() {
		before = newWorld(deployment)
		before.byDefault(in(installns.CRDDefault))
		before.install("a", true)
		before.install("b", true)
		before.install("old", false)
		before.install("own", true, before.config("own", "mine", in("elsewhere"))...)
		Expect(lines(before.to(before))).To(ConsistOf("[a b old own] unchanged"))
	})

	DescribeTable("groups the clusters", func(edit func(*world), want ...string) {
		after := before.edit()
		edit(after)

		Expect(lines(before.to(after))).To(Equal(want))
	},
		Entry("for a move", func(w *world) { w.config("hub", "shared", in("backup")) },
			"[a b] move home -> backup; home is deleted if empty",
			"[old] move home -> backup; home is kept (it existed before the addon)",
			"[own] unchanged: their own config replaces this one"),
		Entry("for a variable", func(w *world) { w.config("hub", "shared", scaled("2")) },
			"[a b old] update in home; no Pod restarts", "[own] unchanged: their own config replaces this one"),
		Entry("for a node selector", func(w *world) {
			w.config("own", "mine", addonv1.AddOnDeploymentConfigSpec{
				AgentInstallNamespace: "elsewhere", NodePlacement: &addonv1.NodePlacement{NodeSelector: map[string]string{"disk": "ssd"}}})
		}, "[a b old] unchanged", "[own] update in elsewhere; Pods restart"),
		Entry("for a move whose config forbids deletion", func(w *world) {
			w.config("hub", "shared", in("backup"))
			w.Configs[shared].Annotations = map[string]string{plan.CleanupAnnotation: "Never"}
		}, "[a b] move home -> backup; home is kept (the cleanup policy is Never)",
			"[old] move home -> backup; home is kept (it existed before the addon)", "[own] unchanged: their own config replaces this one"),
		Entry("for placements, of which the last counts", func(w *world) {
			w.register("new", map[string]string{"name": "new"})
			w.selecting("all", "a", "b", "new", "own")
			w.selecting("plain", "b")
			w.placement("all", w.config("hub", "first", in("first")))
			w.placement("plain", nil)
		}, "[a] move home -> first; home is deleted if empty", "[b] unchanged", "[new] install in first",
			"[old] uninstall from home; home is kept (it existed before the addon)", "[own] unchanged: their own config replaces this one"),
		Entry("for a placement that cannot be read", func(w *world) { w.placement("unknown", nil) },
			"[a b old own] cannot tell: may be uninstalled, since Placement hub/unknown cannot be evaluated without the right to list "+
				"placements, placementdecisions, managedclustersets and managedclustersetbindings"),
		Entry("for the install label", func(w *world) { w.register("new", map[string]string{"wants-demo": "true"}) },
			"[a b old own] unchanged", "[new] install in home"),
		Entry("for configs of their own that are missing", func(w *world) {
			for _, cluster := range []string{"a", "b"} {
				w.enable(cluster, addonv1.AddOnConfig{ConfigGroupResource: plan.ConfigType, ConfigReferent: addonv1.ConfigReferent{Namespace: cluster, Name: "x"}})
			}
		}, "[a b] refused: AddOnDeploymentConfig <cluster>/x not found. The previous configuration is still running. Create it, or correct its name and namespace in spec.configs.",
			"[old own] unchanged"),
	)

	It("plans an uninstall for the selected clusters", func() {
		change := before.to(before)
		change.Uninstall, change.Selector = true, labels.SelectorFromSet(labels.Set{"name": "a"})

		Expect(lines(change)).To(ConsistOf("[a] uninstall from home; home is deleted if empty"))
	})

	It("warns when the evidence alone moves agents, and only then", func() {
		after := before.edit()
		after.config("hub", "shared", in("backup"))
		Expect(before.to(after).Predict(now).Warnings).To(BeEmpty())

		after.config("hub", "shared", in(installns.CRDDefault))
		after.Configs[shared].Annotations = map[string]string{installns.IntentAnnotation: "explicit"}

		Expect(before.to(after).Predict(now).Warnings).To(ConsistOf(ContainSubstring("outside any staged rollout")))
	})

	It("warns of an edited config that nothing names", func() {
		after := before.edit()
		after.config("default", "shared", in("backup"))

		Expect(before.to(after).Predict(now).Warnings).To(ConsistOf(HavePrefix("AddOnDeploymentConfig default/shared changes nothing")))
	})
})

var _ = DescribeTable("A chart that generates secrets still gives one group", func(installed bool, spec addonv1.AddOnDeploymentConfigSpec, want Action) {
	before := newWorld(generating)
	for _, cluster := range []string{"a", "b", "c"} {
		if installed {
			before.install(cluster, true)
		} else {
			before.enable(cluster)
		}
	}
	after := before.edit()
	after.byDefault(spec)
	change := before.to(after)
	change.Diff = true

	groups := change.Predict(now).Groups

	Expect(groups).To(HaveExactElements(And(HaveField("Clusters", HaveLen(3)), HaveField("Action", want), HaveField("Example", "a"))))
	Expect(string(asJSON(groups))).NotTo(Or(ContainSubstring("sesame"), ContainSubstring("password")))
},
	Entry("on a first install", false, in(""), Install),
	Entry("with no change", true, in(""), Unchanged),
	Entry("on an update", true, scaled("2"), Update),
	Entry("on a move, which keeps the password", true, in("backup"), Move),
)

var _ = It("generates secrets once for a whole fleet's first install", func() {
	w := newWorld(generating)
	p := &predictor{Change: w.to(w), planner: NewPlanner(), lenders: map[lending]plan.Agent{}}
	revisions := map[bool][]string{}
	for _, cluster := range []string{"a", "b"} {
		w.enable(cluster)
		s, _ := w.settled(w.addon, cluster)
		for _, borrow := range []bool{true, false} {
			next, t := p.plan(s, borrow)
			Expect(t).NotTo(HaveOccurred())
			revisions[borrow] = append(revisions[borrow], next.Intent.To.Revision)
		}
	}

	Expect(revisions[true][0]).To(Equal(revisions[true][1]))
	Expect(revisions[false][0]).NotTo(Equal(revisions[false][1]))
})

func TestEachClusterIsInTheGroupOfItsOwnPlan(t *testing.T) {
	RegisterTestingT(t)
	specs := rapid.SampledFrom([]addonv1.AddOnDeploymentConfigSpec{in(""), in("blue"), in("red"), scaled("2"), scaled("3")})
	rapid.Check(t, func(t *rapid.T) {
		g, before := NewWithT(t), newWorld(deployment)
		before.byDefault(specs.Draw(t, "default"))
		var clusters, grouped []string
		for i := range rapid.IntRange(1, 5).Draw(t, "clusters") {
			cluster := fmt.Sprint("c", i)
			var own []addonv1.AddOnConfig
			if rapid.Bool().Draw(t, "has its own config") {
				own = before.config(cluster, "own", specs.Draw(t, "own"))
			}
			before.install(cluster, rapid.Bool().Draw(t, "created"), own...)
			clusters = append(clusters, cluster)
		}
		g.Expect(before.to(before).Predict(now).Groups).To(HaveExactElements(HaveField("Action", Unchanged)))
		after := before.edit()
		after.byDefault(specs.Draw(t, "edit"))
		change := before.to(after)
		change.Diff = rapid.Bool().Draw(t, "diff")

		for _, group := range change.Predict(now).Groups {
			grouped = append(grouped, group.Clusters...)
			for _, cluster := range group.Clusters {
				alone := change
				alone.Cluster = cluster
				g.Expect(asJSON(alone.Predict(now).Groups[0].Outcome)).To(MatchJSON(asJSON(group.Outcome)))
			}
		}
		g.Expect(grouped).To(ConsistOf(clusters))
	})
}

func BenchmarkPredictAMoveOf1000Clusters(b *testing.B) {
	RegisterTestingT(b)
	before := newWorld(generating)
	for i := range 1000 {
		before.install(fmt.Sprint("c", i), i%10 > 0)
	}
	after := before.edit()
	after.byDefault(in("backup"))
	for b.Loop() {
		before.to(after).Predict(now)
	}
}
