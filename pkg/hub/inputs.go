package hub

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

const configTopic, mcaTopic, cmaTopic = "AddOnDeploymentConfig", "ManagedClusterAddOn", "ClusterManagementAddOn"

// inputs watches what only a definition or a config can name: values, bases and dependencies.
type inputs struct {
	interests
	namespace string
	// ctx and wake are those of Start and Subscribe, for the watches that start later.
	ctx  context.Context
	wake Wake

	starting sync.Mutex
	watches  map[topic]*onDemand
}

// Complete adds to a snapshot what its addon and its configs refer to. It fails with execute.ErrStale while a watch for that is starting.
func (c *Cache) Complete(s *plan.Snapshot) error {
	key := Key{s.Cluster, s.Addon.Name}
	if s.MCA == nil {
		c.inputs.begin(key, nil)
		return nil
	}
	c.inputs.begin(key, s.Addon)
	// A label may have changed before the interest in it was noted.
	s.ManagedCluster = stored[*clusterv1.ManagedCluster](c.clusters, key.Cluster)
	if err := c.addBases(key, s.Configs); err != nil || !s.Installed() {
		return err
	}
	return errors.Join(c.addSources(key, s), c.addDependencies(key, s))
}

func (c *Cache) addBases(key Key, configs map[addonv1.ConfigReferent]plan.Config) (failure error) {
	resolve.AddBases(configs, func(ref addonv1.ConfigReferent) (plan.Config, bool) {
		c.inputs.note(key, topic{configTopic, ref.Namespace, ref.Name})
		obj := stored[*unstructured.Unstructured](c.configs, ref.Namespace+"/"+ref.Name)
		if obj == nil {
			return plan.Config{}, false
		}
		config, err := c.parse(ref, obj)
		failure = cmp.Or(failure, err)
		return config, err == nil
	})
	return failure
}

func (c *Cache) addSources(key Key, s *plan.Snapshot) error {
	if len(s.Addon.ValuesFrom) == 0 {
		return nil
	}
	s.Sources = resolve.NewSources(c.inputs.namespace)
	for _, ref := range s.Addon.ValuesFrom {
		place, id := resolve.PlaceOf(ref), s.Sources.IDOf(ref, key.Cluster)
		all := topic{kind: string(id.Kind), namespace: s.Sources.NamespaceOf(place)}
		c.inputs.note(key, all, topic{string(id.Kind), id.Namespace, id.Name})
		w, err := c.inputs.watch(all, c.sourceWatch)
		if err != nil {
			return err
		}
		// The store is read second, since it is complete only from then on.
		s.Sources.Read[place], s.Sources.Refused[place] = w.readable(), w.refused.Load()
		if cached := stored[*cachedSource](w, id.Namespace+"/"+id.Name); cached != nil {
			s.Sources.Objects[id] = cached.source
		}
	}
	return nil
}

func (c *Cache) addDependencies(key Key, s *plan.Snapshot) (failure error) {
	s.Dependencies = resolve.Gather(s.Addon.DependsOn, func(name string) resolve.Dependency {
		all := topic{kind: mcaTopic, name: name}
		c.inputs.note(key, all, topic{mcaTopic, key.Cluster, name}, topic{kind: cmaTopic, name: name})
		cma := stored[*addonv1.ClusterManagementAddOn](c.cmas, name)
		if cma == nil {
			return resolve.Dependency{}
		}
		w, err := c.inputs.watch(all, c.dependencyWatch)
		if failure = cmp.Or(failure, err); err != nil {
			return resolve.Dependency{}
		}
		return resolve.DependencyOf(cma, stored[*addonv1.ManagedClusterAddOn](w, key.Cluster+"/"+name))
	})
	return failure
}

// watch returns the watch of a topic, and starts it if it is the first to need it.
func (i *inputs) watch(all topic, prepare func(topic) (*onDemand, error)) (*onDemand, error) {
	i.starting.Lock()
	defer i.starting.Unlock()
	if i.watches[all] == nil {
		w, err := prepare(all)
		if err != nil {
			return nil, err
		}
		i.watches[all] = w
		go w.run(i.ctx, func() { i.changed(all) })
	}
	if i.watches[all].starting() {
		return nil, execute.ErrStale
	}
	return i.watches[all], nil
}

