package hub

import (
	"k8s.io/client-go/kubernetes"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// Kubernetes returns the client for the hub's built-in kinds.
func (c *Client) Kubernetes() kubernetes.Interface {
	return c.api.Kubernetes
}

// Watches reports whether the cache has snapshots of the addon.
func (c *Cache) Watches(addon string) bool {
	return c.mcasOf(addon) != nil
}

// ClustersWith lists the clusters on which a watched addon is installed.
func (c *Cache) ClustersWith(addon string) (clusters []string) {
	mcas := c.mcasOf(addon)
	if mcas == nil {
		return nil
	}
	for _, mca := range all[*addonv1.ManagedClusterAddOn](mcas.GetStore().List()) {
		if mca.DeletionTimestamp == nil {
			clusters = append(clusters, mca.Namespace)
		}
	}
	return clusters
}
