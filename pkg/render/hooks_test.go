package render_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/addon"
)

func hookJob(name, events, image string) string {
	return fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata: {name: %s, annotations: {helm.sh/hook: %q, helm.sh/hook-delete-policy: hook-succeeded}}
spec: {ttlSecondsAfterFinished: 0, template: {spec: {containers: [{name: run, image: %s}]}}}`, name, events, image)
}

var _ = Describe("A hook", func() {
	job := func(events, image, setting string) addon.Object {
		GinkgoHelper()
		return object(rendered(fromManifests(configMap("a", setting), hookJob("setup", events, image))), "Job", "setup")
	}

	DescribeTable("is left out, with a warning", func(events string) {
		out := rendered(fromManifests(configMap("a", "k: v"), hookJob("setup", events, "tool")))
		Expect(ids(out)).To(ConsistOf("ConfigMap team-blue/a"))
		Expect(out.Warnings).To(ConsistOf(And(ContainSubstring("Job setup"), ContainSubstring(events))))
	}, Entry(nil, "test"), Entry(nil, "test-success"), Entry(nil, "pre-delete,post-delete"), Entry(nil, "post-rollback"))

	DescribeTable("of OCM's is never installed, but its ServiceAccount is", func(mark string) {
		marked := func(version, kind string) string {
			return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: wipe, %s}}", version, kind, mark)
		}
		out := rendered(fromManifests(marked("batch/v1", "Job"), marked("v1", "Pod"), marked("v1", "ServiceAccount")))
		Expect(ids(out)).To(ConsistOf("ServiceAccount team-blue/wipe"))
		Expect(out.Warnings).To(And(HaveLen(2), HaveEach(ContainSubstring("pre-delete"))))
	},
		Entry(nil, "annotations: {addon.open-cluster-management.io/addon-pre-delete: null}"),
		Entry(nil, "annotations: {addon.open-cluster-management.io/addon-pre-delete: '', helm.sh/hook: post-install}"),
		Entry(nil, "labels: {addon.open-cluster-management.io/addon-pre-delete: ''}"),
		Entry(nil, "labels: {open-cluster-management.io/addon-pre-delete: ''}"),
	)

	DescribeTable("runs once for each change that concerns it", func(events string, again, upgradeOnly bool) {
		first := job(events, "tool:1", "k: v")
		Expect(first).To(And(HaveField("Once", true), HaveField("UpgradeOnly", upgradeOnly)))
		Expect(first.GetAnnotations()).To(BeEmpty())
		Expect(first.Object["spec"]).NotTo(HaveKey("ttlSecondsAfterFinished"))
		Expect(job(events, "tool:1", "k: v").GetName()).To(Equal(first.GetName()))
		Expect(job(events, "tool:1", "k: w").GetName() != first.GetName()).To(Equal(again), "after the agent changed") //nolint:ginkgolinter // It asserts an equivalence.
		Expect(job(events, "tool:2", "k: v").GetName() != first.GetName()).To(Equal(again), "after the hook changed")  //nolint:ginkgolinter // It asserts an equivalence.
	},
		Entry(nil, "post-install", false, false),
		Entry(nil, "pre-install, Pre-Upgrade", true, false),
		Entry(nil, "post-upgrade,post-rollback", true, true),
	)

	It("does not count towards the revision", func() {
		revision := func(image string) string {
			return rendered(fromManifests(configMap("a", "k: v"), hookJob("setup", "pre-upgrade", image))).Revision
		}
		Expect(revision("tool:1")).To(And(Not(BeEmpty()), Equal(revision("tool:2"))))
	})

	It("keeps a name that is a valid label", func() {
		out := rendered(fromManifests(hookJob(strings.Repeat("a", 53)+".bbbbbbbbb", "pre-upgrade", "tool")))
		Expect(out.Objects[0].GetName()).To(MatchRegexp(`^a{53}-[0-9a-f]{8}$`))
	})

	It("has ordinary supporting objects, which two hooks may share", func() {
		const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: setup, annotations: {helm.sh/hook: %s}}}"
		out := rendered(fromManifests(fmt.Sprintf(account, "pre-upgrade"), fmt.Sprintf(account, "post-install")))
		Expect(out.Objects).To(ConsistOf(And(HaveField("Once", false), HaveField("UpgradeOnly", false))))
	})

	It("is not needed for a Job to lose its TTL", func() {
		plain := job("", "tool", "k: v")
		Expect(plain.Once).To(BeFalse())
		Expect(plain.Object["spec"]).NotTo(HaveKey("ttlSecondsAfterFinished"))
	})
})
