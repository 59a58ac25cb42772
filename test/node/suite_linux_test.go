// Package node_test runs the manager, the greeter and the cleanup Job as real Pods. It needs root: see make test-node.
package node_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/berth-addon/berth/test/e2e/harness"
	"github.com/berth-addon/berth/test/lab"
	"github.com/berth-addon/berth/test/lab/node"
)

const (
	// The Makefile names Berth's image.
	berthRepository = "lab.test/berth"
	berthTag        = "test"
	greeterImage    = "lab.test/greeter:test"
)

var (
	// built is the folder in which make has left image.tar, greeter and pause.
	built = os.Getenv("BERTH_NODE_BUILD")

	world                *harness.World
	hubNode, managedNode *node.Node
)

func TestMain(m *testing.M) {
	if built == "" {
		os.Exit(m.Run())
	}
	status, err := node.Isolate(m.Run)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func TestNode(t *testing.T) {
	if built == "" {
		t.Skip("it needs root; run make test-node")
	}
	harness.Run(t, "Real Pods")
}

var _ = BeforeSuite(func(ctx context.Context) {
	world = harness.Start(lab.Options{RealNodes: true})
	start := func(cluster *lab.Cluster) *node.Node {
		n, err := node.Start(ctx, world.Lab, cluster, filepath.Join(built, "pause"))
		Expect(err).NotTo(HaveOccurred())
		Expect(n.Import(filepath.Join(built, "image.tar"))).To(Succeed())
		return n
	}
	hubNode, managedNode = start(world.Hub), start(world.Managed)
	Expect(managedNode.ImportProgram(greeterImage, filepath.Join(built, "greeter"))).To(Succeed())
})

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() {
		world.ReportOnFailure(lab.ClusterName)
		AddReportEntry("the hub's node", harness.Kubectl(world.Hub, "", "get", "pods,events", "-A")+hubNode.Logs())
		AddReportEntry("the managed node", harness.Kubectl(world.Managed, "", "get", "pods,events", "-A")+managedNode.Logs())
	}
})
