package hub

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/internal/neighbour"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// Snapshot returns what the caches hold for the key. The caller adds what is not on the hub.
func (c *Cache) Snapshot(key Key) (plan.Snapshot, error) {
	// This comes before the works are read, or a change in between would wake nobody.
	c.apart.Delete(key)
	mcas := c.mcasOf(key.Addon)
	if mcas == nil {
		return plan.Snapshot{}, ErrNotWatched
	}
	s := plan.Snapshot{
		Cluster:        key.Cluster,
		MCA:            stored[*addonv1.ManagedClusterAddOn](mcas, key.String()),
		CMA:            stored[*addonv1.ClusterManagementAddOn](c.cmas, key.Addon),
		ManagedCluster: stored[*clusterv1.ManagedCluster](c.clusters, key.Cluster),
		Works:          c.worksOf(key.Cluster),
		MayLackWorks:   c.client.doubts.has(key.Cluster),
	}
	if last, found := c.departed.Load(key); found && s.MCA == nil {
		// Someone who sets a cleanup policy and deletes the addon in one go must still be heard.
		s.MCA, _ = last.(*addonv1.ManagedClusterAddOn)
	}
	if configMaps := c.configMaps[key.Addon]; configMaps != nil {
		s.ConfigMaps = all[*corev1.ConfigMap](configMaps.GetStore().List())
	}
	if s.MCA == nil {
		return s, nil
	}
	if definitions := c.definitions.Load(); definitions != nil {
		s.Definition = definitions.assignmentOf(key.Addon, mcas, s.MCA, s.CMA)
	}
	s.Configs = map[addonv1.ConfigReferent]plan.Config{}
	for _, ref := range plan.ConfigsOf(s.Definition.Apply(s.MCA)) {
		obj := stored[*unstructured.Unstructured](c.configs, ref.Namespace+"/"+ref.Name)
		if obj == nil {
			continue
		}
		config, err := c.parse(ref, obj)
		if err != nil {
			return plan.Snapshot{}, err
		}
		s.Configs[ref] = config
	}
	return s, nil
}

// Passed notes a pass that succeeded, which may spare its addon those that other addons' works would start.
func (c *Cache) Passed(s plan.Snapshot, next plan.Plan) {
	if neighbour.Apart(s, next) {
		c.apart.Store(Key{s.Cluster, s.Addon.Name}, struct{}{})
	}
}

// Forget drops what is remembered of an addon that has left nothing behind.
func (c *Cache) Forget(key Key) {
	c.departed.Delete(key)
	c.inputs.begin(key, nil)
}

// parse converts a config once, however many clusters share it.
func (c *Cache) parse(ref addonv1.ConfigReferent, obj *unstructured.Unstructured) (plan.Config, error) {
	known, _ := c.parsed.Load(ref)
	if config, ok := known.(plan.Config); ok && config.ResourceVersion == obj.GetResourceVersion() {
		return config, nil
	}
	config, err := hubapi.ConfigOf(obj)
	if err == nil {
		c.parsed.Store(ref, config)
	}
	return config, err
}

func (c *Cache) worksOf(cluster string) []*work.Seen {
	var works []*work.Seen
	sources := []*feed{c.own}
	for _, name := range c.Addons() {
		if feeds := c.addons.all()[name]; feeds != nil {
			sources = append(sources, feeds.inherited)
		}
	}
	for _, source := range sources {
		objs, _ := source.GetIndexer().ByIndex(cache.NamespaceIndex, cluster) // The index exists.
		for _, cached := range all[*cachedWork](objs) {
			// While it is taken over, a work is in both caches for a moment.
			switch i := slices.IndexFunc(works, func(seen *work.Seen) bool { return seen.Name == cached.Name }); {
			case i < 0:
				works = append(works, cached.Seen)
			case versionOf(cached) > versionOf(works[i]):
				works[i] = cached.Seen
			}
		}
	}
	return works
}

// stored returns the zero T when the informer has no such object.
func stored[T any](informer cache.SharedIndexInformer, key string) T {
	obj, _, _ := informer.GetStore().GetByKey(key) // A store in memory has no errors.
	typed, _ := obj.(T)
	return typed
}

func all[T any](objs []any) []T {
	typed := make([]T, 0, len(objs))
	for _, obj := range objs {
		if t, ok := obj.(T); ok {
			typed = append(typed, t)
		}
	}
	return typed
}
