package plan_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	// owners is the part of the JSONPath by which a scene overrides the owner of all that its works orphan.
	owners     = "AppliedManifestWork"
	oldRecord  = "earlier-" + oldWork
	disownHome = "kubectl patch namespace " + home + ` --type merge -p '{"metadata":{"ownerReferences":null}}'`
)

// landlord returns somebody else's work, as the work agent has answered it.
func landlord(text string, orphan bool) *workv1.ManifestWork {
	w := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Name: "landlord", Generation: 1}}
	w.Spec.Workload.Manifests = []workv1.Manifest{{RawExtension: runtime.RawExtension{Raw: []byte(text)}}}
	if orphan {
		w.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
	}
	newScene().answer(w)
	return w
}

func edited(w *workv1.ManifestWork) *workv1.ManifestWork {
	w.Generation++
	return w
}

// afterNewURL is a takeover on a cluster that applied the predecessor's work under an earlier URL of the hub too.
func afterNewURL() *scene {
	s := newScene().inheriting()
	s.fields[owners] = oldRecord
	return s
}

var _ = Describe("An owner of what must outlive the works", func() {
	warned := And(HavePrefix("Degraded: AppliedManifestWork "+oldRecord+" owns namespace "+home), ContainSubstring(disownHome))

	DescribeTable("is a countdown unless its work on the hub stands for it", func(w *workv1.ManifestWork, want string) {
		s := newScene().with(manifests(deployment))
		s.fields[owners], s.AbsentWorks = "hash-landlord", []string{"landlord"}
		if w != nil {
			s.OwnerWorks, s.AbsentWorks = []*work.Seen{work.Observe(w)}, nil
		}
		Expect(console(s.run().after(time.Minute))).To(MatchRegexp(want))
		Expect(s.snapshot().NamespaceOwners()).To(ConsistOf("landlord"))
	},
		Entry("the work owns the namespace", landlord(namespace, false), "^Available: .*ManifestWork landlord owns namespace"),
		Entry("the work agent has not seen its orphan rule", edited(landlord(namespace, true)), "^Available: .*ManifestWork landlord owns namespace"),
		Entry("the work agent has not seen it drop the namespace", edited(landlord(webhook, false)), "^Available: .*ManifestWork landlord owns namespace"),
		Entry("the work has orphaned it", landlord(namespace, true), "^Degraded: .*hash-landlord.* an earlier URL"),
		Entry("the work has dropped it", landlord(webhook, false), "^Degraded: .*hash-landlord.* an earlier URL"),
		Entry("there is no such work", nil, "^Degraded: .*hash-landlord.* no work on this hub"),
	)

	DescribeTable("is reported after a takeover, until it is removed", func(prepare func(*scene), afterwards string) {
		s := afterNewURL()
		prepare(s)
		Expect(console(s.run().after(30 * time.Second))).To(warned)

		s.fields[owners] = ""
		Expect(console(s.run())).To(HavePrefix(afterwards))
	},
		Entry("in place", func(*scene) {}, "Available: agent runs in namespace "+home),
		Entry("with a config that is wrong", func(s *scene) { s.configured("Team_Blue") }, `Degraded: "Team_Blue"`),
		Entry("with a move at once", func(s *scene) {
			s.configured("team-blue").MCA.Annotations[plan.AllowMoveAnnotation] = "true"
		}, "Available: agent runs in namespace team-blue"),
	)

	It("keeps the work of a namespace that the agent has left for as long as it is there", func() {
		s := afterNewURL().run()
		s.configured("team-blue").MCA.Annotations[plan.AllowMoveAnnotation] = "true"
		Expect(console(s.run().after(time.Minute))).To(warned)
		Expect(s.at()).To(ConsistOf("team-blue"))

		s.fields[owners] = ""
		Expect(s.run().work(homeWork)).To(BeNil())
	})

	It("is told in an event when the addon goes", func() {
		s := afterNewURL().run().uninstalled()
		s.AbsentWorks = []string{oldWork}
		Expect(s.run().works).To(BeEmpty())
		Expect(s.events).To(ContainElement(And(HaveField("Warning", true), HaveField("Message", ContainSubstring(disownHome)))))
	})

	It("raises no alarm while feedback lags behind the orphan rule", func() {
		s := afterNewURL().run()
		Expect(console(s.after(19 * time.Second))).To(HavePrefix("Available: "))
		s.fields[owners] = ""
		Expect(console(s.after(time.Hour))).To(HavePrefix("Available: "))
	})

	It("raises no alarm while the work agent has yet to apply the orphan rule", func() {
		s := running().inheriting()
		s.fields[owners] = "current-" + oldWork
		s.answer(s.work(homeWork))
		s.offline = true
		Expect(console(s.run().after(time.Minute))).NotTo(HavePrefix("Degraded"))
		Expect(s.Since).To(And(HaveKey(plan.ProtectionPending), Not(HaveKey(plan.OwnerOutdated))))
	})

	It("is removed from CRDs, claims and kept objects by the same command", func() {
		const role = `{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole",
			"metadata":{"name":"it's $HOME","annotations":{"helm.sh/resource-policy":"keep"}}}`
		s := afterNewURL().with(manifests(deployment, crd, claim, role)).run().after(time.Minute)
		_, command, _ := strings.Cut(console(s), "On the managed cluster, run: ")
		Expect(strings.Split(command, "; ")).To(ConsistOf(disownHome,
			HavePrefix("kubectl patch customresourcedefinition.apiextensions.k8s.io things.agent.test --type"),
			HavePrefix("kubectl patch persistentvolumeclaim data -n "+home+" --type"),
			HavePrefix(`kubectl patch clusterrole.rbac.authorization.k8s.io 'it'\''s $HOME' --type`)))
	})
})
