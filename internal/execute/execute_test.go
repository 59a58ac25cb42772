package execute_test

import (
	"context"
	"errors"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/answer"
	"github.com/berth-addon/berth/test/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestExecute(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The executor")
}

// recorder notes the order of the executor's requests. What they do to a hub is for the simulation and the lab.
type recorder struct {
	execute.Hub
	live     execute.Live
	busy     bool
	refusal  error
	requests []string
	// answer, if set, replaces refusal. shown is the message of the last status.
	answer func(context.Context, work.Write) error
	shown  string
}

func (r *recorder) FindWorks(context.Context, string, []string) ([]*work.Seen, []string, error) {
	return nil, nil, nil
}

func (r *recorder) RolloutUnderWay() bool { return r.busy }

func (r *recorder) Live(context.Context, plan.Snapshot) (execute.Live, error) {
	r.requests = append(r.requests, "confirm")
	return r.live, nil
}

func (r *recorder) Apply(ctx context.Context, write work.Write) error {
	r.requests = append(r.requests, string(write.Verb))
	if r.answer != nil {
		return r.answer(ctx, write)
	}
	return r.refusal
}

func (r *recorder) SetStatus(_ context.Context, _ *addonv1.ManagedClusterAddOn, status *addonv1.ManagedClusterAddOnStatus) error {
	_, shown := plan.Shown(status.Conditions)
	r.requests, r.shown = append(r.requests, "status "+shown.Reason), shown.Message
	return nil
}

