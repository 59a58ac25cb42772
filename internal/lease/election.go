package lease

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
)

const (
	// tryInterval is the time between tries for a lease or an addon that another holds. The elector stretches it by up to 120%.
	tryInterval = 2 * time.Second
	// releaseTimeout is well within the 30 seconds that a Pod has to stop.
	releaseTimeout = 10 * time.Second
)

// Options name a Lease, and give its timing as client-go's leader election does.
type Options struct {
	Name, Namespace                      string
	Duration, RenewDeadline, RetryPeriod time.Duration
}

// Election is one process's part in the election of a manager's leader.
type Election struct {
	lock    *lock
	elector *leaderelection.LeaderElector
	// elected delivers a context that ends when the lease is lost.
	elected chan context.Context
	period  time.Duration
}

// NewElection makes a client of its own, so that a busy fleet cannot starve the renewals.
func NewElection(config *rest.Config, o Options) (*Election, error) {
	if float64(o.RenewDeadline) <= leaderelection.JitterFactor*float64(o.RetryPeriod) {
		return nil, fmt.Errorf("the lease's renew deadline must be above %v times its retry period", leaderelection.JitterFactor)
	}
	config = rest.AddUserAgent(rest.CopyConfig(config), "leader-election")
	config.RateLimiter, config.Timeout = nil, max(o.RenewDeadline/2, time.Second)
	leases, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // The UUID is what makes the identity unique.
	tries := min(tryInterval, o.RetryPeriod)
	e := &Election{elected: make(chan context.Context, 1), period: o.RetryPeriod, lock: &lock{
		leases: leases, namespace: o.Namespace, name: o.Name, identity: host + "_" + string(uuid.NewUUID()), fresh: o.RetryPeriod - tries,
	}}
	e.elector, err = leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: e.lock, Name: o.Name, LeaseDuration: o.Duration, RenewDeadline: o.RenewDeadline, RetryPeriod: tries,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(ctx context.Context) { e.elected <- ctx }, OnStoppedLeading: func() {}},
	})
	return e, err
}

// Barred reports whether the hub would not let this process have the lease.
func (e *Election) Barred(ctx context.Context) bool {
	api := e.lock.leases.Leases(e.lock.namespace)
	_, get := api.Get(ctx, e.lock.name, metav1.GetOptions{})
	_, create := api.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: e.lock.name}}, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return apierrors.IsForbidden(get) || apierrors.IsForbidden(create) || apierrors.IsNotFound(create)
}

// Lead waits for the lease, and holds it until serve has returned. The context of serve ends with ctx, or when the lease is lost.
func (e *Election) Lead(ctx context.Context, serve func(context.Context, *Claims) error) error {
	electing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var elector wait.Group
	elector.StartWithContext(electing, e.elector.Run)
	defer func() {
		stop()
		elector.Wait()
		e.release(context.WithoutCancel(ctx))
	}()
	select {
	case <-ctx.Done():
		return nil
	case leading := <-e.elected:
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		context.AfterFunc(leading, cancel)
		if err := serve(ctx, &Claims{lock: e.lock, period: e.period}); leading.Err() == nil {
			return err
		}
		return errors.New("leader election lost")
	}
}

func (e *Election) release(ctx context.Context) {
	var err error
	_ = wait.PollUntilContextTimeout(ctx, time.Second, releaseTimeout, true, func(ctx context.Context) (bool, error) { // err says more.
		err = e.lock.release(ctx)
		return err == nil || apierrors.IsNotFound(err) || apierrors.IsForbidden(err), nil
	})
	if err != nil && !apierrors.IsNotFound(err) {
		logr.FromContextOrDiscard(ctx).Error(err, "Cannot release the lease, so the next manager has to wait until it expires", "lease", e.lock.Describe())
	}
}
