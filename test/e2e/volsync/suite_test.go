// Package volsync_test runs the built-in addon end to end.
package volsync_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
)

var (
	world   *harness.World
	manager *harness.Manager
	volsync harness.Addon
)

func TestVolSync(t *testing.T) {
	harness.Run(t, "VolSync end to end")
}

var _ = BeforeSuite(func() {
	world = harness.Start(lab.Options{})
	manager = world.StartManager()
})

var _ = BeforeEach(func() { volsync = world.Addon("volsync") })

var _ = AfterEach(func() { manager.ReportOnFailure() })
