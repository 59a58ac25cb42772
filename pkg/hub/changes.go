package hub

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/neighbour"
)

// Urgency orders the keys that wait for a worker.
type Urgency int

// The urgencies. An install or an uninstall must not starve behind a fleet-wide edit, nor that edit
// behind the statuses that follow from it.
const (
	Background Urgency = -10
	Normal     Urgency = 0
	Urgent     Urgency = 10
)

// Wake asks for a pass over a key.
type Wake func(Key, Urgency)

// handle calls changed with each object's state before and after. One of them is nil when it is new or deleted.
func handle[T any](informer cache.SharedIndexInformer, changed func(before, after *T, initial bool)) error {
	typed := func(obj any) *T {
		if tombstone, missed := obj.(cache.DeletedFinalStateUnknown); missed {
			obj = tombstone.Obj
		}
		t, _ := obj.(*T)
		return t
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc:    func(obj any, initial bool) { changed(nil, typed(obj), initial) },
		UpdateFunc: func(before, after any) { changed(typed(before), typed(after), false) },
		DeleteFunc: func(obj any) { changed(typed(obj), nil, false) },
	})
	return err
}

// Subscribe wakes every key now, and each again whenever its snapshot changes. Call it once, after Start.
func (c *Cache) Subscribe(wake Wake) error {
	c.wakeDoubted(wake)
	errs := []error{
		c.subscribeInputs(wake),
		handle(c.own, c.workChanged(c.own, wake)),
		handle(c.configs, c.configChanged(wake)),
		handle(c.clusters, func(before, after *clusterv1.ManagedCluster, initial bool) {
			if !initial && !sameCluster(before, after) {
				for name := range c.addons.all() {
					if key := (Key{cmp.Or(after, before).Name, name}); c.inputs.concerns(key, before, after) {
						wake(key, Normal)
					}
				}
			}
		}),
		handle(c.cmas, func(before, after *addonv1.ClusterManagementAddOn, initial bool) {
			if !initial && !sameCMA(before, after) {
				c.WakeAll(cmp.Or(after, before).Name, wake)
			}
		}),
	}
	for _, feeds := range c.addons.all() {
		errs = append(errs, c.subscribeTo(feeds, wake))
	}
	for name, configMaps := range c.configMaps {
		errs = append(errs, handle(configMaps, func(_, _ *corev1.ConfigMap, initial bool) {
			if !initial {
				c.WakeAll(name, wake)
			}
		}))
	}
	return errors.Join(errs...)
}

// WakeAll wakes every cluster that has the addon.
func (c *Cache) WakeAll(addon string, wake Wake) {
	if mcas := c.mcasOf(addon); mcas != nil {
		for _, mca := range all[*addonv1.ManagedClusterAddOn](mcas.GetStore().List()) {
			wake(Key{mca.Namespace, addon}, Normal)
		}
	}
}

// workChanged wakes the work's addon, and the cluster's others if it concerns them.
func (c *Cache) workChanged(source *feed, wake Wake) func(before, after *cachedWork, initial bool) {
	return func(before, after *cachedWork, _ bool) {
		changed := cmp.Or(after, before)
		source.delivered(changed)
		if after == nil {
			c.client.doubts.vanished(before.Seen)
		}
		reach := neighbour.ReachOf(before.summary(), after.summary())
		for name, feeds := range c.addons.all() {
			switch key := (Key{changed.Namespace, name}); {
			case name != changed.Addon():
				if _, apart := c.apart.Load(key); reach.Wakes(apart) {
					wake(key, Background)
				}
			case stored[*addonv1.ManagedClusterAddOn](feeds.mcas, key.String()) == nil || after == nil || after.Inherited() && len(after.Unprotected()) > 0:
				wake(key, Urgent)
			default:
				wake(key, Background)
			}
		}
	}
}

func (c *Cache) mcaChanged(source *feed, wake Wake) func(before, after *addonv1.ManagedClusterAddOn, initial bool) {
	return func(before, after *addonv1.ManagedClusterAddOn, initial bool) {
		mca := cmp.Or(after, before)
		source.delivered(mca)
		key, urgency := Key{mca.Namespace, mca.Name}, Background
		reassigned := before != nil && after != nil && !slices.Equal(assignment(before), assignment(after))
		if reassigned {
			c.rollout.tick()
		}
		switch {
		case after == nil:
			last := *before
			last.DeletionTimestamp, last.Finalizers = &metav1.Time{Time: time.Now()}, nil
			c.departed.Store(key, &last)
			urgency = Urgent
		case initial:
			urgency = Normal
		case before == nil || after.DeletionTimestamp != nil || reassigned && len(c.worksOf(key.Cluster)) == 0:
			c.departed.Delete(key)
			urgency = Urgent
		case reassigned || before.Generation != after.Generation || !maps.Equal(before.Annotations, after.Annotations):
			urgency = Normal
		}
		wake(key, urgency)
	}
}

// assignment is the part of the status that OCM's pass over the addons writes.
func assignment(mca *addonv1.ManagedClusterAddOn) []addonv1.ConfigSpecHash {
	var assigned []addonv1.ConfigSpecHash
	if meta.IsStatusConditionTrue(mca.Status.Conditions, addonv1.ManagedClusterAddOnConditionConfigured) {
		assigned = append(assigned, addonv1.ConfigSpecHash{})
	}
	for _, ref := range mca.Status.ConfigReferences {
		if ref.DesiredConfig == nil {
			continue
		}
		desired := *ref.DesiredConfig
		if slices.ContainsFunc(mca.Spec.Configs, func(own addonv1.AddOnConfig) bool { return own.ConfigReferent == desired.ConfigReferent }) {
			desired.SpecHash = "" // Berth writes that one.
		}
		assigned = append(assigned, desired)
	}
	return assigned
}

func (c *Cache) configChanged(wake Wake) func(before, after *unstructured.Unstructured, initial bool) {
	return func(before, after *unstructured.Unstructured, initial bool) {
		if initial {
			return
		}
		config := cmp.Or(after, before)
		c.parsed.Delete(addonv1.ConfigReferent{Namespace: config.GetNamespace(), Name: config.GetName()})
		for name, feeds := range c.addons.all() {
			users, _ := feeds.mcas.GetIndexer().ByIndex(byConfig, config.GetNamespace()+"/"+config.GetName()) // The index exists.
			for _, mca := range all[*addonv1.ManagedClusterAddOn](users) {
				wake(Key{mca.Namespace, name}, Normal)
			}
		}
	}
}

func sameCluster(a, b *clusterv1.ManagedCluster) bool {
	return a != nil && b != nil && sameMeta(a.ObjectMeta, b.ObjectMeta) && equality.Semantic.DeepEqual(a.Status, b.Status)
}

// sameCMA leaves out the status, which changes with every cluster of a rollout.
func sameCMA(a, b *addonv1.ClusterManagementAddOn) bool {
	return a != nil && b != nil && sameMeta(a.ObjectMeta, b.ObjectMeta) && a.Generation == b.Generation
}

func sameMeta(a, b metav1.ObjectMeta) bool {
	return a.UID == b.UID && a.DeletionTimestamp.Equal(b.DeletionTimestamp) && maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations)
}
