package plan_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	byHelm = `"meta.helm.sh/release-name":"agent","meta.helm.sh/release-namespace":"agent-system"`
	// login has a generated password, and storedLogin is that Secret with the password "opensesame".
	login       = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"login","namespace":"agent-system"},"stringData":{"user":"app","password":"{{ randAlphaNum 20 }}"}}`
	storedLogin = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"login","namespace":"agent-system"},"type":"Opaque","data":{"user":"YXBw","password":"b3BlbnNlc2FtZQ=="}}`
)

// hooked makes an object a hook that stays.
func hooked(object, events string) string {
	return annotated(object, `"helm.sh/hook":"`+events+`"`)
}

func (s *scene) consenting() *scene {
	s.MCA.Annotations[plan.AdoptAnnotation] = "true"
	return s
}

// holders returns the entries that apply an object of the kind.
func (s *scene) holders(kind string) (entries []work.Entry) {
	for _, seen := range s.snapshot().Works {
		for _, entry := range seen.Entries {
			if entry.ID.Kind == kind && seen.Role() != work.Look {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

var _ = Describe("An adoption", func() {
	release := func(more ...string) *scene {
		return newScene().with(versioned("1.0.0", append(more, deployment, login)...)).having(annotated(deployment, byHelm), annotated(storedLogin, byHelm))
	}

	It("needs consent, and reads no password without it", func() {
		s := release().run()
		Expect(console(s)).To(ContainSubstring("belongs to the Helm release agent in namespace agent-system"))
		Expect(s.work(lookWork).Status.ResourceStatus.Manifests).NotTo(ContainElement(HaveField("StatusFeedbacks.Values", ContainElement(HaveField("Name", "Text0")))))
	})

	It("keeps the release's password, runs none of its hooks, and says how to retire Helm's record", func() {
		s := release(hook("seed", "post-install", 0, ""), hook("drain", "pre-delete", 0, "")).consenting().run()
		Expect(s.body("Secret")).To(ContainSubstring("opensesame"))
		Expect(console(s)).To(And(HavePrefix("Available: "), ContainSubstring("kubectl delete secret -n agent-system -l owner=helm,name=agent")))
		Expect(s.events).To(ContainElement(HaveField("Reason", plan.Adopted)))
		Expect(s.uninstalled().run().started).To(BeEmpty())
	})

	DescribeTable("stops whole if a part would be refused", func(ours, theirs, field string) {
		s := release(ours).having(theirs).consenting().run()
		Expect(roles(s)).To(ConsistOf(work.Namespace, work.Look))
		Expect(console(s)).To(ContainSubstring("another value for " + field + "."))
	},
		Entry(nil, `{"apiVersion":"apps/v1","kind":"DaemonSet","metadata":{"name":"node"},"spec":{"selector":{"matchLabels":{"a":"b"}}}}`,
			`{"apiVersion":"apps/v1","kind":"DaemonSet","metadata":{"name":"node","namespace":"agent-system"},"spec":{"selector":{"matchLabels":{"a":"b","c":"d"}}}}`, "spec.selector"),
		Entry(nil, database, strings.Replace(database, `"data"`, `"files"`, 1), "spec.volumeClaimTemplates"),
		Entry(nil, strings.Replace(claim, `}}`, `},"spec":{"resources":{"requests":{"storage":"900Mi"}}}}`, 1),
			strings.Replace(claim, `}}`, `},"spec":{"resources":{"requests":{"storage":"1Gi"}}}}`, 1), "spec.resources.requests.storage"),
		Entry(nil, settings, strings.Replace(settings, `"data":{"a":"b"}`, `"immutable":true,"data":{"a":"c"}`, 1), "data.a"),
		Entry(nil, crd, annotated(strings.Replace(storedLogin, "YXBw", "cm9vdA==", 1), byHelm), "data.user"),
		Entry(nil, crd, annotated(strings.Replace(storedLogin, `"user"`, `"token":"YQ==","user"`, 1), byHelm), "the keys of data"),
		Entry("in a long value", `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"keys"},"data":{"same":"`+noise(20_000)+`","store":"`+noise(20_000)+`AAAA"}}`,
			annotated(`{"apiVersion":"v1","kind":"Secret","metadata":{"name":"keys","namespace":"agent-system"},"type":"Opaque","data":{"same":"`+noise(20_000)+`","store":"`+noise(20_000)+`BBBB"}}`, byHelm), "data.store"),
		Entry("in a Secret that was a hook", crd, hooked(strings.Replace(storedLogin, "YXBw", "cm9vdA==", 1), "pre-install"), "data.user"),
	)

	It("owns what it took only once that is healthy, so that an uninstall before then deletes none of it", func() {
		s := release().with(versioned("1.0.0", tagged("broken"), login)).consenting().run()
		Expect(slices.Concat(s.holders("Deployment"), s.holders("Secret"))).To(HaveEach(HaveField("Orphaned", true)))

		s.with(versioned("1.0.1", deployment, login)).run()
		Expect(console(s)).To(HavePrefix("Available: "))
		Expect(slices.Concat(s.holders("Deployment"), s.holders("Secret"))).To(HaveEach(HaveField("Orphaned", false)))
	})

	It("leaves what it took when the change goes back", func() {
		s := running().consenting().having(settings).with(manifests(tagged("broken"), crd, settings)).overdue()
		Expect(s.body("ConfigMap")).To(BeEmpty())
		Expect(s.MCA.Status.Conditions).To(ContainElement(HaveField("Message", ContainSubstring("settings is no longer part of the addon, and was left on the cluster"))))
	})

	It("leaves what it took for a hook when the change is called off", func() {
		s := running().consenting().having(settings)
		s.with(manifests(tagged("2"), crd, hooked(settings, "pre-upgrade"), hook("broken", "pre-upgrade", 1, ""))).run()
		Expect(s.holders("ConfigMap")).To(ConsistOf(HaveField("Orphaned", true)))
		Expect(s.with(manifests(deployment, crd)).run().holders("ConfigMap")).To(BeEmpty())
	})

	It("takes the hooks that Helm left without more consent, but not after a move", func() {
		migrate := hook("migrate", "pre-upgrade", 0, "")
		s := newScene().having(annotated(deployment, byHelm), migrate).consenting().run()
		delete(s.MCA.Annotations, plan.AdoptAnnotation)
		Expect(s.with(manifests(tagged("2"), crd, migrate, hooked(settings, "pre-install"))).run().started).To(ConsistOf("migrate"))

		s.having(strings.ReplaceAll(hooked(settings, "pre-install"), home, "blue")).configured("blue").run()
		Expect(console(s)).To(HavePrefix("Degraded: ConfigMap blue/settings exists"))
	})
})

var _ = Describe("A generated password", func() {
	It("is what the cluster has after a restore or a reinstall, wherever the chart uses it", func() {
		const url = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"url"},"data":{"url":"db://app:{{ $p }}@db"}}`
		s := newScene().with(versioned("1.0.0", `{{ $p := randAlphaNum 20 }}`+deployment, url, strings.Replace(login, "randAlphaNum 20", "$p", 1)))
		Expect(s.having(annotated(storedLogin, marked)).run().body("Secret")).To(ContainSubstring("opensesame"))
		Expect(s.body("ConfigMap")).To(ContainSubstring("app:opensesame@db"))
	})

	It("is the one that was supplied, once nobody supplies it any more", func() {
		s := newScene().with(versioned("1.0.0", `{{ $unused := uuidv4 }}`+deployment, strings.Replace(login, "{{ randAlphaNum 20 }}", "opensesame", 1))).run()
		Expect(s.with(versioned("2.0.0", deployment, login)).run().body("Secret")).To(ContainSubstring("opensesame"))
	})
})

var _ = Describe("Handing an addon back", func() {
	It("removes the works only once the cluster has let go of every object, and runs no delete hook", func() {
		s := newScene().with(manifests(deployment, crd, webhook, hook("drain", "pre-delete", 0, ""))).run()
		s.MCA.Annotations[plan.HandBackAnnotation], s.offline = "true", true
		agent := s.work(agentWork)
		Expect(work.Observe(s.run().work(agentWork))).To(And(HaveField("OwnerReferences", BeEmpty()), HaveField("Entries", HaveEach(HaveField("Orphaned", true)))))

		s.offline = false
		Expect(s.run().works).To(BeEmpty())
		Expect(agent.Spec.Workload.Manifests).To(HaveEach(HaveField("Raw", ContainSubstring(`"addon.berth.dev/agent":"false"`))))
		Expect(s.fate(home)).To(ContainSubstring("handed back"))
		Expect(s.after(2 * plan.DefaultPatience).next().Report).To(And(HaveField("Reason", plan.HandedBack), HaveField("State", Not(Equal(plan.Degraded)))))
		Expect(s.uninstalled().run().started).To(BeEmpty())
	})

	It("has the previous manager's work let go of every object too", func() {
		s := newScene().inheriting()
		s.MCA.Annotations[plan.HandBackAnnotation] = "true"
		inherited := s.work(oldWork)
		Expect(s.run().work(oldWork)).To(BeNil())
		Expect(work.Observe(inherited).Entries).To(HaveEach(HaveField("Orphaned", true)))
	})

	It("leaves a Secret that so far only its hook has written", func() {
		s := running().with(manifests(tagged("2"), crd, hooked(storedLogin, "pre-upgrade"), hook("broken", "pre-upgrade", 1, ""))).run()
		works := slices.Clone(s.works)
		s.MCA.Annotations[plan.HandBackAnnotation], s.offline = "true", true
		Expect(s.run().holders("Secret")).To(ConsistOf(HaveField("Orphaned", true)))

		s.offline = false
		Expect(s.run().works).To(BeEmpty())
		s.works = works
		Expect(s.holders("Job")).To(ConsistOf(HaveField("Orphaned", false)))
		Expect(works).To(ContainElement(HaveField("Spec.Workload.Manifests", ConsistOf(
			HaveField("Raw", And(ContainSubstring(`"login"`), ContainSubstring(`"addon.berth.dev/agent":"false"`)))))))
	})
})
