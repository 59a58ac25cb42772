package plan_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/pkg/plan"
)

const withPassword = deployment + `
---
{"apiVersion":"v1","kind":"Secret","metadata":{"name":"login"},"data":{"password":{{ randAlphaNum 24 | b64enc | quote }}}}`

var _ = Describe("The render cache", func() {
	// rendered returns the address of a manifest, which is the same only if it came from the cache.
	rendered := func(s *scene, i int) *byte {
		GinkgoHelper()
		intent, trouble := s.planner.Intend(s.snapshot())
		Expect(trouble).NotTo(HaveOccurred())
		return &intent.Items[i].Raw[0]
	}

	It("shares a render between clusters, and a manifest between renders", func() {
		s := newScene()
		agent, definition := rendered(s, 0), rendered(s, 1)
		s.Cluster = "other"
		Expect(rendered(s, 0)).To(BeIdenticalTo(agent))
		s.configured("team-blue")
		Expect(rendered(s, 0)).NotTo(BeIdenticalTo(agent))
		Expect(rendered(s, 1)).To(BeIdenticalTo(definition))
	})

	It("gives each cluster its own render of a chart that reads the cluster's name", func() {
		s := newScene().with(chart(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"of-{{ .Values.clusterName }}"}}`))
		for _, s.Cluster = range []string{"north", "south", "north"} {
			intent, trouble := s.planner.Intend(s.snapshot())
			Expect(trouble).NotTo(HaveOccurred())
			Expect(intent.Items).To(ConsistOf(HaveField("ID.Name", "of-"+s.Cluster)))
		}
	})

	It("never gives one cluster another's generated secrets, and keeps each cluster's own", func() {
		secret := func(s *scene) string { return string(s.run().work(agentWork).Spec.Workload.Manifests[0].Raw) }
		first, second := newScene().with(chart(withPassword)), newScene()
		second.Addon, second.planner = first.Addon, first.planner

		mine := secret(first)
		Expect(mine).To(ContainSubstring("password"))
		Expect(secret(second)).NotTo(Equal(mine))

		first.planner = &plan.Planner{}
		Expect(secret(first)).To(Equal(mine), "after a restart")
		Expect(secret(first.configured("team-blue"))).To(Equal(strings.ReplaceAll(mine, home, "team-blue")), "after a move")
	})
})
