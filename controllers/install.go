package controllers

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-addon/berth/pkg/hub"
)

// installer creates the MCA of a cluster that has an addon's install label. It never deletes one.
type installer struct {
	client *hub.Client
	cache  *hub.Cache
	addons catalogue
}

func (i *installer) subscribe(wake hub.Wake) error {
	for _, a := range i.addons.list() {
		if a.InstallLabel == "" {
			continue
		}
		if err := i.cache.SubscribeLabelled(a.Name, a.InstallLabel, wake); err != nil {
			return err
		}
	}
	return nil
}

// Reconcile installs the addon if the cluster asks for it.
func (i *installer) Reconcile(ctx context.Context, key hub.Key) (reconcile.Result, error) {
	s, err := i.cache.Snapshot(key)
	if err != nil {
		return reconcile.Result{}, err
	}
	cluster := s.ManagedCluster
	// An MCA created for a cluster that is being detached would block the detach.
	asked := cluster != nil && cluster.DeletionTimestamp == nil && cluster.Labels[i.addons.get(key.Addon).Addon.InstallLabel] == "true"
	if !asked || s.Installed() || s.CMA == nil || s.CMA.DeletionTimestamp != nil {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, i.client.Install(ctx, key)
}
