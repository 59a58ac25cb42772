package golden_test

import (
	"encoding/json"
	"regexp"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	agentWork  = "berth.vault.agent.0"
	phasesWork = "berth.vault.namespace.vault-phases"
)

var _ = Describe("a hub that was written by", func() {
	for _, release := range releases {
		Describe(release, func() { describeRelease(release) })
	}
})

func describeRelease(release string) {
	DescribeTable("reads whole", func(name string) {
		r := open(release, name)
		records := 0
		for _, seen := range r.Works {
			if stored, has := seen.Annotations["berth.dev/guard"]; has {
				records++
				Expect(json.Marshal(guard.RecordOf(seen))).To(MatchJSON(stored))
			}
			if stored, has := seen.Annotations["berth.dev/state"]; has {
				agent, _ := r.Running("")
				Expect(unworded(string(must(json.Marshal(agent))))).To(MatchJSON(unworded(stored)))
			}
		}
		Expect(records).To(Equal(1))
	}, each("volsync", "takeover-done", "chart", "chart-upgraded", "held-move", "claiming", "holding", "releasing", "sweeping", "cancelling"))

	// With no object changed, no Pod restarts, no hook runs and no password changes.
	DescribeTable("keeps every object as it is, and starts no Job", func(name string) {
		r := open(release, name)
		before := r.objects()
		r.play()
		Expect(r.objects("Job")).To(Equal(open(release, name).objects("Job")))
		for id := range r.objects() {
			Expect(before).To(HaveKey(id))
		}
		Expect(r.work(work.Uninstall)).To(BeEmpty(), "its owner has not asked for delete hooks")
	}, each("volsync", "takeover-done", "chart", "chart-upgraded", "held-move", "holding"))

	DescribeTable("is left as it is while it waits for the cluster", func(name string) {
		Expect(open(release, name).specWrites()).To(BeEmpty())
	}, each("takeover-begun", "sweeping", "cancelling"))

	DescribeTable("shows as it did", func(name, namespace, chosenBy string, reason plan.Reason) {
		r := open(release, name)
		Expect(r.hub.Status([]string{r.Addon.Name}, nil)).To(ConsistOf(And(
			HaveField("State", plan.Available), HaveField("Namespace", namespace), HaveField("ChosenBy", MatchRegexp(chosenBy)))))
		Expect(r.next().Report).To(And(HaveField("State", plan.Available), HaveField("Reason", reason)))
	},
		Entry(nil, "volsync", "backup", `^config open-cluster-management/config-\d+$`, plan.AgentReady),
		Entry(nil, "takeover-done", "volsync-system", "^where it already ran$", plan.MoveHeld),
		Entry(nil, "held-move", "vault-first", "^where it already ran$", plan.MoveHeld),
	)

	DescribeTable("keeps its passwords, certificates and Pods through the next edit", func(name string) {
		r := open(release, name)
		r.edit(func(spec *addonv1.AddOnDeploymentConfigSpec) {
			spec.CustomizedVariables = append(spec.CustomizedVariables, addonv1.CustomizedVariable{Name: "schema", Value: "3"})
		})
		before := open(release, name).works[agentWork]
		r.play()
		after := r.works[agentWork]
		Expect(manifests(after, "ConfigMap")["settings"].Object).To(HaveKeyWithValue("data", HaveKeyWithValue("schema", "3")))
		Expect(manifests(after, "Secret")).To(And(HaveLen(2), Equal(manifests(before, "Secret"))))
		Expect(manifests(after, "Deployment")).To(And(HaveLen(1), Equal(manifests(before, "Deployment"))))
		Expect(r.work(work.Hook)).To(HaveLen(2), "the upgrade's two hooks")
	}, each("chart", "chart-upgraded", "held-move"))

	It("still knows when its certificates expire", func() {
		r := open(release, "chart")
		Expect(r.next().Intent.To.Expires).To(BeTemporally("~", r.at.AddDate(0, 0, 3650), time.Hour))
	})

	DescribeTable("holds a move until it is allowed", func(name string, hold plan.Hold, destination string) {
		r := open(release, name)
		Expect(r.next().Intent.To.Hold).To(Equal(hold))
		metav1.SetMetaDataAnnotation(&r.MCA.ObjectMeta, "berth.dev/allow-move", "true")
		Expect(r.specWrites()).To(ConsistOf("create " + work.Name(r.Addon.Name, work.Namespace, destination)))
	},
		Entry(nil, "takeover-done", plan.HoldTakeover, "elsewhere"),
		Entry(nil, "held-move", plan.HoldClaims, "vault-second"),
	)

	It("waits for the cluster to give up an inherited namespace, even after an uninstall", func() {
		r := open(release, "takeover-begun")
		r.MCA = nil
		Expect(r.next()).To(And(HaveField("Steps", BeEmpty()), HaveField("Report.Unprotected", 1)))
	})

	It("finds the rights that it granted, and keeps them until their objects are gone", func() {
		holding := open(release, "holding")
		_, spent, err := work.RightsWork(cluster, "vault", nil, work.Observe(holding.works["berth.vault.rights.0"]))
		Expect(spent, err).To(BeFalse())
	})

	DescribeTable("keeps the proof of who created a namespace", func(name string, fate fleet.Fate) {
		r := open(release, name)
		Expect((&plan.Planner{SweepImage: sweepImage}).Forecast(r.Snapshot, nil, fate.Namespace)).To(Equal(fate.KeptFor))
	},
		Entry(nil, "volsync", fleet.Fate{Namespace: "backup"}),
		Entry(nil, "held-move", fleet.Fate{Namespace: "vault-first"}),
		Entry(nil, "holding", fleet.Fate{Namespace: "vault-phases"}),
		Entry(nil, "takeover-done", fleet.Fate{Namespace: "volsync-system", KeptFor: guard.NotCreatedByAddon}),
	)

	DescribeTable("goes on from a phase as that release did", func(name, following string) {
		r, later := open(release, name), open(release, following)
		got, want := guard.RecordOf(work.Observe(r.written(phasesWork))), guard.RecordOf(work.Observe(later.works[phasesWork]))
		Expect(got).To(And(HaveField("Phase", want.Phase), HaveField("Round", want.Round), HaveField("Pinned", want.Pinned), HaveField("Wish", want.Wish)))
		Expect(got.Pinned).To(And(HaveField("UID", Not(BeEmpty())), HaveField("Marker", Not(BeEmpty()))))
	},
		Entry(nil, "claiming", "holding"),
		Entry(nil, "releasing", "sweeping"),
	)
}

// unworded drops the reason from the notice of a held move. The state has that in a field of its own.
func unworded(state string) string {
	return regexp.MustCompile(`held because [^.]*`).ReplaceAllString(state, "held")
}

func each(names ...string) (entries []TableEntry) {
	for _, name := range names {
		entries = append(entries, Entry(name, name))
	}
	return entries
}

// If one of these changes, upgrading Berth runs upgrade hooks on whole fleets.
var _ = It("hashes a release as hubs have stored it", func() {
	r := open(releases[0], "chart")
	r.play()
	Expect(r.work(work.Agent)[0].Annotations["berth.dev/state"]).To(
		ContainSubstring(`"number":1,"input":"3b137171703f1aea","source":"cc8b4a028dc04291","output":"d3dce10c71973935"`))
})
