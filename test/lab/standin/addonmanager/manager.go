// Package addonmanager stands in for OCM's addon manager: ownership, install by Placement, config references,
// rollouts and the Progressing condition. Like the real one, it never computes a spec hash.
//
// It leaves out addon templates, registration and hosted mode.
package addonmanager

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-addon/berth/test/lab/standin"
)

type (
	addon      = addonv1beta1.ManagedClusterAddOn
	management = addonv1beta1.ClusterManagementAddOn
	queue      = workqueue.TypedRateLimitingInterface[reconcile.Request]
)

const (
	byName = "name"
	// pausePerAddon spaces out the passes over a fleet, which would otherwise run back to back while it changes.
	pausePerAddon = 100 * time.Microsecond
)

type addonManager struct {
	client    client.Client
	live      client.Reader
	fleetSize atomic.Int64
}

// Start runs an addon manager until stop is called.
func Start(ctx context.Context, hub standin.Options) (stop func(), err error) {
	addonWorks, err := labels.Parse(addonv1beta1.AddonLabelKey)
	if err != nil {
		return nil, err
	}
	caching := cache.Options{
		DefaultTransform: cache.TransformStripManagedFields(),
		ByObject:         map[client.Object]cache.ByObject{&workv1.ManifestWork{}: {Label: addonWorks, Transform: dropSpec}},
	}
	return standin.Start(ctx, hub, caching, func(mgr manager.Manager) error {
		m := &addonManager{client: mgr.GetClient(), live: mgr.GetAPIReader()}
		return errors.Join(
			mgr.GetFieldIndexer().IndexField(ctx, &addon{}, byName, func(o client.Object) []string { return []string{o.GetName()} }),
			m.perFleet(mgr, "install").Complete(reconcile.AsReconciler(m.client, installer{m})),
			m.perFleet(mgr, "configure").Complete(reconcile.AsReconciler(m.client, configurer{m})),
			m.perAddon(mgr).Complete(reconcile.AsReconciler(m.client, tracker{m})),
		)
	})
}

// dropSpec keeps thousands of works' manifests out of memory.
func dropSpec(object any) (any, error) {
	if work, ok := object.(*workv1.ManifestWork); ok {
		work.Spec, work.ManagedFields, work.Status.ResourceStatus = workv1.ManifestWorkSpec{}, nil, workv1.ManifestResourceStatus{}
	}
	return object, nil
}

// perFleet begins a controller that looks at all the addons of one ClusterManagementAddOn together.
func (m *addonManager) perFleet(mgr manager.Manager, name string) *builder.Builder {
	soon := func(q queue, o client.Object) {
		q.AddAfter(request("", o.GetName()), time.Duration(m.fleetSize.Load())*pausePerAddon)
	}
	everyFleet := handler.EnqueueRequestsFromMapFunc(m.everyFleet)
	return standin.Controller(mgr, name, 2).For(&management{}).
		Watches(&clusterv1beta1.Placement{}, everyFleet).
		Watches(&clusterv1beta1.PlacementDecision{}, everyFleet).
		Watches(&addon{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { soon(q, e.Object) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { soon(q, e.ObjectNew) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { soon(q, e.Object) },
		})
}

func (m *addonManager) perAddon(mgr manager.Manager) *builder.Builder {
	addonOfWork := func(_ context.Context, work client.Object) []reconcile.Request {
		return []reconcile.Request{request(work.GetNamespace(), work.GetLabels()[addonv1beta1.AddonLabelKey])}
	}
	return standin.Controller(mgr, "track", 4).For(&addon{}).
		Watches(&workv1.ManifestWork{}, handler.EnqueueRequestsFromMapFunc(addonOfWork)).
		Watches(&management{}, handler.EnqueueRequestsFromMapFunc(m.everyAddon), builder.WithPredicates(predicate.AnnotationChangedPredicate{}))
}

func (m *addonManager) everyFleet(ctx context.Context, _ client.Object) (requests []reconcile.Request) {
	var all addonv1beta1.ClusterManagementAddOnList
	_ = m.client.List(ctx, &all) // The cache fails only while it stops.
	for _, cma := range all.Items {
		requests = append(requests, request("", cma.Name))
	}
	return requests
}

func (m *addonManager) everyAddon(ctx context.Context, cma client.Object) (requests []reconcile.Request) {
	addons, _ := m.fleet(ctx, cma.GetName()) // The cache fails only while it stops.
	for i := range addons {
		requests = append(requests, request(addons[i].Namespace, cma.GetName()))
	}
	return requests
}

func request(namespace, name string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}}
}

// fleet returns the addons of one name. They share memory with the cache: copy one before changing it.
func (m *addonManager) fleet(ctx context.Context, name string) ([]addon, error) {
	var list addonv1beta1.ManagedClusterAddOnList
	err := m.client.List(ctx, &list, client.MatchingFields{byName: name}, client.UnsafeDisableDeepCopy)
	m.fleetSize.Store(int64(len(list.Items)))
	return list.Items, err
}

// exists asks the hub itself, where the real manager trusts its cache. Otherwise the deleted
// ClusterManagementAddOn of one spec could get the addon of the next deleted.
func (m *addonManager) exists(ctx context.Context, cma *management) (bool, error) {
	var live management
	err := m.live.Get(ctx, client.ObjectKeyFromObject(cma), &live)
	return err == nil && live.UID == cma.UID, client.IgnoreNotFound(err)
}

// managed is false for an addon whose own manager claims its life cycle.
func managed(cma *management) bool {
	lifecycle, set := cma.Annotations[addonv1alpha1.AddonLifecycleAnnotationKey]
	return !set || lifecycle == addonv1alpha1.AddonLifecycleAddonManagerAnnotationValue
}

func byPlacements(cma *management) bool {
	return cma.Spec.InstallStrategy.Type == addonv1beta1.AddonInstallStrategyPlacements
}
