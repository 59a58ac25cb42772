package plan_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/plan"
)

// hook returns a Job whose image is named after it, so that "slow" and "broken" in its name have their effect.
func hook(name, events string, weight int, policy string) string {
	return fmt.Sprintf(`{"apiVersion":"batch/v1","kind":"Job","metadata":{"name":%q,"namespace":"agent-system","annotations":{
		"helm.sh/hook":%q,"helm.sh/hook-weight":"%d","helm.sh/hook-delete-policy":%q}},
		"spec":{"template":{"spec":{"containers":[{"name":"hook","image":"example.test/%[1]s"}]}}}}`, name, events, weight, policy)
}

var _ = Describe("Hooks", func() {
	all := []string{
		hook("a-heavy", "pre-install,pre-upgrade", 10, "hook-succeeded"), hook("z-slow", "pre-install,pre-upgrade", 9, ""),
		hook("seed", "post-install", 0, "hook-succeeded"), hook("verify", "post-upgrade", 0, "hook-succeeded"),
		hook("drain", "pre-delete", 0, ""), hook("farewell", "post-delete", 0, ""),
	}
	version := func(tag string) *scene { return newScene().with(manifests(append(all, tagged(tag))...)) }

	It("run one by one, by weight, around the objects", func() {
		s := version("1")
		s.slow = true
		Expect(s.run().started).To(Equal([]string{"z-slow"}))
		Expect(s.at()).To(BeEmpty())
		Expect(s.snapshot().Stage()).To(HaveField("Name", "pre-install hook Job z-slow"))

		s.slow, s.fields[".readyReplicas"] = false, ""
		Expect(s.run().started).To(Equal([]string{"z-slow", "a-heavy"}))
		Expect(s.at()).To(ConsistOf(home))

		clear(s.fields)
		Expect(s.run().started).To(Equal([]string{"z-slow", "a-heavy", "seed"}))
		Expect(s.body("Job")).To(And(ContainSubstring("z-slow"), Not(ContainSubstring("seed")), Not(ContainSubstring("a-heavy"))))
		Expect(s.snapshot().Stage()).To(BeZero())
	})

	It("run for an upgrade, and not for a restart, a reapply or a new Kubernetes", func() {
		s := version("1").run()
		s.started, s.planner, s.Since = nil, &plan.Planner{}, nil
		s.MCA.Annotations[plan.RetryAnnotation], s.ManagedCluster.Status.Version.Kubernetes = "now", "v1.40.0"
		Expect(s.run().started).To(BeEmpty())

		s.with(version("2").Addon.Content)
		Expect(s.next().Intent.Stages()).To(Equal([]string{
			"pre-upgrade hook Job z-slow", "pre-upgrade hook Job a-heavy", "objects, until healthy", "post-upgrade hook Job verify", "prune",
		}))
		Expect(s.run().started).To(Equal([]string{"z-slow", "a-heavy", "verify"}))
	})

	It("do not run for a render that changed although nobody asked", func() {
		s := newScene().with(chart(tagged("{{ .Capabilities.KubeVersion.Minor }}") + "\n---\n" + hook("migrate", "pre-upgrade", 0, ""))).run()
		s.ManagedCluster.Status.Version.Kubernetes = "v1.40.0"
		Expect(s.run().body("Deployment")).To(ContainSubstring("agent:40"))
		Expect(s.started).To(BeEmpty())
	})

	It("do not run again after a restore", func() {
		s := version("1").run()
		s.works, s.started = nil, nil
		Expect(s.run().at()).To(ConsistOf(home))
		Expect(s.started).To(BeEmpty())
	})

	It("of an install run on a move, and those of an uninstall do not", func() {
		s := version("1").run()
		s.started = nil
		Expect(s.configured("team-blue").run().started).To(Equal([]string{"z-slow", "a-heavy", "seed"}))
	})

	It("that fail leave the old version running, until someone asks again", func() {
		s := running().with(manifests(tagged("2"), crd, hook("broken", "pre-upgrade", 0, "hook-failed"))).overdue()
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
		Expect(s.body("Job")).To(BeEmpty(), "its policy deletes it")
		Expect(s.started).To(HaveLen(1))

		s.MCA.Annotations[plan.RetryAnnotation] = "now"
		Expect(s.run().started).To(HaveLen(2))
	})

	It("are not interrupted by the next change", func() {
		s := version("1").run()
		s.slow = true
		s.with(version("2").Addon.Content).run().with(manifests(tagged("3"))).run().after(time.Minute)
		Expect(s.body("Job")).To(ContainSubstring("z-slow"))
		Expect(s.body("Deployment")).To(ContainSubstring("agent:1"))
		s.slow = false
		Expect(s.run().body("Deployment")).To(ContainSubstring("agent:3"))
	})

	It("see a true .Release", func() {
		template := tagged("{{ .Release.IsUpgrade }}-{{ .Release.Revision }}-VERSION")
		s := newScene()
		for _, want := range []string{"false-1-a", "true-2-b", "true-3-c"} {
			s.with(chart(strings.Replace(template, "VERSION", want[len(want)-1:], 1))).run()
			s.planner = &plan.Planner{}
			Expect(s.run().body("Deployment")).To(ContainSubstring("agent:" + want))
		}
	})
})

var _ = Describe("A completed Job that is no hook", func() {
	job := func(tag string) string { return hook("seed", "", 0, "") + "\n---\n" + tagged(tag) }

	It("is left as it is by a config edit", func() {
		s := newScene().with(manifests(job("1"))).configured(home).run()
		s.Configs[place].Spec.ProxyConfig.HTTPProxy = "http://proxy.test"
		Expect(s.run().body("Deployment")).To(ContainSubstring("proxy.test"))
		Expect(console(s)).To(And(HavePrefix("Available: "), ContainSubstring("Job agent-system/seed has completed, and is not run again")))
	})
})
