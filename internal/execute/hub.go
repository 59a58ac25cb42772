package execute

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// Hub takes a pass's requests. Its errors are those of an API server.
type Hub interface {
	// FindWorks reads the named works, whoever wrote them, and names those that the hub does not have.
	FindWorks(ctx context.Context, cluster string, names []string) (found []*work.Seen, absent []string, err error)
	Live(ctx context.Context, s plan.Snapshot) (Live, error)
	// RolloutUnderWay reports whether OCM's addon manager is in a pass over many addons.
	RolloutUnderWay() bool

	Apply(ctx context.Context, write work.Write) error
	SetInstalledIn(ctx context.Context, mca *addonv1.ManagedClusterAddOn, namespace string) error
	SetStatus(ctx context.Context, mca *addonv1.ManagedClusterAddOn, status *addonv1.ManagedClusterAddOnStatus) error
	// Record does nothing the second time for one occasion.
	Record(ctx context.Context, s plan.Snapshot, event plan.Event, occasion string) error
}

// Live is what the hub holds now, whatever a cache says.
type Live struct {
	// MCA is nil when there is none.
	MCA *metav1.ObjectMeta
	// Works are those that a snapshot should have, and any that are stripped.
	Works []metav1.ObjectMeta
	// Abandoned is true when the CMA or the cluster is being deleted. That deletes the MCA too, and a cache may hear of it first.
	// It need be read only for a snapshot that runs delete hooks.
	Abandoned bool
}

// Matches reports whether the hub still holds the snapshot's MCA and works, and no others.
func (l Live) Matches(s plan.Snapshot) bool {
	if l.Abandoned && s.RunsDeleteHooks() {
		return false
	}
	if l.MCA == nil && s.Installed() || l.MCA != nil && (s.MCA == nil || s.MCA.ResourceVersion != l.MCA.ResourceVersion) {
		return false
	}
	return len(l.Works) == len(s.Works) && !slices.ContainsFunc(l.Works, func(w metav1.ObjectMeta) bool {
		// A change of status alone does not matter: the work agent reports every few seconds.
		return !slices.ContainsFunc(s.Works, func(seen *work.Seen) bool { return seen.UID == w.UID && seen.Generation == w.Generation })
	})
}
