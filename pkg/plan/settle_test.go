package plan_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"pgregory.net/rapid"

	"github.com/berth-addon/berth/pkg/plan"
)

// unsettling are changes to an addon that runs in team-blue, after which its config must not be acted on.
var unsettling = []struct {
	when   string
	change func(*scene)
	reason plan.Reason
}{
	{"OCM has not looked at the addon", func(s *scene) { s.MCA.Status.Conditions, s.MCA.Status.ConfigReferences = nil, nil }, plan.NotConfigured},
	{"its own config is not assigned yet", func(s *scene) { s.MCA.Status.ConfigReferences = nil }, plan.NotConfigured},
	{"the default config is not assigned yet", func(s *scene) { s.configured("team-red").byDefault("").MCA.Status.ConfigReferences = nil }, plan.NotConfigured},
	{"the default config has no hash yet", func(s *scene) { s.configured("team-red").byDefault("") }, plan.NotConfigured},
	{"the rollout has an older hash here", func(s *scene) { s.configured("team-red").byDefault("hash-team-blue") }, plan.WaitingForRollout},
	{"the rollout has not come here", func(s *scene) {
		s.configured("team-red").MCA.Status.Conditions = []metav1.Condition{{Type: addonv1.ManagedClusterAddOnConditionConfigured, Status: metav1.ConditionFalse}}
	}, plan.WaitingForRollout},
	{"the config is missing", func(s *scene) { s.Configs = nil }, plan.ConfigNotFound},
	{"the config names no valid namespace", func(s *scene) { s.configured("Team_Red") }, plan.ConfigInvalid},
}

var _ = Describe("Settling", func() {
	for _, u := range unsettling {
		It("leaves the agent alone when "+u.when, func() {
			s := newScene().configured("team-blue").run()
			u.change(s)
			_, trouble := plan.Choose(s.snapshot())
			Expect(trouble).To(HaveField("Reason", u.reason))
			Expect(writes(s.next())).To(BeEmpty())
		})
	}

	It("acts on a default config whose hash has arrived", func() {
		Expect(running().configured("team-red").byDefault("hash-team-red").run().at()).To(ConsistOf("team-red"))
	})

	It("fills in the hash of the addon's own config, and stamps the work only when it holds that config", func() {
		s := newScene().configured("team-blue").run().configured("team-red")
		stamp := func() string { return s.run().work(agentWork).Annotations[workv1.ManifestConfigSpecHashAnnotationKey] }
		s.offline = true
		Expect(stamp()).To(ContainSubstring("hash-team-blue"))
		Expect(s.MCA.Status.ConfigReferences[0].DesiredConfig.SpecHash).To(Equal("hash-team-red"))
		s.offline = false
		Expect(stamp()).To(MatchJSON(`{"addondeploymentconfigs.addon.open-cluster-management.io/edge/place":"hash-team-red"}`))
	})

	It("writes no status that would make OCM's first patch fail", func() {
		s := newScene()
		s.MCA.Status.Conditions = nil
		Expect(s.pass()).To(BeFalse())
	})
})

func TestNoMixOfUnsettledStatesMovesTheAgent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newScene().configured("team-blue").run()
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(unsettling)-1), 1, 4).Draw(t, "changes") {
			unsettling[i].change(s)
			s.run()
		}
		g := NewWithT(t)
		g.Expect(s.at()).To(ConsistOf("team-blue"))
		g.Expect(s.fate("team-blue")).To(Equal("Holding"))
	})
}
