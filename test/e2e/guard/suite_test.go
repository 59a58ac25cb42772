// Package guard_test puts the guard's promises through crashes, outages and users' actions, end to end.
//
// Waiting is most of its time, so each container takes several addons through one shared event.
package guard_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var (
	ctx   = context.Background()
	world *harness.World
	// managers are those that the current container has started.
	managers []*harness.Manager
)

func TestGuard(t *testing.T) {
	harness.Run(t, "The guard end to end")
}

var _ = BeforeSuite(func() {
	world = harness.Start(lab.Options{})
	world.Kubelet.SetBehaviour(fateOf)
})

var _ = AfterEach(func() {
	world.ReportOnFailure(lab.ClusterName)
	for _, manager := range managers {
		manager.ReportOnFailure()
	}
})
