package addonmanager

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// installer gives an addon to the clusters that its Placements select. It takes it from all others, even where a user created it.
type installer struct{ *addonManager }

func (i installer) Reconcile(ctx context.Context, cma *management) (reconcile.Result, error) {
	if !managed(cma) || !byPlacements(cma) {
		return reconcile.Result{}, nil
	}
	if exists, err := i.exists(ctx, cma); !exists {
		return reconcile.Result{}, err
	}
	wanted, err := i.selected(ctx, cma)
	if err != nil {
		return reconcile.Result{}, err
	}
	addons, err := i.fleet(ctx, cma.Name)
	if err != nil {
		return reconcile.Result{}, err
	}
	var failures []error
	for _, existing := range addons {
		if !wanted.Has(existing.Namespace) && existing.DeletionTimestamp == nil {
			failures = append(failures, client.IgnoreNotFound(i.client.Delete(ctx, existing.DeepCopy())))
		}
		wanted.Delete(existing.Namespace)
	}
	for cluster := range wanted {
		failures = append(failures, i.install(ctx, cma, cluster))
	}
	return reconcile.Result{}, errors.Join(failures...)
}

// selected counts a missing Placement as one that selects nothing.
func (i installer) selected(ctx context.Context, cma *management) (sets.Set[string], error) {
	clusters := sets.New[string]()
	for _, strategy := range cma.Spec.InstallStrategy.Placements {
		p, err := i.placement(ctx, strategy.PlacementRef)
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		clusters = clusters.Union(p.clusters)
	}
	return clusters, nil
}

func (i installer) install(ctx context.Context, cma *management, name string) error {
	var cluster clusterv1.ManagedCluster
	if err := i.client.Get(ctx, client.ObjectKey{Name: name}, &cluster); err != nil {
		return err
	}
	created := &addon{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: cma.Name, OwnerReferences: []metav1.OwnerReference{ownerFor(cma)}}}
	for key, value := range cluster.Annotations {
		if strings.HasPrefix(key, addonv1beta1.GroupName) {
			metav1.SetMetaDataAnnotation(&created.ObjectMeta, key, value)
		}
	}
	return client.IgnoreAlreadyExists(i.client.Create(ctx, created))
}

func ownerFor(cma *management) metav1.OwnerReference {
	return *metav1.NewControllerRef(cma, schema.GroupVersion(addonv1beta1.GroupVersion).WithKind("ClusterManagementAddOn"))
}
