package plan_test

import (
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

var _ = Describe("A stand-in for a definition", func() {
	standIn := func(s *scene, timeout string) *scene {
		s.Addon, s.SourceErr = &addon.Addon{StandIn: true, Definition: addon.Definition{
			Name: "agent", Namespace: addon.Namespaces{Default: home}, Cleanup: addon.Cleanup{Policy: addon.IfCreatedAndUnused}, Rollout: addon.Rollout{Timeout: timeout},
		}}, errors.New("not loaded")
		return s
	}

	It("leaves what the real one has put on the MCA", func() {
		s := newScene()
		s.Addon.DependsOn, s.Addon.Health = []string{"db"}, addon.FromLease
		s.Dependencies = resolve.Dependencies{"db": {Registered: true, Installed: true, Available: true}}
		Expect(standIn(s.run(), "").run().MCA).To(And(
			HaveField("Annotations", HaveKeyWithValue(plan.InstalledInAnnotation, home)),
			HaveField("Status.RelatedObjects", HaveLen(1)),
			HaveField("Status.HealthCheck.Mode", addonv1.HealthCheckModeLease)))
	})

	It("gives a delete hook no less time than a definition without a timeout", func() {
		s := newScene().with(manifests(deployment, hook("broken", "pre-delete", 0, ""))).run()
		s.MCA = nil
		Expect(standIn(s, "1s").run().after(plan.DefaultPatience / 2).at()).To(ConsistOf(home))
		Expect(s.after(plan.DefaultPatience).at()).To(BeEmpty())
	})
})
