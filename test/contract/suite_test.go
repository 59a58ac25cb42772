// Package contract_test pins down the behaviour of OCM that Berth relies on, or must defend against.
// It passes on the lab's stand-ins and, with OCM_BIN set, on OCM's own programs, which keeps the stand-ins honest.
package contract_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

const (
	// evictAfter is far shorter than OCM's hour, so that a spec can see an eviction.
	evictAfter = 2 * time.Second
	// beforeReapply ends a wait before the work agent would apply a work again by itself.
	beforeReapply = time.Minute
)

var (
	ctx          = context.Background()
	l            *lab.Lab
	hub, managed *lab.Cluster
	names        int
)

func TestContract(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(3 * time.Minute)
	SetDefaultEventuallyPollingInterval(25 * time.Millisecond)
	SetDefaultConsistentlyDuration(500 * time.Millisecond)
	SetDefaultConsistentlyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "OCM contract")
}

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	l, err = lab.Start(ctx, lab.Options{EvictAfter: evictAfter})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(l.Stop)
	hub, managed = l.Hub, l.Managed
})

// unique names sort in the order in which they were made.
func unique(prefix string) string {
	names++
	return fmt.Sprintf("%s-%03d", prefix, names)
}

func create[T client.Object](c *lab.Cluster, object T) T {
	GinkgoHelper()
	Expect(c.Client.Create(ctx, object)).To(Succeed())
	return object
}

// stored returns a function that reads the cluster's version of an object, leaving the given one as it is.
func stored[O any, T interface {
	*O
	client.Object
}](c *lab.Cluster, object T) func() (T, error) {
	return func() (T, error) {
		live := T(new(O))
		live.GetObjectKind().SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
		return live, c.Client.Get(ctx, client.ObjectKeyFromObject(object), live)
	}
}

func exists(c *lab.Cluster, object client.Object) func() (bool, error) {
	return func() (bool, error) {
		err := c.Client.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopyObject().(client.Object))
		return !apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	}
}

func edit[O any, T interface {
	*O
	client.Object
}](c *lab.Cluster, object T, change func(T)) {
	GinkgoHelper()
	Eventually(func() error {
		live, err := stored(c, object)()
		if err != nil {
			return err
		}
		change(live)
		return c.Client.Update(ctx, live)
	}).Should(Succeed())
}

func editStatus[O any, T interface {
	*O
	client.Object
}](c *lab.Cluster, object T, change func(T)) {
	GinkgoHelper()
	Eventually(func() error {
		live, err := stored(c, object)()
		if err != nil {
			return err
		}
		change(live)
		return c.Client.Status().Update(ctx, live)
	}).Should(Succeed())
}

func condition(kind string, status metav1.ConditionStatus) types.GomegaMatcher {
	return ContainElement(And(HaveField("Type", kind), HaveField("Status", status)))
}

func haveCondition(kind string, status metav1.ConditionStatus) types.GomegaMatcher {
	return HaveField("Status.Conditions", condition(kind, status))
}
