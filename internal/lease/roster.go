package lease

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"
)

const (
	managerLabel     = "berth.dev/manager"
	addonsAnnotation = "berth.dev/addons"
	// holderAnnotation says whose list that is. A program that knows nothing of it leaves it on a lease that it takes.
	holderAnnotation = "berth.dev/holder"
)

// Roster is the leases of a hub's managers at one time. The zero value doubts no addon.
type Roster struct {
	leases []coordinationv1.Lease
	now    time.Time
}

// ReadRoster returns the zero Roster to someone who may not list all Leases.
func ReadRoster(ctx context.Context, api coordinationclient.LeasesGetter) (Roster, error) {
	r := Roster{now: time.Now()}
	err := r.add(ctx, api, metav1.NamespaceAll, managerLabel)
	var namespaces []string
	for _, lease := range r.leases {
		if err == nil && !slices.Contains(namespaces, lease.Namespace) {
			namespaces = append(namespaces, lease.Namespace)
			err = r.add(ctx, api, lease.Namespace, "!"+managerLabel)
		}
	}
	if apierrors.IsForbidden(err) {
		return Roster{}, nil
	}
	return r, err
}

func (r *Roster) add(ctx context.Context, api coordinationclient.LeasesGetter, namespace, selector string) error {
	list, err := api.Leases(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return fmt.Errorf("list Leases: %w", err)
	}
	r.leases = append(r.leases, list.Items...)
	return nil
}

// Unserved reports whether no manager can be serving the addon. A program that lists no addons, such as an earlier release, might be.
func (r Roster) Unserved(addon string) bool {
	return len(r.leases) > 0 && !slices.ContainsFunc(r.leases, func(lease coordinationv1.Lease) bool {
		if addons, listed := addonsOf(lease); listed {
			return r.live(lease) && slices.Contains(addons, addon)
		}
		return r.live(lease) && (lease.Labels[managerLabel] != "" || strings.Contains(lease.Name, "berth") || strings.Contains(lease.Name, addon))
	})
}

// rival returns the lease by which another manager serves the addon, or "".
func (r Roster) rival(own, addon string) string {
	for _, lease := range r.leases {
		addons, listed := addonsOf(lease)
		// An earlier release has its addons in its lease's name.
		named := !listed && strings.HasPrefix(lease.Name, "berth-") && strings.Contains(lease.Name+"-", "-"+addon+"-")
		if name := lease.Namespace + "/" + lease.Name; name != own && r.live(lease) && (named || slices.Contains(addons, addon)) {
			return name
		}
	}
	return ""
}

func (r Roster) live(lease coordinationv1.Lease) bool {
	spec := lease.Spec
	return ptr.Deref(spec.HolderIdentity, "") != "" && spec.RenewTime != nil &&
		r.now.Before(spec.RenewTime.Add(time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0))*time.Second))
}

func addonsOf(lease coordinationv1.Lease) (addons []string, listed bool) {
	if holder := lease.Annotations[holderAnnotation]; holder == "" || holder != ptr.Deref(lease.Spec.HolderIdentity, "") {
		return nil, false
	}
	return strings.Split(lease.Annotations[addonsAnnotation], ","), true
}
