package neighbour_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/neighbour"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// The simulation has the property: an addon that is not woken would have planned the same.
func TestNeighbour(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Neighbour")
}

type edit = func(*workv1.ManifestWork)

func seen(edits ...edit) *work.Seen {
	w := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{
		Name: work.Name("agent", work.Namespace, "blue"), UID: "first", Generation: 1, Annotations: map[string]string{stored.DigestKey: "0a"},
		Labels: map[string]string{work.AddonLabel: "agent", work.RoleLabel: string(work.Namespace)},
	}}
	w.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
	w.Spec.Workload.Manifests = []workv1.Manifest{{RawExtension: runtime.RawExtension{
		Raw: []byte(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"blue","name":"held"}}`),
	}}}
	for _, apply := range edits {
		apply(w)
	}
	return work.Observe(w)
}

func asItIs(*workv1.ManifestWork) {}

func answering(names ...string) edit {
	return func(w *workv1.ManifestWork) {
		w.Status.Conditions = []metav1.Condition{{Type: workv1.WorkApplied, Status: metav1.ConditionTrue, ObservedGeneration: w.Generation}}
		for _, name := range names {
			w.Status.ResourceStatus.Manifests = append(w.Status.ResourceStatus.Manifests, workv1.ManifestCondition{
				ResourceMeta: workv1.ManifestResourceMeta{Version: "v1", Kind: "ConfigMap", Resource: "configmaps", Namespace: "blue", Name: name},
				Conditions:   w.Status.Conditions,
			})
		}
	}
}

func in(phase guard.Phase) edit {
	return func(w *workv1.ManifestWork) {
		w.Annotations[stored.NamespaceKey] = stored.Text(stored.Namespace{Version: stored.NamespaceVersion, Namespace: "blue", Phase: phase})
	}
}

func protecting(w *workv1.ManifestWork) {
	w.Annotations[stored.ProtectingKey] = stored.Text([]manifest.ID{{Kind: "ConfigMap", Namespace: "blue", Name: "held"}})
}

func inherited(w *workv1.ManifestWork) {
	w.Name, w.Labels, w.Annotations = "addon-agent-deploy-0", map[string]string{addonv1.AddonLabelKey: "agent"}, nil
}

var _ = Describe("Another addon", func() {
	DescribeTable("hears", func(was, change edit) {
		Expect(neighbour.ReachOf(seen(was), seen(was, change)).Wakes(true)).To(BeTrue())
	},
		Entry("of a spec without an object", asItIs, func(w *workv1.ManifestWork) { w.Generation, w.Spec.Workload.Manifests = 2, nil }),
		Entry("of a spec that would delete an object", asItIs, func(w *workv1.ManifestWork) { w.Generation, w.Spec.DeleteOption = 2, nil }),
		Entry("of a work that was replaced while the watch was down", asItIs, func(w *workv1.ManifestWork) { w.UID = "second" }),
		Entry("of a deletion's start", asItIs, func(w *workv1.ManifestWork) { w.DeletionTimestamp = new(metav1.Now()) }),
		Entry("of another role", asItIs, func(w *workv1.ManifestWork) { w.Labels[work.RoleLabel] = string(work.Agent) }),
		Entry("of all that happens to a work without its labels", func(w *workv1.ManifestWork) { delete(w.Labels, work.RoleLabel) }, answering("held")),
		Entry("that a dropped object has gone", answering("held", "dropped"), func(w *workv1.ManifestWork) { w.Status = workv1.ManifestWorkStatus{} }),
		Entry("that an orphan rule is acknowledged", protecting, answering("held")),
		Entry("that a cleanup Job has stopped", in(guard.Cancelling), in(guard.Holding)),
		Entry("of each answer to the previous manager's work", inherited, answering("held")),
	)

	It("hears of a work that comes or goes", func() {
		Expect(neighbour.ReachOf(nil, seen())).To(Equal(neighbour.Everybody))
		Expect(neighbour.ReachOf(seen(), nil)).To(Equal(neighbour.Everybody))
	})

	DescribeTable("hears of a new spec with the same objects", func(name, object string, steady, hears bool) {
		s := plan.Snapshot{Addon: &addon.Addon{Definition: addon.Definition{Name: name}}, Works: []*work.Seen{seen()}}
		next := plan.Plan{Steady: steady, Intent: &plan.Intent{Items: []work.Item{{ID: manifest.ID{Kind: "ConfigMap", Namespace: "blue", Name: object}}}}}
		reach := neighbour.ReachOf(seen(), seen(func(w *workv1.ManifestWork) { w.Generation++ }))
		Expect(reach.Wakes(neighbour.Apart(s, next))).To(Equal(hears))
	},
		Entry("if it ships one of them", "other", "held", true, true),
		Entry("if it is in a change", "other", "own", false, true),
		Entry("but not if it rests with others", "other", "own", true, false),
		Entry("nor for what its own works hold", "agent", "held", true, false),
	)

	DescribeTable("does not hear", func(was, change edit) {
		Expect(neighbour.ReachOf(seen(was), seen(was, change)).Wakes(false)).To(BeFalse())
	},
		Entry("of an answer", asItIs, answering("held")),
		Entry("of the work agent's finalizer", asItIs, func(w *workv1.ManifestWork) { w.Finalizers = []string{workv1.ManifestWorkFinalizer} }),
		Entry("of a config hash", asItIs, func(w *workv1.ManifestWork) { w.Annotations[workv1.ManifestConfigSpecHashAnnotationKey] = "{}" }),
		Entry("of a phase without a Job", in(guard.Claiming), in(guard.Holding)),
		Entry("of objects that still linger", answering("one", "two", "three", "four"), answering("held")),
	)
})
