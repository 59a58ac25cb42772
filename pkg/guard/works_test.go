package guard_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

func decoded[T any](items []work.Item, kind string) (found []T) {
	GinkgoHelper()
	for _, item := range items {
		if item.ID.Kind == kind {
			var obj T
			Expect(json.Unmarshal(item.Raw, &obj)).To(Succeed())
			found = append(found, obj)
		}
	}
	return found
}

var _ = Describe("The namespace work", func() {
	DescribeTable("always orphans the Namespace, and has the marker only where it cannot land on another's",
		func(phase guard.Phase, strategy workv1.UpdateStrategyType) {
			desired, err := guard.Record{Namespace: "team-blue", Phase: phase, Marker: "the-marker"}.Work("edge", "agent")
			Expect(err).NotTo(HaveOccurred())
			Expect(desired.Items[0]).To(And(HaveField("Orphan", true), HaveField("Strategy.Type", strategy)))
			Expect(strings.Contains(string(desired.Items[0].Raw), "the-marker")).To(Equal(phase == guard.Claiming))
		},
		EntryDescription("%s: %s"),
		Entry(nil, guard.Claiming, workv1.UpdateStrategyTypeCreateOnly),
		Entry(nil, guard.Holding, workv1.UpdateStrategyTypeServerSideApply),
		Entry(nil, guard.Releasing, workv1.UpdateStrategyTypeServerSideApply),
		Entry(nil, guard.Sweeping, workv1.UpdateStrategyTypeReadOnly),
		Entry(nil, guard.Cancelling, workv1.UpdateStrategyTypeReadOnly),
	)

	It("gives the Job literal inputs, and the settings that the agent had", func() {
		s := held()
		s.Wish = &guard.Wish{
			NodePlacement: &addonv1.NodePlacement{NodeSelector: map[string]string{"role": "infra"}}, Proxy: addonv1.ProxyConfig{HTTPSProxy: "http://u:$(HOME)@proxy.test"},
		}
		s.Leftovers = []addon.Leftover{{Kind: "ConfigMap", Name: "state-*"}}
		job := decoded[batchv1.Job](s.advance().leave().advance().items, "Job")[0]

		pod := job.Spec.Template.Spec
		Expect(pod.Containers[0].Args).To(Equal([]string{
			"sweep", "--namespace=team-blue", "--marker=nonce-1", "--uid=first", "--expires=2030-01-01T12:10:00Z", "--patience=1m0s", "--job=" + job.Name, "--leftover=/ConfigMap/state-*",
		}))
		Expect(pod.Containers[0].Env).To(ConsistOf(corev1.EnvVar{Name: "HTTPS_PROXY", Value: "http://u:$$(HOME)@proxy.test"},
			And(HaveField("Name", "NO_PROXY"), HaveField("Value", HavePrefix("$(KUBERNETES_SERVICE_HOST),")))))
		Expect(pod.NodeSelector).To(HaveKeyWithValue("role", "infra"))
		Expect(job.Spec.TTLSecondsAfterFinished).To(BeNil())
	})

	It("lets the Job delete one namespace, list what is in it, and annotate itself", func() {
		items := swept().items
		Expect(decoded[rbacv1.ClusterRole](items, "ClusterRole")).To(ConsistOf(HaveField("Rules", ConsistOf(HaveField("ResourceNames", ConsistOf("team-blue"))))))
		Expect(decoded[rbacv1.Role](items, "Role")).To(ConsistOf(
			And(HaveField("Namespace", "team-blue"), HaveField("Rules", ConsistOf(HaveField("Verbs", ConsistOf("list"))))),
			And(HaveField("Namespace", guard.JobNamespace), HaveField("Rules", ConsistOf(HaveField("ResourceNames", ConsistOf(items[1].ID.Name))))),
		))
	})

	It("cancels a Job that the work agent may have forgotten, and starts none", func() {
		s := held().leave().advance()
		armed := s.items
		s.Demand = guard.Wanted
		s.advance()

		Expect(decoded[rbacv1.ClusterRole](s.items, "ClusterRole")).To(ConsistOf(HaveField("Rules", BeEmpty())))
		for _, item := range armed {
			strategy := HaveField("Strategy.Type", workv1.UpdateStrategyTypeReadOnly)
			if item.ID.Kind == "ClusterRole" {
				strategy = HaveField("Strategy", BeNil())
			}
			Expect(s.items).To(ContainElement(And(HaveField("ID", item.ID), strategy)))
		}
		Expect(s.answer().advance().items).To(HaveLen(1))
	})

	It("names each sweep's Job differently", func() {
		first := swept().step.Record
		second := first
		second.Round++
		a, _ := first.Work("edge", "agent")
		b, _ := second.Work("edge", "agent")
		Expect(a.Items[1].ID).NotTo(Equal(b.Items[1].ID))
	})

	DescribeTable("proves nothing by a record that it cannot trust",
		func(old, replacement string) {
			s := held().leave()
			s.Work.Annotations[recordAnnotation] = strings.Replace(s.Work.Annotations[recordAnnotation], old, replacement, 1)
			Expect(s.advance().answer().advance().outcome()).To(BeEquivalentTo(guard.NotCreatedByAddon))
		},
		Entry("damaged", "{", "["),
		Entry("of a later format", `"version":1`, `"version":2`),
		Entry("of another namespace", "team-blue", "team-red"),
		Entry("in an unknown phase", "Holding", "Pondering"),
	)
})

const recordAnnotation = "berth.dev/guard"

// FuzzRecord checks that no record and no feedback starts a Job without a pinned claim that the feedback repeats.
func FuzzRecord(f *testing.F) {
	const head = `{"version":1,"namespace":"team-blue","round":1,"marker":"m","pinned":{"marker":"m","uid":"u"},"wish":{"policy":"IfCreatedAndUnused"},`
	for _, phase := range []string{"Claiming", "Holding", "Releasing", "Sweeping", "Cancelling"} {
		f.Add(head+`"phase":"`+phase+`"}`, "u", "m", `["hub-a","hub-b"]`)
	}
	f.Add("null", "", "", "[")
	f.Fuzz(func(t *testing.T, text, uid, marker, owners string) {
		g := NewWithT(t)
		entry := work.Entry{Acknowledged: true, Feedback: work.Feedback{
			{Name: "uid", Text: uid}, {Name: "marker", Text: marker}, {Name: "owners", Text: owners}, {Name: "phase-1", Text: "Active"},
		}}
		entry.ID.Kind, entry.ID.Name = "Namespace", "team-blue"
		seen := &work.Seen{Answered: true, Entries: []work.Entry{entry}, ObjectMeta: metav1.ObjectMeta{
			Name: work.Name("agent", work.Namespace, "team-blue"), Annotations: map[string]string{recordAnnotation: text},
		}}
		before := guard.RecordOf(seen)

		step := guard.Advance(guard.Situation{Namespace: "team-blue", Work: seen, Demand: guard.Unwanted, SweepImage: "image", Now: noon})

		g.Expect(step.Record.Namespace).To(Equal("team-blue"))
		if step.Record.Phase == guard.Sweeping && before.Phase != guard.Sweeping {
			g.Expect(before.Pinned).To(And(Not(BeZero()), Equal(guard.Claim{Marker: marker, UID: uid})))
			g.Expect(before.Wish.Policy).To(Equal(addon.IfCreatedAndUnused))
		}
		if desired, err := step.Record.Work("edge", "agent"); err == nil {
			g.Expect(desired.Items[0]).To(And(HaveField("ID", entry.ID), HaveField("Orphan", true)))
		}
	})
}
