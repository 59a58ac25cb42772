package plan_test

import (
	"encoding/json"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/render"
)

// byTag puts the value tag into its Deployment's image, and fails on one that ends in "bad".
const byTag = `{{ if hasSuffix "bad" .Values.tag }}{{ fail .Values.tag }}{{ end }}
{apiVersion: apps/v1, kind: Deployment, metadata: {name: agent}, spec: {template: {spec: {containers: [{name: agent, image: "example.test/agent:{{ .Values.tag }}"}]}}}}`

// reading gives the cluster a Secret with that tag, or none for "".
func (s *scene) reading(tag string) *scene {
	ref := addon.ValuesReference{Kind: addon.SecretValues, Name: "login", Namespace: addon.ClusterNamespace}
	s.Addon.ValuesFrom, s.Sources = []addon.ValuesReference{ref}, resolve.NewSources("berth")
	source := resolve.SourceOf(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.Cluster, Name: ref.Name, Labels: map[string]string{addon.ValuesLabel: "true"}},
		StringData: map[string]string{"values.yaml": "tag: " + tag},
	})
	if s.Sources.Read[resolve.PlaceOf(ref)] = true; tag != "" {
		s.Sources.Objects[source.SourceID] = source
	}
	return s
}

func (s *scene) reasonOf(condition string) plan.Reason {
	return plan.Reason(meta.FindStatusCondition(s.MCA.Status.Conditions, condition).Reason)
}

// told joins all that people are told, and the state.
func (s *scene) told() string {
	return fmt.Sprint(s.MCA.Status, s.events, s.work(agentWork).Annotations[stored.StateKey])
}

type countingRenderer struct{ renders int }

func (c *countingRenderer) Render(in render.Input) (render.Output, error) {
	c.renders++
	return render.Render(in)
}
func (*countingRenderer) UsesClusterName(render.Input) (bool, error) { return false, nil }
func (*countingRenderer) Await(render.Input, <-chan struct{}) error  { return nil }

var _ = Describe("Values from a Secret", func() {
	var s *scene
	BeforeEach(func() { s = newScene().with(chart(byTag)).reading("sesame-1").run() })

	It("follow it, and stay when it goes", func() {
		Expect(s.reading("sesame-2").run().body("Deployment")).To(ContainSubstring("agent:sesame-2"))
		Expect(s.work(agentWork).Annotations[stored.StateKey]).To(ContainSubstring(`"number":2`), "that is an upgrade")

		Expect(writes(s.reading("").next())).To(BeEmpty())
		Expect(s.after(time.Hour).reasonOf("Degraded")).To(Equal(plan.ValuesNotFound))
		Expect(s.body("Deployment")).To(ContainSubstring("agent:sesame-2"))
	})

	It("are hidden in a chart's error, in a failed upgrade and in the list of values", func() {
		Expect(s.reading("sesame-bad").run().told()).To(And(ContainSubstring("RenderFailed"), ContainSubstring("(hidden)"), Not(ContainSubstring("sesame"))))
		Expect(s.reading("sesame-broken").run().after(time.Hour).after(time.Minute).told()).To(And(ContainSubstring("RolledBack"), Not(ContainSubstring("sesame"))))

		choice, _ := plan.Choose(s.snapshot())
		values, _, _ := s.planner.Values(s.snapshot(), choice)
		Expect(json.Marshal(values)).To(MatchJSON(`[{"path": "tag", "value": "(hidden)", "from": "key values.yaml of Secret edge/login"}]`))
	})

	It("are hidden in Berth's own sentences, when the chart has made a name of them", func() {
		s.with(chart(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: "{{ .Values.tag }}"}, spec: {template: {spec: {containers: [{name: a, image: broken}]}}}}`)).run()
		Expect(fmt.Sprint(s.MCA.Status)).To(And(ContainSubstring("Deployment agent-system/(hidden)"), Not(ContainSubstring("sesame"))))
	})

	It("stay hidden for as long as the works hold them", func() {
		s.reading("").Addon.ValuesFrom = nil
		Expect(s.snapshot().Secrets(nil).Hide("cannot pull example.test/agent:sesame-1")).To(Equal("cannot pull (hidden)"))
	})

	It("are rendered once for clusters that have equal ones", func() {
		counter, other := &countingRenderer{}, newScene().with(chart(byTag))
		other.planner.SetRenderer(counter)
		for _, cluster := range []string{"east", "west"} {
			other.Cluster, other.MCA.Namespace = cluster, cluster
			Expect(other.reading("sesame-1").next().Intent).NotTo(BeNil())
		}
		Expect(counter.renders).To(Equal(1))
	})
})

var _ = Describe("A dependency", func() {
	var s *scene
	available := func(is bool) *scene {
		s.Dependencies = resolve.Dependencies{"db": {Registered: true, Installed: true, Available: is}}
		return s
	}
	BeforeEach(func() {
		s = newScene().with(chart(byTag)).reading("first")
		s.Addon.DependsOn = []string{"db"}
	})

	It("holds the install for any length of time, with nothing written", func() {
		Expect(available(false).run().after(time.Hour).works).To(BeEmpty())
		Expect([]plan.Reason{s.reasonOf("Available"), s.reasonOf("Degraded")}).To(Equal([]plan.Reason{plan.WaitingForDependency, plan.AsExpected}))
		Expect(resolve.DependencyOf(s.CMA, s.MCA).DependsOn).To(Equal([]string{"db"}))

		Expect(available(true).run().reasonOf("Available")).To(Equal(plan.AgentReady))
	})

	It("that ails takes no upgrade back, and the deadline starts when it has recovered", func() {
		available(true).run()
		Expect(available(false).reading("broken").run().after(time.Hour).after(time.Hour).body("Deployment")).To(ContainSubstring("agent:broken"))
		Expect(available(true).run().after(4 * time.Minute).body("Deployment")).To(ContainSubstring("agent:broken"))
		Expect(s.after(2 * time.Minute).after(time.Minute).body("Deployment")).To(ContainSubstring("agent:first"))
	})

	It("that ails does not hold up the works' return after a restore", func() {
		available(true).run().works = nil
		Expect(available(false).run().at()).To(ConsistOf(home))
	})
})
