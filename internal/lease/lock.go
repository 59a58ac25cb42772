// Package lease decides which process serves an addon. A manager's replicas elect a leader by a Lease, and the
// leader lists its addons on that Lease, so that other managers and berth status can see them.
package lease

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"
)

// writeGrace is how long a write may outlast its context.
const writeGrace = 2 * time.Second

// lock is client-go's LeaseLock, but that it also writes the addons, and renews less often than it is asked to.
// The elector has one period for its renewals and for a standby's tries, and only the tries should be frequent.
type lock struct {
	leases                    coordinationclient.LeasesGetter
	namespace, name, identity string
	// fresh is how long a renewal makes another needless.
	fresh time.Duration

	mu      sync.Mutex
	lease   *coordinationv1.Lease
	renewed time.Time
	addons  []string
}

func (l *lock) Identity() string   { return l.identity }
func (l *lock) Describe() string   { return l.namespace + "/" + l.name }
func (l *lock) RecordEvent(string) {}

func (l *lock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lease, err := l.leases.Leases(l.namespace).Get(ctx, l.name, metav1.GetOptions{})
	if err != nil {
		return nil, nil, err
	}
	l.lease = lease
	raw, err := json.Marshal(lease.Spec)
	return resourcelock.LeaseSpecToLeaderElectionRecord(&lease.Spec), raw, err
}

func (l *lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.namespace, Name: l.name}}
	return l.renew(ctx, record)
}

func (l *lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held() && time.Since(l.renewed) < l.fresh {
		return nil
	}
	return l.renew(ctx, record)
}

// held, renew and write need mu.
func (l *lock) held() bool {
	return l.lease != nil && ptr.Deref(l.lease.Spec.HolderIdentity, "") == l.identity
}

func (l *lock) renew(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	err := l.write(ctx, resourcelock.LeaderElectionRecordToLeaseSpec(&record), l.addons)
	if err == nil {
		l.renewed = record.RenewTime.Time
	}
	return err
}

func (l *lock) write(ctx context.Context, spec coordinationv1.LeaseSpec, addons []string) (err error) {
	// A write that is cut off may still arrive, and after the release it would leave the lease held.
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(writeGrace, cancel) })()

	lease := l.lease.DeepCopy()
	lease.Spec = spec
	metav1.SetMetaDataLabel(&lease.ObjectMeta, managerLabel, "true")
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, addonsAnnotation, strings.Join(addons, ","))
	metav1.SetMetaDataAnnotation(&lease.ObjectMeta, holderAnnotation, l.identity)
	if api := l.leases.Leases(l.namespace); lease.ResourceVersion == "" {
		lease, err = api.Create(patient, lease, metav1.CreateOptions{})
	} else {
		lease, err = api.Update(patient, lease, metav1.UpdateOptions{})
	}
	if err != nil {
		l.renewed = time.Time{}
		return err
	}
	l.lease, l.addons = lease, addons
	return nil
}

// publish lists the addons on the lease, and reports whether that took a write.
func (l *lock) publish(ctx context.Context, addons []string) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.Equal(addons, l.addons) {
		return false, nil
	}
	err := errors.New("it is not held")
	if l.held() {
		err = l.write(ctx, l.lease.Spec, addons)
	}
	if err != nil {
		return false, fmt.Errorf("list the addons on Lease %s: %w", l.Describe(), err)
	}
	return true, nil
}

// release asks the hub who holds the lease. The elector does not know of a write whose answer it missed.
func (l *lock) release(ctx context.Context) error {
	if _, _, err := l.Get(ctx); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.held() {
		return nil
	}
	spec := l.lease.Spec
	spec.HolderIdentity, spec.LeaseDurationSeconds = new(""), new(int32(1))
	return l.write(ctx, spec, nil)
}
