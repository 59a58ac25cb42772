package plan_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
)

var _ = Describe("Replicas that others set", func() {
	engine := func(replicas, container string) *addon.Content {
		text := strings.Replace(deployment, `"spec":{"template"`, `"spec":{`+replicas+`"template"`, 1)
		return manifests(strings.Replace(text, `"image":"example.test/agent:1"`, container, 1))
	}
	const one, image, debug = `"replicas":1,`, `"image":"example.test/agent:1"`, `,"env":[{"name":"DEBUG"}]`
	scale := func(s *scene, manager, replicas string) *scene {
		s.fields[`"scale"`], s.fields[".spec.replicas"] = manager, replicas
		return s
	}
	// history comes to rest, and tells how each new generation of the agent work has the Deployment written.
	history := func(s *scene) (found []string) {
		for generation := s.work(agentWork).Generation; s.step(); generation = s.work(agentWork).Generation {
			w := s.work(agentWork)
			if w.Generation == generation {
				continue
			}
			how := string(workv1.UpdateStrategyTypeUpdate)
			if strategy := w.Spec.ManifestConfigs[0].UpdateStrategy; strategy != nil {
				how = string(strategy.Type)
			}
			if _, rest, has := strings.Cut(s.body("Deployment"), `"replicas":`); has {
				how += " " + rest[:1]
			}
			found = append(found, how)
			Expect(len(found)).To(BeNumerically("<", 10), "the planner does not come to rest")
		}
		return found
	}

	It("cost no write of any kind while an autoscaler scales", func() {
		s := running()
		for _, replicas := range []string{"5", "2"} {
			Expect(scale(s, "kube-controller-manager", replicas).step()).To(BeFalse())
		}
	})

	It("stay through a change that drops a field", func() {
		s := scale(newScene().with(engine("", image+debug)).run(), "keda", "5")
		Expect(history(s.with(engine("", image)))).To(Equal([]string{"Update 5", "ServerSideApply"}))
	})

	It("stay when a change goes back", func() {
		s := scale(newScene().with(engine("", image)).run(), "keda", "5")
		Expect(history(s.with(engine("", `"image":"example.test/broken:1"`+debug)))).To(Equal([]string{"ServerSideApply"}))
		for range 2 {
			s.now = s.now.Add(time.Hour)
			if found := history(s); !strings.Contains(s.body("Deployment"), "DEBUG") {
				Expect(found).To(ContainElements("Update 5", "ServerSideApply"))
				Expect(s.body("Deployment")).NotTo(ContainSubstring("replicas"))
				return
			}
		}
		Fail("the change has not gone back")
	})

	It("are left to the cluster's own autoscaler, with a notice", func() {
		s := newScene().with(engine(one, image)).run()
		Expect(history(scale(s, "kubectl", "5"))).To(BeEmpty())
		Expect(history(scale(s, "keda", "5"))).To(Equal([]string{"ServerSideApply"}))
		Expect(s.MCA.Status.Conditions).To(ContainElement(HaveField("Message", ContainSubstring("An autoscaler on the cluster sets the replicas"))))
	})

	It("cost a workload with fixed replicas one write for a change", func() {
		s := newScene().with(engine(one, image+debug)).run()
		Expect(history(s.with(engine(one, image)))).To(Equal([]string{"Update 1"}))
	})
})
