package plan_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	crdWork = "berth.agent.crds.0"
	marked  = `"addon.berth.dev/agent":"true"`
)

// annotated gives an object these annotations, as members of a JSON object.
func annotated(object, annotations string) string {
	return strings.Replace(object, `"metadata":{`, `"metadata":{"annotations":{`+annotations+`},`, 1)
}

// withFields gives the CRD's version a schema.
func withFields(names ...string) string {
	fields := `"` + strings.Join(names, `":{"type":"string"},"`) + `":{"type":"string"}`
	return strings.Replace(crd, `"served":true`, `"served":true,"schema":{"openAPIV3Schema":{"properties":{"spec":{"properties":{`+fields+`}}}}}`, 1)
}

func versioned(version string, documents ...string) *addon.Content {
	content := chart(strings.Join(documents, "\n---\n"))
	content.Chart.Metadata.Version, content.Digest = version, version+strings.Join(documents, "")
	return content
}

// tally runs to rest, and returns every write on the way.
func (s *scene) tally() (all []string) {
	for {
		for _, w := range s.works {
			s.answer(w)
		}
		if all = append(all, writes(s.next())...); !s.pass() {
			return all
		}
	}
}

func roles(s *scene) (found []work.Role) {
	for _, seen := range s.snapshot().Works {
		found = append(found, seen.Role())
	}
	return found
}