func (i *inputs) changed(t topic) {
	for _, key := range i.keysOf(t) {
		i.wake(key, Normal)
	}
}

// cachedSource is what the store keeps of a ConfigMap or a Secret.
type cachedSource struct {
	metav1.ObjectMeta
	source *resolve.Source
}

// sourceWatch asks the hub for labelled objects only, so that no other Secret reaches this process.
func (c *Cache) sourceWatch(all topic) (*onDemand, error) {
	example := map[string]runtime.Object{string(addon.ConfigMapValues): &corev1.ConfigMap{}, string(addon.SecretValues): &corev1.Secret{}}[all.kind]
	source := cache.NewFilteredListWatchFromClient(c.client.api.Core.RESTClient(), strings.ToLower(all.kind)+"s", all.namespace,
		func(options *metav1.ListOptions) { options.LabelSelector = resolve.SourceSelector })
	w := newOnDemand(source, example, func() { c.inputs.changed(all) })
	return w, errors.Join(
		w.SetTransform(func(obj any) (any, error) {
			if s := resolve.SourceOf(obj); s != nil {
				return &cachedSource{metav1.ObjectMeta{Namespace: s.Namespace, Name: s.Name, ResourceVersion: obj.(metav1.Object).GetResourceVersion()}, s}, nil
			}
			return obj, nil
		}),
		handle(w, func(before, after *cachedSource, _ bool) {
			if changed := cmp.Or(after, before); before == nil || after == nil || !maps.Equal(before.source.Data, after.source.Data) {
				c.inputs.changed(topic{all.kind, changed.Namespace, changed.Name})
			}
		}))
}

// dependencyWatch is apart from the watches of the served addons, since any manager may serve a dependency.
func (c *Cache) dependencyWatch(all topic) (*onDemand, error) {
	source := cache.NewListWatchFromClient(c.client.api.Addons.AddonV1beta1().RESTClient(), hubapi.Addons.Resource, metav1.NamespaceAll,
		fields.OneTermEqualSelector("metadata.name", all.name))
	w := newOnDemand(source, &addonv1.ManagedClusterAddOn{}, func() {})
	return w, errors.Join(w.SetTransform(dropManagedFields), handle(w, func(before, after *addonv1.ManagedClusterAddOn, _ bool) {
		if !reflect.DeepEqual(resolve.DependencyOf(nil, before), resolve.DependencyOf(nil, after)) {
			c.inputs.changed(topic{mcaTopic, cmp.Or(after, before).Namespace, all.name})
		}
	}))
}

// subscribeInputs wakes those that extend a config, or depend on an addon, when that changes.
func (c *Cache) subscribeInputs(wake Wake) error {
	c.inputs.wake = wake
	return errors.Join(
		handle(c.configs, func(before, after *unstructured.Unstructured, _ bool) {
			config := cmp.Or(after, before)
			c.inputs.changed(topic{configTopic, config.GetNamespace(), config.GetName()})
		}),
		handle(c.cmas, func(before, after *addonv1.ClusterManagementAddOn, _ bool) {
			if !sameCMA(before, after) {
				c.inputs.changed(topic{kind: cmaTopic, name: cmp.Or(after, before).Name})
			}
		}))
}

// concerns reports whether a change of a cluster bears on the addon there. Labels and claims change all day, and few addons read any.
func (i *inputs) concerns(key Key, before, after *clusterv1.ManagedCluster) bool {
	if before == nil || after == nil || !sameCluster(withoutFacts(before), withoutFacts(after)) {
		return true
	}
	a := i.addonOf(key)
	// Nothing tells what an addon's own code reads.
	return a != nil && (a.Tailor != nil && !sameCluster(before, after) || resolve.FactsDiffer(&a.Definition, before, after))
}

func withoutFacts(cluster *clusterv1.ManagedCluster) *clusterv1.ManagedCluster {
	bare := *cluster
	bare.Labels, bare.Status.ClusterClaims = nil, nil
	return &bare
}
