package guard_test

import (
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"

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
		standby = serve([]tiny{idle, mover}, "--leader-election-id", lease, "--leader-election-retry-period=500ms")
		idle.choose(idle.Name)
		config = mover.InstallIn(mover.Name)
		idle.AwaitIn(idle.Name)
		idle.awaitApplied()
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
