package manager

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/log"
	ctrl "sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/berth-addon/berth/controllers"
	"github.com/berth-addon/berth/internal/lease"
)

// attachedLease has controller-runtime's default timing, so that it delays no host's failover.
var attachedLease = Lease{Duration: 15 * time.Second, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second}

// leading returns what serves the addons while this process holds the lease.
func (m *Manager) leading(logger logr.Logger, l Lease, serving *controllers.Manager) (ctrl.Runnable, error) {
	election, err := lease.NewElection(m.config, lease.Options{
		Name: cmp.Or(l.Name, leaseFor(m.addons)), Namespace: cmp.Or(l.Namespace, m.options.Namespace),
		Duration:      cmp.Or(l.Duration, DefaultLeaseDuration),
		RenewDeadline: cmp.Or(l.RenewDeadline, DefaultRenewDeadline),
		RetryPeriod:   cmp.Or(l.RetryPeriod, DefaultRetryPeriod),
	})
	return ctrl.RunnableFunc(func(ctx context.Context) error {
		ctx = log.IntoContext(ctx, logger)
		if m.host != nil && election.Barred(ctx) {
			logger.Info("Berth may not have a Lease, so other managers and berth status cannot see which addons it serves")
			return serving.Start(ctx)
		}
		return election.Lead(ctx, func(ctx context.Context, claims *lease.Claims) error {
			serving.Claims = claims
			return serving.Start(ctx)
		})
	}), err
}

// leaseFor returns the default name of the lease.
func leaseFor(addons []Addon) string {
	names := make([]string, len(addons))
	for i, a := range addons {
		names[i] = a.local.Name
	}
	slices.Sort(names)
	lease := "berth-" + cmp.Or(strings.Join(names, "-"), "hub-definitions")
	if len(lease) > validation.DNS1123SubdomainMaxLength {
		return fmt.Sprintf("berth-%x", sha256.Sum256([]byte(lease)))
	}
	return lease
}
