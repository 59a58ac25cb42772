package hub

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/controllers/cmaconfig"
	"open-cluster-management.io/addon-framework/pkg/index"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	addoninformers "open-cluster-management.io/api/client/addon/informers/externalversions"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

const byConfig = "config"

// Cache watches everything that the addons' snapshots are made of.
type Cache struct {
	client *Client
	addons watchList
	// definitions is nil until WatchDefinitions has succeeded.
	definitions atomic.Pointer[Definitions]

	own        *feed
	configMaps map[string]cache.SharedIndexInformer
	clusters   cache.SharedIndexInformer
	cmas       cache.SharedIndexInformer
	configs    cache.SharedIndexInformer
	// hashCMAs runs the framework's controller that fills in the config hashes of the CMAs.
	hashCMAs func(ctx context.Context, workers int)

	inputs  inputs
	written writeLog
	rollout rolloutMeter
	// parsed holds a plan.Config by ConfigReferent, and departed the last state of a deleted MCA by Key.
	// apart holds each Key of whose last pass neighbour.Apart was true.
	parsed, departed, apart sync.Map
}

// NewCache prepares the watches. namespace is the manager's own.
func NewCache(client *Client, addons []*addon.Addon, namespace string) (*Cache, error) {
	c := &Cache{client: client, configMaps: map[string]cache.SharedIndexInformer{}}
	c.inputs.namespace, c.inputs.watches = namespace, map[topic]*onDemand{}
	for _, a := range addons {
		feeds, err := client.feedsOf(a.Name)
		if err != nil {
			return nil, err
		}
		c.addons.set(a.Name, feeds)
		if a.ConfigMapSelector != "" {
			source := cache.NewFilteredListWatchFromClient(client.api.Core.RESTClient(), "configmaps", namespace,
				func(options *metav1.ListOptions) { options.LabelSelector = a.ConfigMapSelector })
			c.configMaps[a.Name] = cache.NewSharedIndexInformer(source, &corev1.ConfigMap{}, 0, nil)
		}
	}
	c.own = &feed{SharedIndexInformer: client.workInformer(hubapi.OwnWorks)}
	source := cache.NewListWatchFromClient(client.api.Clusters.RESTClient(), "managedclusters", metav1.NamespaceAll, fields.Everything())
	c.clusters = cache.NewSharedIndexInformer(source, &clusterv1.ManagedCluster{}, 0, nil)

	cmas := addoninformers.NewSharedInformerFactory(client.api.Addons, 0).Addon().V1beta1().ClusterManagementAddOns()
	configs := dynamicinformer.NewDynamicSharedInformerFactory(client.api.Dynamic, 0)
	c.cmas, c.configs = cmas.Informer(), configs.ForResource(hubapi.Configs).Informer()
	errs := []error{
		c.cmas.AddIndexers(cache.Indexers{index.ClusterManagementAddonByConfig: index.IndexClusterManagementAddonByConfig}),
		c.clusters.SetTransform(slimCluster),
	}
	names := c.Addons()
	c.hashCMAs = cmaconfig.NewCMAConfigController(client.api.Addons, cmas, configs, map[schema.GroupVersionResource]bool{hubapi.Configs: true},
		func(obj any) bool {
			cma, ok := obj.(*addonv1.ClusterManagementAddOn)
			return ok && slices.Contains(names, cma.Name)
		}).Run
	return c, errors.Join(errs...)
}

func (c *Client) mcaInformer(name string) cache.SharedIndexInformer {
	source := cache.NewListWatchFromClient(c.api.Addons.AddonV1beta1().RESTClient(), hubapi.Addons.Resource, metav1.NamespaceAll,
		fields.OneTermEqualSelector("metadata.name", name))
	return cache.NewSharedIndexInformer(source, &addonv1.ManagedClusterAddOn{}, 0, cache.Indexers{byConfig: func(obj any) ([]string, error) {
		var keys []string
		if mca, ok := obj.(*addonv1.ManagedClusterAddOn); ok {
			for _, ref := range plan.ConfigsOf(mca) {
				keys = append(keys, ref.Namespace+"/"+ref.Name)
			}
		}
		return keys, nil
	}})
}

// Start runs the watches until the context ends, and returns once they are all complete.
// Planning from a part would take a running addon for a new or a deleted one.
func (c *Cache) Start(ctx context.Context) error {
	c.inputs.ctx = ctx
	informers := []cache.SharedIndexInformer{c.own, c.clusters, c.cmas, c.configs}
	for _, feeds := range c.addons.all() {
		informers = append(informers, feeds.mcas, feeds.inherited)
	}
	for _, configMaps := range c.configMaps {
		informers = append(informers, configMaps)
	}
	for _, informer := range informers {
		go informer.RunWithContext(ctx)
	}
	for _, informer := range informers {
		if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
			return ctx.Err()
		}
	}
	return c.client.findStripped(ctx)
}

// HashConfigs keeps the config hashes in the addons' CMAs current, until the context ends.
// OCM's rollouts start from those.
func (c *Cache) HashConfigs(ctx context.Context) {
	c.hashCMAs(ctx, 1)
}

func dropManagedFields(obj any) (any, error) {
	if object, ok := obj.(metav1.Object); ok {
		object.SetManagedFields(nil)
	}
	return obj, nil
}

// slimCluster keeps what planning reads. Clusters report their capacity all day.
func slimCluster(obj any) (any, error) {
	cluster, ok := obj.(*clusterv1.ManagedCluster)
	if !ok {
		return obj, nil
	}
	slim := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{
			Name: cluster.Name, UID: cluster.UID, ResourceVersion: cluster.ResourceVersion, Labels: cluster.Labels, DeletionTimestamp: cluster.DeletionTimestamp,
		},
		Status: clusterv1.ManagedClusterStatus{Version: cluster.Status.Version, ClusterClaims: cluster.Status.ClusterClaims},
	}
	if mirrors, set := cluster.Annotations[clusterv1.ClusterImageRegistriesAnnotationKey]; set {
		slim.Annotations = map[string]string{clusterv1.ClusterImageRegistriesAnnotationKey: mirrors}
	}
	if available := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable); available != nil {
		slim.Status.Conditions = []metav1.Condition{{Type: available.Type, Status: available.Status}}
	}
	return slim, nil
}