var _ = Describe("A pass", func() {
	var hub *recorder
	var s plan.Snapshot
	var now time.Time
	var memory execute.Memory
	pass := func() (execute.Result, error) {
		done, err := execute.Executor{Planner: &plan.Planner{}, Hub: hub, Now: func() time.Time { return now }}.Pass(context.Background(), s, memory)
		memory = done.Memory
		return done, err
	}

	failure := func() error {
		_, err := pass()
		return err
	}

	BeforeEach(func() {
		hub, now, memory = &recorder{}, time.Unix(1e9, 0), execute.Memory{}
		s = plan.Snapshot{Cluster: "edge", Addon: &addon.Addon{Definition: addon.Definition{Name: "agent"}}}
	})

	Describe("that removes a work", func() {
		BeforeEach(func() {
			left := metav1.ObjectMeta{Name: "left", UID: "left", Generation: 1, Labels: map[string]string{work.AddonLabel: "agent", work.RoleLabel: "agent"}}
			s.Works, hub.live.Works = []*work.Seen{work.Observe(&workv1.ManifestWork{ObjectMeta: left})}, []metav1.ObjectMeta{left}
		})

		It("first confirms the snapshot", func() {
			Expect(pass()).To(HaveField("Done", HaveLen(1)))
			Expect(hub.requests).To(Equal([]string{"confirm", "delete"}))
		})

		DescribeTable("writes nothing when the hub has moved on", func(change func(*execute.Live)) {
			change(&hub.live)
			Expect(failure()).To(MatchError(execute.ErrStale))
			Expect(hub.requests).To(Equal([]string{"confirm"}))
		},
			Entry("the addon is back", func(l *execute.Live) { l.MCA = &metav1.ObjectMeta{} }),
			Entry("the work has a new spec", func(l *execute.Live) { l.Works[0].Generation++ }),
			Entry("the work was replaced", func(l *execute.Live) { l.Works[0].UID = "other" }),
			Entry("the work is gone", func(l *execute.Live) { l.Works = nil }),
			Entry("there is another work", func(l *execute.Live) { l.Works = append(l.Works, metav1.ObjectMeta{UID: "other"}) }),
		)

		It("starts no delete hook if the MCA went with its CMA or its cluster", func() {
			const job = `{"apiVersion":"batch/v1","kind":"Job","metadata":{"name":"drain","namespace":"blue"}}`
			hooks := stored.PackManifests([]stored.Manifest{{Raw: []byte(job), ID: manifest.ID{Group: "batch", Kind: "Job", Namespace: "blue", Name: "drain"}, Events: []helmrelease.HookEvent{helmrelease.HookPostDelete}}})
			s.CMA, s.ManagedCluster = &addonv1.ClusterManagementAddOn{}, &clusterv1.ManagedCluster{}
			s.Works = []*work.Seen{{ObjectMeta: metav1.ObjectMeta{
				Name: work.Name("agent", work.Uninstall, "0"), Annotations: map[string]string{stored.HooksKey: hooks},
				Labels: map[string]string{work.AddonLabel: "agent", work.RoleLabel: string(work.Uninstall)},
			}}}
			hub.live = execute.Live{Works: []metav1.ObjectMeta{s.Works[0].ObjectMeta}, Abandoned: true}
			asked, err := pass()
			Expect(err).NotTo(HaveOccurred())
			look := asked.Done[0].Work
			look.UID, look.Generation = "look", 1
			look.Status = answer.Status(look)
			s.Works, hub.live.Works = append(s.Works, work.Observe(look)), append(hub.live.Works, look.ObjectMeta)

			Expect(failure()).To(MatchError(execute.ErrStale))

			hub.live.Abandoned = false
			Expect(pass()).To(HaveField("Done", ContainElement(HaveField("Work.Labels", HaveKeyWithValue(work.RoleLabel, string(work.Hook))))))
		})

		It("takes a conflict for a stale snapshot", func() {
			hub.refusal = apierrors.NewConflict(schema.GroupResource{}, "left", nil)
			Expect(failure()).To(MatchError(execute.ErrStale))
		})
	})

	It("lets a status give way to OCM's pass over the addons, but not for ever", func() {
		s.MCA, hub.busy = &addonv1.ManagedClusterAddOn{}, true
		first, err := pass()
		Expect(first, err).To(And(HaveField("Postponed", true), HaveField("RecheckAt", now.Add(5*time.Minute))))
		now = now.Add(time.Minute)
		Expect(pass()).To(HaveField("RecheckAt", first.RecheckAt))
		Expect(hub.requests).To(BeEmpty())

		now = first.RecheckAt
		Expect(pass()).To(HaveField("Reported", true))
	})

	It("hides the Secrets of a work that the hub quotes, in its error, its warning and the status", func() {
		objs, err := manifest.Decode([]byte("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: open-sesame}}"))
		Expect(err).NotTo(HaveOccurred())
		s.Addon.Content, s.Addon.Namespace.Default, s.Addon.Cleanup.Policy = &addon.Content{Manifests: objs}, "home", addon.IfCreatedAndUnused
		s.MCA, s.CMA, s.ManagedCluster = &addonv1.ManagedClusterAddOn{}, &addonv1.ClusterManagementAddOn{}, &clusterv1.ManagedCluster{}
		s.MCA.Status.Conditions = []metav1.Condition{{Type: addonv1.ManagedClusterAddOnConditionConfigured, Status: metav1.ConditionTrue}}
		var warning string
		hub.answer = func(ctx context.Context, _ work.Write) error {
			warning = execute.Quote(ctx, "open-sesame is weak")
			return apierrors.NewBadRequest("open-sesame is too weak")
		}

		for range 2 {
			Expect(failure()).To(And(MatchError("(hidden) is too weak"), MatchError(apierrors.IsBadRequest, "IsBadRequest")))
			now = now.Add(time.Minute)
		}

		Expect(warning).To(Equal("(hidden) is weak"))
		Expect(hub.shown).To(ContainSubstring("(hidden) is too weak"))
	})

	DescribeTable("shows a lasting refusal in the status", func(refusal error, want ...string) {
		s.MCA, hub.refusal = &addonv1.ManagedClusterAddOn{}, refusal
		s.Works = []*work.Seen{{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{addonv1.AddonLabelKey: "agent"}}, Entries: []work.Entry{{}},
		}}
		s.Works[0].Entries[0].ID.Kind = "Namespace"
		for range 2 {
			Expect(failure()).To(MatchError(refusal))
			now = now.Add(time.Minute)
		}
		Expect(hub.requests).To(Equal(want))
	},
		Entry("of the hub", apierrors.NewForbidden(schema.GroupResource{}, "work", nil), "protect", "protect", "status WriteFailed"),
		Entry("but not silence", errors.New("connection refused"), "protect", "protect"),
	)
})
