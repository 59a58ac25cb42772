package plan_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const settings = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"settings","namespace":"agent-system"},"data":{"a":"b"}}`

func tagged(tag string) string {
	return strings.Replace(deployment, "agent:1", "agent:"+tag, 1)
}

// overdue lets the deadline pass, and the time that the cluster then has for its last word.
func (s *scene) overdue() *scene {
	return s.run().after(plan.DefaultPatience).after(time.Minute)
}

func (s *scene) stamped() string {
	return s.work(agentWork).Annotations[workv1.ManifestConfigSpecHashAnnotationKey]
}

var _ = Describe("An upgrade that does not become healthy", func() {
	It("holds OCM's rollout, goes back at the deadline, and is not tried again", func() {
		s := newScene().configured(home).with(manifests(deployment, settings)).run()
		Expect(s.stamped()).NotTo(BeEmpty())

		s.with(manifests(tagged("broken"), webhook)).run().after(plan.DefaultPatience - time.Second)
		Expect(s.body("Deployment")).To(ContainSubstring("broken"))
		Expect(s.body("ConfigMap")).NotTo(BeEmpty(), "the old Pod may still need it")
		Expect(s.stamped()).To(BeEmpty())

		s.after(time.Second).after(time.Minute)
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
		Expect(s.body("ValidatingWebhookConfiguration")).To(BeEmpty())
		Expect(console(s)).To(And(HavePrefix("Degraded: "), ContainSubstring("went back"), ContainSubstring("example.test/agent:broken")))
		Expect(s.stamped()).To(BeEmpty())

		s.planner, s.Since, s.now = &plan.Planner{}, nil, s.now.Add(24*time.Hour)
		Expect(s.pass()).To(BeFalse())
	})

	It("is tried again on request, and ends with a corrected version", func() {
		s := newScene().configured(home).run().with(manifests(tagged("broken"))).overdue()
		s.MCA.Annotations[plan.RetryAnnotation] = "now"
		Expect(s.run().body("Deployment")).To(ContainSubstring("broken"))
		Expect(s.overdue().body("Deployment")).To(ContainSubstring("agent:1"))

		Expect(console(s.with(manifests(tagged("2"))).run())).To(HavePrefix("Available: "))
		Expect(s.stamped()).NotTo(BeEmpty())
	})

	It("never takes a CRD back", func() {
		s := running().with(manifests(tagged("broken"), strings.Replace(crd, `"scope"`, `"preserveUnknownFields":false,"scope"`, 1))).overdue()
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
		Expect(string(s.work("berth.agent.crds.0").Spec.Workload.Manifests[0].Raw)).To(ContainSubstring("preserveUnknownFields"))
	})

	It("keeps the right to delete what it may bring back without a configuration", func() {
		granted := func(s *scene) []work.Grant {
			if w := s.work(rightsWork); w != nil {
				return *work.Observe(w).Records().Grants
			}
			return nil
		}
		lasting := ConsistOf(And(HaveField("Kind", "ValidatingWebhookConfiguration"), HaveField("Verbs", ConsistOf("delete")), HaveField("Leaving", false)))
		s := newScene().configured(home).with(manifests(deployment, webhook)).run().with(manifests(tagged("broken"))).run()
		Expect(s.body("ValidatingWebhookConfiguration")).To(BeEmpty())
		Expect(granted(s)).To(lasting)

		s.Configs = nil
		Expect(s.overdue().body("ValidatingWebhookConfiguration")).NotTo(BeEmpty())
		Expect(granted(s)).To(lasting)

		s.configured(home).with(manifests(tagged("2"))).run()
		Expect(granted(s)).To(ConsistOf(HaveField("Leaving", true)))
	})

	It("goes back to what was healthy, and not to the attempt before", func() {
		s := running().with(manifests(tagged("broken-1"))).run().with(manifests(tagged("broken-2"))).overdue()
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
	})

	It("goes back from a backup that is too large for the agent's work", func() {
		s := newScene().with(chart(deployment + "\n---\n" + strings.Replace(settings, `"b"`, `"`+noise(300<<10)+`"`, 1))).run()
		before := s.body("ConfigMap")
		Expect(s.with(manifests(tagged("broken"), settings)).run().work("berth.agent.backup.0")).NotTo(BeNil())
		Expect(s.overdue().body("ConfigMap")).To(Equal(before))
		Expect(s.with(manifests(tagged("2"))).run().work("berth.agent.backup.0")).To(BeNil())
	})

	It("has the definition's own deadline", func() {
		s := running()
		s.Addon.Rollout.Timeout = "1h"
		Expect(s.with(manifests(tagged("broken"))).overdue().body("Deployment")).To(ContainSubstring("broken"))
		Expect(s.after(time.Hour).after(time.Minute).body("Deployment")).To(ContainSubstring("agent:1"))
	})

	DescribeTable("stays, and goes back only when asked", func(why string, policy addon.FailurePolicy, before, after []string) {
		s := newScene().with(manifests(append(before, deployment)...)).run()
		s.Addon.Rollout.OnFailure = policy
		s.with(manifests(append(after, tagged("broken"))...)).overdue()
		Expect(s.body("Deployment")).To(ContainSubstring("broken"))
		Expect(console(s)).To(And(HavePrefix("Degraded: "), ContainSubstring(why), ContainSubstring("--rollback")))

		s.MCA.Annotations[plan.RollbackAnnotation] = "now"
		Expect(s.run().body("Deployment")).To(ContainSubstring("agent:1"))
	},
		Entry("if the definition says so", "says to stop", addon.Stop, nil, nil),
		Entry("if it has a claim", "volume claims", addon.Rollback, []string{claim}, []string{claim}),
		Entry("if it has a resource of its own", "Thing agent-system/main", addon.Rollback, []string{crd, thing}, []string{crd, thing}),
		Entry("if an upgrade hook has succeeded", "upgrade hook", addon.Rollback, nil, []string{hook("migrate", "pre-upgrade", 0, "hook-succeeded")}),
	)

	It("does not go back to a version that was never healthy", func() {
		s := newScene().with(manifests(tagged("broken-1"))).overdue().with(manifests(tagged("broken-2"))).overdue()
		Expect(s.body("Deployment")).To(ContainSubstring("broken-2"))
	})

	DescribeTable("counts no time that the cluster is away", func(known bool) {
		s := running().with(manifests(tagged("broken"))).run()
		if s.offline = true; known {
			s.ManagedCluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionUnknown}}
		}
		s.overdue().overdue()
		s.offline, s.ManagedCluster.Status.Conditions = false, nil
		Expect(s.run().after(time.Minute).body("Deployment")).To(ContainSubstring("broken"))
		Expect(s.overdue().body("Deployment")).To(ContainSubstring("agent:1"))
	}, Entry("if the hub knows", true), Entry("if it does not", false))

	It("does not take the old object's feedback for the new one's", func() {
		s := newScene().configured(home).run()
		s.fields["stamp"] = ""
		Expect(s.with(manifests(tagged("2"))).run().stamped()).To(BeEmpty())
		delete(s.fields, "stamp")
		Expect(s.run().stamped()).NotTo(BeEmpty())
	})
})

var _ = Describe("A move that does not become healthy", func() {
	It("keeps the old namespace, and goes back there", func() {
		s := running().with(manifests(tagged("broken"), crd)).configured("team-blue").run()
		Expect(s.at()).To(ConsistOf("team-blue"))
		Expect(s.fate(home)).To(Equal("Holding"))

		Expect(s.overdue().at()).To(ConsistOf(home))
		Expect(s.fate(home)).To(Equal("Holding"))
		Expect(console(s)).To(And(HavePrefix("Degraded: "), ContainSubstring("move to namespace team-blue")))
	})

	It("takes a CRD's conversion webhook back too", func() {
		converted := strings.Replace(crd, `"scope"`, `"conversion":{"strategy":"Webhook","webhook":{"clientConfig":{
			"caBundle":"{{ randAlphaNum 8 }}","service":{"name":"agent","namespace":"{{ .Release.Namespace }}"}}}},"scope"`, 1)
		s := newScene().with(chart(converted + "\n---\n" + tagged(`{{ if eq .Release.Namespace "team-blue" }}broken{{ else }}1{{ end }}`))).run()
		written := func() string { return string(s.work("berth.agent.crds.0").Spec.Workload.Manifests[0].Raw) }
		before := written()
		Expect(s.configured("team-blue").run().at()).To(ConsistOf("team-blue"))
		Expect(written()).To(ContainSubstring("team-blue"))

		s.overdue()
		Expect(written()).To(Equal(before))
	})
})

var _ = Describe("A workload that cannot be changed in place", func() {
	It("is deleted and created again, once", func() {
		s := running()
		s.immutable = "agent:2"
		s.with(manifests(tagged("2"), crd)).run()
		Expect(s.immutable).To(BeEmpty(), "the Deployment should have left the work")
		Expect(s.body("Deployment")).To(ContainSubstring("agent:2"))
		Expect(console(s)).To(HavePrefix("Available: "))
	})
})

func TestAnyRunOfChangesEndsOnAWorkingAgent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := running()
		for _, step := range rapid.SliceOfN(rapid.SampledFrom([]string{"2", "3", "broken", "broken-too", "move", "wait", "crash", "retry"}), 1, 8).Draw(t, "steps") {
			switch step {
			case "move":
				s.configured(rapid.SampledFrom([]string{home, "team-blue"}).Draw(t, "namespace"))
			case "wait":
				s.now = s.now.Add(plan.DefaultPatience)
			case "crash":
				s.Since = nil
			case "retry":
				s.MCA.Annotations[plan.RetryAnnotation] += "+"
			default:
				s.with(manifests(tagged(step), crd))
			}
			s.run()
		}
		// A namespace that is wanted again during its cleanup takes a deadline of its own.
		s.overdue().overdue()
		g := NewWithT(t)
		g.Expect(s.at()).To(HaveLen(1))
		g.Expect(s.body("Deployment")).NotTo(ContainSubstring("broken"))
		g.Expect(s.fate(s.at()[0])).To(Equal("Holding"))
	})
}
