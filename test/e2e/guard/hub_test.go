package guard_test

import (
	"context"
	"regexp"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var _ = Describe("trouble on the hub", Ordered, ContinueOnFailure, func() {
	const lease = "guard"
	var idle, mover tiny
	var config harness.Config
	var leader, standby *harness.Manager
	readLease := func() (*coordinationv1.Lease, error) {
		return harness.Get[coordinationv1.Lease](world.Hub, lab.HubNamespace, lease)()
	}

	// converges shows that after the trouble the manager moves one addon and leaves the other alone.
	// Every write to a work makes it look at all of the cluster's addons.
	converges := func(manager *harness.Manager, trouble func()) {
		GinkgoHelper()
		version, writes := harness.Must(idle.MCA).ResourceVersion, worksWritten(manager, idle)
		from, to := harness.Must(mover.MCA).Status.Namespace, harness.Unique("onward")

		trouble()
		config.MoveTo(to)
		mover.AwaitIn(to)
		mover.AwaitDeleted(from)

		Expect(worksWritten(manager, mover)).NotTo(BeZero(), "the log should show writes")
		Expect(worksWritten(manager, idle)).To(Equal(writes))
		Expect(idle.MCA()).To(HaveField("ResourceVersion", version))
	}

	BeforeAll(func() {
		idle, mover = newChart("idle"), newChart("mover")
		leader = serve([]tiny{idle, mover}, "--leader-election-id", lease)
		Eventually(readLease).ShouldNot(BeNil())
		standby = serve([]tiny{idle, mover}, "--leader-election-id", lease)
		idle.choose(idle.Name)
		config = mover.InstallIn(mover.Name)
		idle.AwaitIn(idle.Name)
		idle.awaitApplied()
		Eventually(func(g Gomega) {
			mca, err := idle.MCA()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(mca.OwnerReferences).NotTo(BeEmpty())
			g.Expect(meta.IsStatusConditionFalse(mca.Status.Conditions, addonv1.ManagedClusterAddOnConditionProgressing)).To(BeTrue())
		}).Should(Succeed(), "OCM's addon manager should have finished with it")
	})

	It("converges with no needless write when the API server restarts", func() {
		converges(leader, func() { Expect(world.Hub.RestartAPIServer(ctx)).To(Succeed()) })
	})

	It("converges with no needless write when the leader is killed and the standby takes over", func() {
		Expect(worksWritten(standby, mover)).To(BeZero())
		converges(standby, func() {
			leader.Kill()
			// A lease that was this short from the start would be lost on a busy machine.
			harness.Edit(world.Hub, readLease, func(l *coordinationv1.Lease) { l.Spec.LeaseDurationSeconds = new(int32(1)) })
		})
	})
})

// worksWritten counts a manager's writes to the addon's works.
func worksWritten(manager *harness.Manager, a tiny) int {
	return len(regexp.MustCompile(`Wrote a work.*berth\.`+a.Name+`\.`).FindAllString(manager.Log(), -1))
}

var _ = Describe("a wholesale removal", Ordered, ContinueOnFailure, func() {
	var withdrawn, detached tiny

	BeforeAll(func() {
		withdrawn, detached = newChart("withdrawn", ownNamespace), newChart("detached", ownNamespace)
		serve([]tiny{withdrawn, detached})
		install(withdrawn, detached)
	})

	It("is not blocked, and keeps the namespace, when the ClusterManagementAddOn is deleted", func() {
		namespace := witness(readNamespace(withdrawn.Name))
		Eventually(withdrawn.MCA).Should(HaveField("OwnerReferences", Not(BeEmpty())))

		withdrawn.Unenrol()
		Eventually(absent[addonv1.ClusterManagementAddOn](world.Hub, "", withdrawn.Name)).Should(BeTrue())
		withdrawn.awaitRemoved()
		endure(namespace)
	})

	It("is not blocked, and keeps the namespace, when the cluster is detached", func(ctx context.Context) {
		namespace := witness(readNamespace(detached.Name))
		DeferCleanup(func(ctx context.Context) error { return world.Register(ctx, lab.ClusterName, nil) })

		Expect(world.Detach(ctx, lab.ClusterName)).To(Succeed())
		detached.awaitRemoved()
		endure(namespace)
	}, NodeTimeout(2*time.Minute))
})
