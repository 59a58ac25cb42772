package hub

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// SubscribeLabelled wakes each cluster that has the label set to "true": now, when its labels change,
// and when the addon's CMA appears. Call it after Start.
func (c *Cache) SubscribeLabelled(addon, label string, wake Wake) error {
	consider := func(cluster *clusterv1.ManagedCluster) {
		if cluster != nil && cluster.Labels[label] == "true" {
			wake(Key{cluster.Name, addon}, Normal)
		}
	}
	return errors.Join(
		handle(c.clusters, func(before, after *clusterv1.ManagedCluster, _ bool) {
			if !sameCluster(before, after) {
				consider(after)
			}
		}),
		handle(c.cmas, func(before, after *addonv1.ClusterManagementAddOn, _ bool) {
			if before == nil && after.Name == addon {
				for _, cluster := range all[*clusterv1.ManagedCluster](c.clusters.GetStore().List()) {
					consider(cluster)
				}
			}
		}),
	)
}

// Install creates the MCA, with an empty spec, unless it exists.
func (c *Client) Install(ctx context.Context, key Key) error {
	mca := &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: key.Cluster, Name: key.Addon}}
	_, err := c.api.Addons.AddonV1beta1().ManagedClusterAddOns(key.Cluster).Create(ctx, mca, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("create ManagedClusterAddOn %s: %w", key, err)
	}
	return nil
}
