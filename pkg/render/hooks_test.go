package render_test

import (
	"fmt"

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
		Expect(out.Warnings).To(ConsistOf(And(MatchRegexp("Job .*setup"), ContainSubstring(events))))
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

	DescribeTable("keeps its name, and loses Helm's annotations and its TTL", func(events string, upgradeOnly bool) {
		hook := job(events, "tool:1", "k: v")
		Expect(hook).To(And(HaveField("Once", true), HaveField("UpgradeOnly", upgradeOnly)))
		Expect(hook.GetName()).To(Equal("setup"))
		Expect(hook.GetAnnotations()).To(BeEmpty())
		Expect(hook.Object["spec"]).NotTo(HaveKey("ttlSecondsAfterFinished"))
	}, Entry(nil, "post-install", false), Entry(nil, "pre-install, Pre-Upgrade", false), Entry(nil, "post-upgrade,post-rollback", true))

	It("has its turn by weight, then by name, then by kind", func() {
		marked := func(kind, name, weight string) string {
			return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: %q}}}", kind, name, weight)
		}
		var order []string
		for _, h := range rendered(fromManifests(
			marked("Pod", "a", "10"), marked("Pod", "b", "9"), marked("Pod", "c", "none"), marked("ServiceAccount", "c", ""), marked("Pod", "d", "-1"),
		)).Hooks {
			order = append(order, h.GetKind()+" "+h.GetName())
		}
		Expect(order).To(Equal([]string{"Pod d", "ServiceAccount c", "Pod c", "Pod b", "Pod a"}))
	})

	It("does not count towards the revision", func() {
		revision := func(image string) string {
			return rendered(fromManifests(configMap("a", "k: v"), hookJob("setup", "pre-upgrade", image))).Revision
		}
		Expect(revision("tool:1")).To(And(Not(BeEmpty()), Equal(revision("tool:2"))))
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

var _ = DescribeTable("An upgrade keeps a password that the chart", func(template string) {
	in := fromChart(files{"templates/all.yaml": configMap("a", "revision: '{{ .Release.Revision }}'") + "---\n" + template})
	installed := rendered(in)
	in.Generated, in.Release = installed.Generated, 2
	Expect(object(rendered(in), "Secret", "login").Object["data"]).To(And(HaveKeyWithValue("password", Not(BeEmpty())), Equal(object(installed, "Secret", "login").Object["data"])))
},
	Entry("makes on every render", `{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {password: {{ randAlphaNum 9 | b64enc }} } }`),
	Entry("renders only on an install", `{{ if .Release.IsInstall }}{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {password: {{ randAlphaNum 9 | b64enc }} } }{{ end }}`),
	Entry("looks up", `{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {password:
  {{ if .Release.IsUpgrade }}{{ (lookup "v1" "Secret" .Release.Namespace "login").data.password }}{{ else }}{{ randAlphaNum 9 | b64enc }}{{ end }} } }`),
)
