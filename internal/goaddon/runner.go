// Package goaddon runs the Go code of addons: a chart's values function, or an agent of the addon-framework.
// That code does I/O, and may fail, panic or hang. So it runs in the background, and a pass gets only its answers.
package goaddon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// errUnasked keeps the planner from taking an addon whose code was not asked for one that has no objects.
var errUnasked = errors.New("it is not called until the configuration can be used")

// Program is the code of one addon.
type Program struct {
	// kinds are the addon's own kinds of config.
	kinds []schema.GroupVersionResource
	// complete adds the answers to the snapshot's addon, or returns ErrPending.
	complete func(*calls, site) (plan.Snapshot, error)
}

// Runner runs the programs of one manager.
type Runner struct {
	Clients *hubapi.Clients
	Planner *plan.Planner
	// Programs are by the addon's name, and Limit is the time that one call may take.
	Programs map[string]*Program
	Limit    time.Duration

	// clusters holds them whole, which the planner's cache does not.
	clusters cache.SharedIndexInformer
	kinds    map[schema.GroupVersionResource]*kindWatch
	calls    atomic.Pointer[map[string]*calls]
}

// Start starts the watches, which run until the context ends. It must come before Complete.
func (r *Runner) Start(ctx context.Context, wake hub.Wake) (err error) {
	all, users := map[string]*calls{}, map[schema.GroupVersionResource][]string{}
	for name, p := range r.Programs {
		all[name] = newCalls(ctx, r.Limit, func(cluster string) { wake(hub.Key{Cluster: cluster, Addon: name}, hub.Normal) })
		for _, kind := range p.kinds {
			users[kind] = append(users[kind], name)
		}
	}
	r.kinds = map[schema.GroupVersionResource]*kindWatch{}
	for kind, addons := range users {
		if r.kinds[kind], err = watchKind(ctx, r.Clients, kind, addons, wake); err != nil {
			return err
		}
	}
	source := cache.NewListWatchFromClient(r.Clients.Clusters.RESTClient(), hubapi.Clusters.Resource, metav1.NamespaceAll, fields.Everything())
	r.clusters = cache.NewSharedIndexInformer(source, &clusterv1.ManagedCluster{}, 0, nil)
	_, err = r.clusters.AddEventHandler(onChange(func(cluster string) {
		for name := range r.Programs {
			wake(hub.Key{Cluster: cluster, Addon: name}, hub.Background)
		}
	}))
	if err != nil {
		return fmt.Errorf("prepare the watch of ManagedClusters: %w", err)
	}
	go r.clusters.RunWithContext(ctx)
	r.calls.Store(&all)
	return nil
}

// Trigger has the addon's code called again for the cluster. Before Start it does nothing, since every call is still to come.
func (r *Runner) Trigger(cluster, addon string) {
	if all := r.calls.Load(); all != nil && (*all)[addon] != nil {
		(*all)[addon].expire(cluster)
	}
}

// Complete returns the snapshot with what the addon's code has said, or ErrPending. It never waits.
func (r *Runner) Complete(s plan.Snapshot) (plan.Snapshot, error) {
	p := r.Programs[s.Addon.Name]
	if p == nil {
		return s, nil
	}
	if s.CodeErr = errUnasked; !s.Installed() || s.ManagedCluster == nil || exposed(s) {
		return s, nil
	}
	found, _, _ := r.clusters.GetStore().GetByKey(s.Cluster) // A store in memory has no errors.
	cluster, known := found.(*clusterv1.ManagedCluster)
	if !known {
		return s, ErrPending
	}
	at, err := r.withConfigs(site{Snapshot: s, cluster: cluster, planner: r.Planner}, p.kinds)
	if err != nil {
		return s, err
	}
	return p.complete((*r.calls.Load())[s.Addon.Name], at)
}

// exposed reports whether the previous manager's work would still delete a namespace. The write that ends that waits for no code.
func exposed(s plan.Snapshot) bool {
	return slices.ContainsFunc(s.Works, func(seen *work.Seen) bool {
		_, needed := work.Shield(seen, nil)
		return needed && seen.Addon() == s.Addon.Name && seen.Role().Payload() && !seen.Terminating()
	})
}

// withConfigs reads the configs of the addon's own kinds that the MCA names.
func (r *Runner) withConfigs(at site, kinds []schema.GroupVersionResource) (site, error) {
	at.OwnConfigs = map[addonv1.AddOnConfig]resolve.OwnConfig{}
	for _, ref := range slices.Concat(resolve.LastAssigned(at.MCA), resolve.Named(at.MCA.Spec.Configs)) {
		i := slices.IndexFunc(kinds, func(kind schema.GroupVersionResource) bool { return typeOf(kind) == ref.ConfigGroupResource })
		if _, read := at.OwnConfigs[ref]; read || i < 0 {
			continue
		}
		obj, config, err := r.kinds[kinds[i]].read(hub.Key{Cluster: at.Cluster, Addon: at.Addon.Name}, ref.ConfigReferent)
		if err != nil {
			return at, err
		}
		if config != (resolve.OwnConfig{}) {
			at.OwnConfigs[ref] = config
		}
		if obj != nil {
			at.configs = append(at.configs, obj)
		}
	}
	return at, nil
}

func typeOf(kind schema.GroupVersionResource) addonv1.ConfigGroupResource {
	return addonv1.ConfigGroupResource{Group: kind.Group, Resource: kind.Resource}
}

// ownKinds leaves out the AddOnDeploymentConfig, which every addon takes.
func ownKinds(given []schema.GroupVersionResource) (kinds []schema.GroupVersionResource, types []addonv1.ConfigGroupResource, _ error) {
	for _, kind := range given {
		switch {
		case kind.Version == "" || kind.Resource == "":
			return nil, nil, fmt.Errorf("the config kind %q needs a version and a resource", kind)
		case slices.Contains(types, typeOf(kind)):
			return nil, nil, fmt.Errorf("the config kind %s is given twice; name one version", kind.GroupResource())
		case typeOf(kind) != resolve.ConfigType:
			kinds, types = append(kinds, kind), append(types, typeOf(kind))
		}
	}
	return kinds, types, nil
}
