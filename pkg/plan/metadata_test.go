package plan_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
)

const (
	enforce           = "pod-security.kubernetes.io/enforce"
	labelledNamespace = `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"agent-system","labels":{"tier":"agents","` + enforce + `":"baseline"}}}`
)

func nodeAgent() *scene {
	s := newScene().with(manifests(deployment, labelledNamespace))
	s.Addon.Namespace.Labels = map[string]string{enforce: "privileged"}
	s.Addon.Namespace.Annotations = map[string]string{"example.test/note": "the agent's"}
	return s
}

func (s *scene) namespaceManifest() *unstructured.Unstructured {
	return must(manifest.Decode(s.work(homeWork).Spec.Workload.Manifests[0].Raw))[0]
}

var _ = Describe("The install namespace", func() {
	It("gets the definition's labels and annotations, over the chart's, before it gets the agent", func() {
		s := nodeAgent()
		Expect(writes(s.next())).To(ConsistOf("create "+homeWork, "create "+lookWork))
		s.pass()
		s.answer(s.work(lookWork))
		s.answer(s.work(homeWork))
		s.offline = true

		Expect(s.run().namespaceManifest().GetLabels()).To(Equal(map[string]string{enforce: "privileged", "tier": "agents"}))
		Expect(s.namespaceManifest().GetAnnotations()).To(Equal(s.Addon.Namespace.Annotations))
		Expect(s.at()).To(BeEmpty())

		s.offline = false
		Expect(s.run().at()).To(ConsistOf(home))
	})

	It("gets a new label before the release that needs it", func() {
		s := running()
		s.Addon = nodeAgent().Addon
		s.with(manifests(deployment, crd, webhook)).offline = true
		before := s.work(agentWork).Generation

		Expect(s.run().namespaceManifest().GetLabels()).To(HaveKey(enforce))
		Expect(s.work(agentWork).Generation).To(Equal(before))

		s.offline = false
		Expect(s.run().work(agentWork).Generation).To(BeNumerically(">", before))
	})

	It("goes without them if it was there before, and the status gives the commands, also once the agent is overdue", func() {
		const commands = "`kubectl label namespace agent-system --overwrite '" + enforce + "=privileged' 'tier=agents' && " +
			`kubectl annotate namespace agent-system --overwrite 'example.test/note=the agent'\''s'` + "`"
		s := nodeAgent()
		s.markers[home] = ""

		Expect(s.run().at()).To(ConsistOf(home))
		Expect(s.namespaceManifest()).To(And(HaveField("GetLabels()", BeEmpty()), HaveField("GetAnnotations()", BeEmpty())))
		state, shown := plan.Shown(s.MCA.Status.Conditions)
		Expect(state).To(Equal(plan.Available))
		Expect(shown.Message).To(ContainSubstring(commands))

		s.fields["readyReplicas"] = "0"
		state, shown = plan.Shown(s.run().after(time.Hour).MCA.Status.Conditions)
		Expect(state).To(Equal(plan.Degraded))
		Expect(shown.Message).To(ContainSubstring(commands))
	})
})
