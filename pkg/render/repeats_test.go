package render_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Of differing copies", func() {
	copyWith := func(annotations, text string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {%s}}, data: {k: %s}}", annotations, text)
	}

	DescribeTable("the one that Helm writes last stays, with a warning", func(early, late string) {
		for _, documents := range [][]string{{copyWith(early, "early"), copyWith(late, "late")}, {copyWith(late, "late"), copyWith(early, "early")}} {
			out := rendered(fromManifests(documents...))
			Expect(out.Objects).To(HaveLen(1))
			Expect(data(out, "a")).To(HaveKeyWithValue("k", "late"))
			Expect(out.Warnings).To(ConsistOf(HavePrefix("ConfigMap team-blue/a has differing copies")))
		}
	},
		Entry(nil, "", "helm.sh/hook: post-install"),
		Entry(nil, "helm.sh/hook: pre-install", ""),
		Entry(nil, "helm.sh/hook: post-upgrade", ""),
		Entry(nil, "helm.sh/hook: pre-install, helm.sh/hook-weight: '9'", "helm.sh/hook: post-install"),
		Entry(nil, "helm.sh/hook: pre-install, helm.sh/hook-weight: '9'", "helm.sh/hook: pre-install, helm.sh/hook-weight: '10'"),
	)

	It("any one may ask that the object be kept", func() {
		out := rendered(fromManifests(copyWith("helm.sh/resource-policy: keep", "early"), copyWith("helm.sh/hook: post-install", "late")))
		Expect(out.Objects).To(ConsistOf(HaveField("Keep", true)))
	})

	It("of a hook Job, each runs", func() {
		out := rendered(fromManifests(hookJob("setup", "pre-install", "first"), hookJob("setup", "post-install", "second")))
		Expect(ids(out)).To(ConsistOf("Job team-blue/setup-hook-1", "Job team-blue/setup-hook-2"))
	})

	It("of a CRD, the same subchart's stays however the chart was loaded, unless a template has one", func() {
		chart := files{}
		for _, name := range []string{"a", "b", "c"} {
			chart["charts/"+name+"/Chart.yaml"] = "{apiVersion: v2, version: 1.0.0, name: " + name + "}"
			chart["charts/"+name+"/crds/w.yaml"] = widgets("{description: " + name + "}")
		}
		for range 10 {
			Expect(rendered(fromChart(chart)).Objects).To(Equal(rendered(fromManifests(widgets("{description: a}"))).Objects))
		}
		chart["templates/w.yaml"] = widgets("{description: own}")
		Expect(rendered(fromChart(chart)).Objects).To(Equal(rendered(fromManifests(widgets("{description: own}"))).Objects))
	})
})
