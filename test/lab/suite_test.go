package lab_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

// patience only bounds a failure, so it allows for a busy machine.
const patience = 3 * time.Minute

var l *lab.Lab

func TestLab(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "Lab")
}

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	l, err = lab.Start(ctx, lab.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(l.Stop)
})

func fresh(c *lab.Cluster, object client.Object) func(context.Context) (client.Object, error) {
	return func(ctx context.Context) (client.Object, error) {
		return object, c.Client.Get(ctx, client.ObjectKeyFromObject(object), object)
	}
}