var _ = Describe("The look", func() {
	It("costs an install two writes, and an edit none", func() {
		s := newScene().configured(home)
		Expect(s.tally()).To(HaveExactElements("create "+homeWork, "create "+lookWork, "replace "+homeWork, "create "+crdWork, "create "+agentWork, "delete "+lookWork, "annotate "+agentWork))

		s.Configs[place].Spec.ProxyConfig.HTTPProxy = "http://proxy.test"
		Expect(s.tally()).To(And(ContainElement("replace "+agentWork), Not(ContainElement(ContainSubstring(lookWork)))))
	})

	It("has no rights of its own, and marks nothing", func() {
		s := newScene()
		s.pass()
		Expect(s.work(lookWork).Spec.Executor.Subject.ServiceAccount).To(HaveField("Namespace", "berth.invalid"))
		Expect(string(s.work(lookWork).Spec.Workload.Manifests[0].Raw)).NotTo(ContainSubstring(marked))
		Expect(string(s.run().work(crdWork).Spec.Workload.Manifests[0].Raw)).To(ContainSubstring(marked))
	})

	It("stops an install whole at a user's object, names it, and goes on when that has gone", func() {
		s := newScene().with(manifests(deployment, crd, webhook, settings, hook("first", "pre-install", 0, ""))).having(settings).run()
		Expect(roles(s)).To(ConsistOf(work.Namespace, work.Look))
		Expect(console(s)).To(And(HavePrefix("Degraded: ConfigMap agent-system/settings exists"), ContainSubstring(plan.AdoptAnnotation), HaveSuffix("Nothing is installed yet.")))
		Expect(s.snapshot().Stage()).To(HaveField("Name", "look"))

		s.residents = nil
		Expect(console(s.run())).To(HavePrefix("Available: "))
		Expect(s.work(lookWork)).To(BeNil())
	})

	DescribeTable("stops a change before any of it is applied", func(change func(*scene)) {
		s := running()
		before := s.body("Deployment")
		change(s)
		Expect(console(s.run())).To(And(HavePrefix("Degraded: "), HaveSuffix("The previous configuration is still running.")))
		Expect(s.body("Deployment")).To(Equal(before))
		Expect(s.started).To(BeEmpty())
	},
		Entry("an upgrade", func(s *scene) { s.with(manifests(tagged("2"), crd, settings)).having(settings) }),
		Entry("a move", func(s *scene) { s.configured("blue").having(strings.ReplaceAll(deployment, home, "blue")) }),
		Entry("for a hook that comes last", func(s *scene) {
			s.with(manifests(tagged("2"), hook("first", "pre-upgrade", 0, ""), hook("last", "post-upgrade", 0, ""))).having(hook("last", "", 0, ""))
		}),
		Entry("for a version that the cluster lacks", func(s *scene) {
			s.with(manifests(strings.Replace(deployment, "apps/v1", "apps/v1beta2", 1), crd)).unserved = []string{"apps/v1beta2/Deployment"}
			s.run().after(time.Minute)
		}),
	)

	It("does not trust a cluster that is offline", func() {
		s := newScene()
		s.pass()
		s.answer(s.work(lookWork))
		s.ManagedCluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionUnknown}}
		Expect(roles(s.run())).To(ConsistOf(work.Namespace, work.Look))
	})

	It("grants no more than reading until it has its answers", func() {
		s := newScene().with(manifests(deployment, `{"apiVersion":"networking.k8s.io/v1","kind":"IngressClass","metadata":{"name":"agent"}}`))
		s.unreadable = "IngressClass"
		Expect(s.run().work(rightsWork).Annotations).To(HaveKeyWithValue("berth.dev/grants", ContainSubstring(`"verbs":["get"]`)))
		s.unreadable = ""
		Expect(s.run().body("IngressClass")).NotTo(BeEmpty())
	})

	It("goes back without an object whose name a user has taken meanwhile", func() {
		s := newScene().with(manifests(deployment, webhook)).run().with(manifests(tagged("broken"))).run().having(webhook).overdue()
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
		Expect(s.body("ValidatingWebhookConfiguration")).To(BeEmpty())

		s.residents = nil
		Expect(s.run().body("ValidatingWebhookConfiguration")).NotTo(BeEmpty())
	})

	It("goes back from a move while a user's object holds the next change up", func() {
		s := running().with(manifests(tagged("broken"), crd)).configured("team-blue").run()
		s.having(webhook).with(manifests(tagged("2"), crd, webhook)).run()
		Expect(console(s)).To(ContainSubstring("ValidatingWebhookConfiguration"))
		Expect(s.overdue().at()).To(ConsistOf(home))
	})

	It("starts no delete hook over a user's Job", func() {
		s := newScene().with(manifests(deployment, hook("drain", "pre-delete", 0, ""))).run().having(hook("drain", "", 0, "")).uninstalled().run()
		Expect(s.started).To(BeEmpty())
		Expect(s.at()).To(ConsistOf(home))
	})

	It("asks for an own resource once its CRD is there", func() {
		const thing = `{"apiVersion":"agent.test/v1","kind":"Thing","metadata":{"name":"main","namespace":"agent-system"}}`
		s := newScene().with(manifests(deployment, crd, thing))
		s.unserved = []string{"agent.test/v1/Thing"}
		Expect(s.run().at()).To(ConsistOf(home))
		Expect(s.body("Thing")).To(BeEmpty())

		s.unserved = nil
		Expect(console(s.having(thing).run())).To(HavePrefix("Degraded: Thing agent-system/main exists"))
	})

	Describe("finds another addon's object", func() {
		beside := func(object string) *scene {
			s := newScene().with(manifests(object, strings.Replace(deployment, `"name":"agent"`, `"name":"second"`, 1)))
			s.Addon.Name, s.works = "second", newScene().with(manifests(deployment, settings)).run().works
			return s.run()
		}

		It("and shares it if it is equal, until one would change it", func() {
			s := beside(annotated(settings, `"other":"label"`))
			Expect(console(s)).To(HavePrefix("Available: "))
			s.with(manifests(strings.Replace(settings, `"b"`, `"c"`, 1)))
			Expect(console(s.run())).To(HavePrefix("Degraded: ConfigMap agent-system/settings belongs to the addon agent"))
		})

		DescribeTable("and stops, even with consent", func(object, why string) {
			s := beside(object)
			s.MCA.Annotations[plan.AdoptAnnotation] = "true"
			Expect(console(s.run())).To(ContainSubstring("belongs to the addon agent, which " + why))
		},
			Entry("if it differs", strings.Replace(settings, `"b"`, `"c"`, 1), "ships it with other content"),
			Entry("if only one keeps it", annotated(settings, `"helm.sh/resource-policy":"keep"`), "does not agree on whether it is kept"),
		)
	})

	DescribeTable("finds a CRD", func(resident string, written bool, shown string) {
		s := newScene().with(manifests(deployment, withFields("size", "tier"))).having(resident).run()
		Expect(s.work(crdWork) != nil).To(Equal(written))
		Expect(console(s)).To(ContainSubstring(shown))
		Expect(s.after(time.Hour).tally()).To(BeEmpty())
	},
		Entry("of its own", annotated(withFields("size"), marked), true, "Available: "),
		Entry("of its own with one more field", annotated(withFields("size", "tier", "days"), marked), false, "is used as it is"),
		Entry("of its own with another field", annotated(withFields("days"), marked), false, "is used as it is"),
		Entry("of someone else's", withFields("size"), false, "is used as it is"),
		Entry("of someone else's, without the version", strings.Replace(crd, `"name":"v1"`, `"name":"v2"`, 1), false, "does not serve all the versions"),
	)

	DescribeTable("leaves a CRD that has more fields when no version tells which source is the later", func(source func(...string) *addon.Content) {
		s := newScene().with(source(deployment, withFields("size"))).run().with(source(tagged("2"), withFields("size", "tier"))).run()
		s.having(annotated(withFields("size", "tier"), marked)).with(source(deployment, withFields("size"))).run()
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
		Expect(string(s.work(crdWork).Spec.Workload.Manifests[0].Raw)).To(ContainSubstring("tier"))

		delete(s.work(crdWork).Annotations, "berth.dev/crd-fields")
		Expect(string(s.run().work(crdWork).Spec.Workload.Manifests[0].Raw)).NotTo(ContainSubstring("tier"))
	},
		Entry("in manifests", manifests),
		Entry("in a chart", func(texts ...string) *addon.Content { return versioned("1.0.0", texts...) }),
	)

	It("leaves the CRDs of a later version when the chart goes back to an earlier one", func() {
		s := newScene().with(versioned("1.0.0", deployment, withFields("size"))).run().with(versioned("1.10.0", tagged("2"), withFields("size", "tier"))).run()
		s.having(annotated(withFields("size", "tier"), marked)).with(versioned("1.9.0", deployment, withFields("size"))).run()
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
		Expect(string(s.work(crdWork).Spec.Workload.Manifests[0].Raw)).To(ContainSubstring("tier"))

		Expect(s.with(versioned("2.0.0", deployment, withFields("days"))).run().work(lookWork)).To(BeNil())
		Expect(string(s.work(crdWork).Spec.Workload.Manifests[0].Raw)).To(ContainSubstring("days"))
	})
})
