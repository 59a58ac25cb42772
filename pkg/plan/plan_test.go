package plan_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

var _ = Describe("An install", func() {
	It("writes the objects once the cluster has the CRDs, and then nothing", func() {
		s := newScene().with(manifests(deployment, crd, webhook))
		Expect(writes(s.next())).To(Equal([]string{"create " + homeWork, "create " + lookWork}))
		s.step()
		s.answer(s.work(lookWork))
		Expect(writes(s.next())).To(Equal([]string{"create " + rightsWork, "create berth.agent.crds.0"}))
		s.offline = true
		Expect(s.run().at()).To(BeEmpty())

		s.offline = false
		Expect(s.run().at()).To(ConsistOf(home))
		s.planner, s.Since = &plan.Planner{}, nil
		Expect(s.pass()).To(BeFalse(), "a restarted manager has nothing to write")
	})

	It("gives the namespace work to the CMA and the rest to the MCA, blocking neither", func() {
		s := running()
		Expect(s.work(homeWork).OwnerReferences).To(ConsistOf(And(HaveField("UID", s.CMA.UID), HaveField("BlockOwnerDeletion", BeNil()))))
		Expect(s.work(agentWork).OwnerReferences).To(ConsistOf(And(HaveField("UID", s.MCA.UID), HaveField("BlockOwnerDeletion", BeNil()))))
	})

	DescribeTable("waits for a work that is still being deleted",
		func(name string, meanwhile ...string) {
			s := newScene().with(manifests(deployment, crd, webhook)).run()
			s.works = []*workv1.ManifestWork{s.work(homeWork), s.work(name)}
			Expect(writes(s.next())).To(ContainElement("create " + lookWork))

			s.work(name).DeletionTimestamp = &metav1.Time{Time: s.now}
			Expect(writes(s.next())).To(ConsistOf(meanwhile))
		},
		Entry("an agent work, and grants the rights that its deletion needs", agentWork, "create "+rightsWork),
		Entry("the rights work, which could record no new grant", rightsWork),
	)

	It("cancels its own sweep, and deploys nothing until that has stopped", func() {
		s := running().uninstalled().run()
		Expect(s.fate(home)).To(Equal("Sweeping"))

		s.MCA.DeletionTimestamp, s.offline = nil, true
		Expect(s.run().fate(home)).To(Equal("Cancelling"))
		Expect(s.at()).To(BeEmpty())

		s.offline = false
		Expect(s.run().at()).To(ConsistOf(home))
	})

	It("waits for another addon's sweep, and then holds that addon's off", func() {
		other := running().uninstalled().run()
		s := newScene()
		s.Addon.Name, s.works = "second", other.works
		Expect(writes(s.next())).To(ConsistOf("create berth.second.look.0"))

		first := running()
		s.works = first.works
		s.with(manifests(strings.Replace(deployment, `"name":"agent"`, `"name":"second"`, 1)))
		first.works = s.run().works
		Expect(first.uninstalled().run().fate(home)).To(Equal("Holding"))
	})
})

var _ = Describe("A move", func() {
	It("claims the destination, swaps the agent, and only then sweeps", func() {
		s := running().configured("team-blue")
		s.offline = true
		Expect(s.run().at()).To(ConsistOf(home))
		Expect(s.fate("team-blue")).To(Equal("Claiming"))

		s.offline = false
		Expect(s.run().at()).To(ConsistOf("team-blue"))
		Expect(s.fate(home)).To(Equal("Sweeping"))
		Expect(s.work("berth.agent.crds.0").Generation).To(BeEquivalentTo(1))
		Expect(s.MCA.Annotations).To(HaveKeyWithValue(plan.InstalledInAnnotation, "team-blue"))
	})

	DescribeTable("is held, and says so, until it is allowed",
		func(prepare func() *scene, from string, hold plan.Hold) {
			for _, allow := range []func(*scene) map[string]string{
				func(s *scene) map[string]string { return s.MCA.Annotations }, func(s *scene) map[string]string { return s.CMA.Annotations },
			} {
				s := prepare().configured("team-blue").run()
				Expect(s.at()).To(ConsistOf(from))
				Expect(console(s)).To(And(HavePrefix("Available: "), ContainSubstring(hold.Explain()), ContainSubstring(plan.AllowMoveAnnotation)))

				allow(s)[plan.AllowMoveAnnotation] = "true"
				Expect(s.run().at()).To(ConsistOf("team-blue"))
				Expect(console(s)).NotTo(ContainSubstring("held"))
			}
		},
		Entry("after a takeover", func() *scene { return newScene().inheriting() }, home, plan.HoldTakeover),
		Entry("after a restore", func() *scene {
			s := newScene().configured("team-red").run()
			s.works = nil
			return s
		}, "team-red", plan.HoldRestore),
		Entry("for a volume claim", func() *scene { return newScene().with(manifests(deployment, claim)).run() }, home, plan.HoldClaims),
	)

	It("is no longer held once the config has agreed with a takeover", func() {
		Expect(newScene().inheriting().run().configured("team-blue").run().at()).To(ConsistOf("team-blue"))
	})
})

