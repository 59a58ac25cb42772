package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/berth-addon/berth/pkg/plan"
)

// typical has an operator's shape: a dozen small objects and a CRD of 200 KiB.
func typical() *scene {
	documents := []string{deployment, webhook, strings.Replace(crd, `"scope"`, `"padding":"`+strings.Repeat("x", 200<<10)+`","scope"`, 1)}
	for i := range 10 {
		documents = append(documents, fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"settings-%d"},"data":{"a":"b"}}`, i))
	}
	content := manifests(documents...)
	content.Digest = "typical"
	return newScene().with(content).configured("team-blue")
}

func BenchmarkPlan(b *testing.B) {
	measure := func(name string, s *scene, steps int, planner func() *plan.Planner) {
		seen := s.snapshot()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if next := planner().Plan(seen, s.now); len(next.Steps) != steps {
					b.Fatalf("planned %v", writes(next))
				}
			}
		})
	}
	rested := typical().run()
	measure("first install, with a render", typical(), 2, func() *plan.Planner { return &plan.Planner{} })
	measure("first install, from the cache", typical(), 2, func() *plan.Planner { return rested.planner })
	measure("at rest", rested, 0, func() *plan.Planner { return rested.planner })
}