var _ = Describe("A takeover", func() {
	It("changes nothing else, even for an uninstall, until the Namespace is out of the work's hands", func() {
		for _, s := range []*scene{newScene().inheriting(), newScene().inheriting().uninstalled()} {
			Expect(writes(s.next())).To(ConsistOf("protect " + oldWork))
			s.offline = true
			Expect(s.run().works).To(ConsistOf(HaveField("Generation", int64(2))))
			Expect(s.next().Report.Unprotected).To(Equal(1))
		}
	})

	It("keeps the agent in its work, and never sweeps its namespace", func() {
		s := newScene().with(manifests(deployment, crd, webhook)).inheriting().run()
		Expect(s.work(agentWork)).To(BeNil())
		Expect(work.Observe(s.work(oldWork)).Entries).To(ConsistOf(HaveField("ID.Kind", "Deployment"), HaveField("ID.Kind", "ValidatingWebhookConfiguration")))
		Expect(s.uninstalled().run().fate(home)).To(ContainSubstring("existed before"))
	})
})

var _ = Describe("The cleanup policy", func() {
	const never = "the cleanup policy is Never"
	DescribeTable("comes from the definition, then the config, then the MCA",
		func(defined, onConfig, onMCA, want string) {
			s := newScene().configured("")
			s.Addon.Cleanup.Policy = addon.CleanupPolicy(defined)
			for _, set := range []struct {
				on    map[string]string
				value string
			}{{s.Configs[place].Annotations, onConfig}, {s.MCA.Annotations, onMCA}} {
				if set.value != "" {
					set.on[plan.CleanupAnnotation] = set.value
				}
			}
			s.run()
			s.MCA, s.Configs = nil, nil
			Expect(s.run().fate(home)).To(ContainSubstring(want))
		},
		EntryDescription("%s, %q, %q"),
		Entry(nil, "IfCreatedAndUnused", "", "", "Sweeping"),
		Entry(nil, "Never", "", "", never),
		Entry(nil, "IfCreatedAndUnused", "Never", "", never),
		Entry(nil, "Never", "IfCreatedAndUnused", "", "Sweeping"),
		Entry(nil, "IfCreatedAndUnused", "Never", "IfCreatedAndUnused", "Sweeping"),
		Entry(nil, "IfCreatedAndUnused", "IfCreatedAndUnused", "Never", never),
	)

	DescribeTable("is heard when it is set and the addon deleted in one go",
		func(value string) {
			s := running().uninstalled()
			s.MCA.Annotations[plan.CleanupAnnotation] = value
			Expect(s.run().fate(home)).To(ContainSubstring(never))
		},
		Entry("Never", "Never"), Entry("misspelt", "never"),
	)

	It("is heard from a new definition that cannot be installed", func() {
		s := newScene().configured("").run()
		s.Addon.Cleanup.Policy, s.Addon.DependsOn = addon.Never, []string{"unknown"}
		s.run().MCA = nil
		Expect(s.run().fate(home)).To(ContainSubstring(never))
	})

	DescribeTable("of the definition yields during an uninstall",
		func(change func(*scene)) {
			s := newScene().configured("")
			s.Addon.Cleanup.Policy, s.Configs[place].Annotations[plan.CleanupAnnotation] = addon.Never, string(addon.IfCreatedAndUnused)
			change(s.run().uninstalled())
			Expect(s.run().fate(home)).To(Equal("Sweeping"))
		},
		Entry("to the config's", func(*scene) {}),
		Entry("to that of a config that has just gone", func(s *scene) { s.Configs = nil }),
		Entry("to the MCA's", func(s *scene) {
			s.configured("").MCA.Annotations[plan.CleanupAnnotation] = string(addon.IfCreatedAndUnused)
		}),
	)

	It("still protects a namespace when the config that said Never is withdrawn", func() {
		s := newScene().configured("team-blue")
		s.Configs[place].Annotations[plan.CleanupAnnotation] = "Never"
		Expect(s.run().configured("").run().fate("team-blue")).To(ContainSubstring(never))
	})
})

var _ = Describe("An uninstall", func() {
	It("has every step that removes something confirmed against the hub", func() {
		s, confirmed := running().uninstalled(), 0
		for next := s.next(); len(next.Steps) > 0; next = s.next() {
			Expect(next.Confirm).To(BeTrue(), strings.Join(writes(next), ", "))
			confirmed++
			s.pass()
		}
		Expect(confirmed).To(Equal(2))
	})

	It("starts no sweep while a terminating work has objects in the namespace", func() {
		s := running().uninstalled()
		s.work(agentWork).DeletionTimestamp = &metav1.Time{Time: s.now}
		Expect(s.run().fate(home)).To(Equal("Holding"))
	})

	It("starts none when the cluster is detached or the CMA deleted", func() {
		detached, removed := running().uninstalled(), running().uninstalled()
		detached.ManagedCluster, removed.CMA = nil, nil
		Expect(detached.run().fate(home)).To(ContainSubstring("detached"))
		Expect(removed.run().fate(home)).To(ContainSubstring("ClusterManagementAddOn was deleted"))
	})
})
