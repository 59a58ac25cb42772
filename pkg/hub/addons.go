package hub

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/tools/cache"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/internal/revision"
)

const (
	byFailure = "failure"
	// syncTimeout bounds the wait for a watch that starts while others are in use.
	syncTimeout = time.Minute
)

// ErrNotWatched is returned for an addon whose MCAs are not in the cache, and would all look deleted.
var ErrNotWatched = errors.New("the addon is not watched")

// addonFeeds are the watches of one addon.
type addonFeeds struct {
	mcas, inherited *feed
	// stop is nil for an addon that the cache was made with.
	stop context.CancelFunc
}

// watchList holds the feeds by addon. A map that it has handed out is never modified.
type watchList struct {
	mu      sync.Mutex
	current atomic.Pointer[map[string]*addonFeeds]
}

func (l *watchList) all() map[string]*addonFeeds {
	if current := l.current.Load(); current != nil {
		return *current
	}
	return nil
}

// set removes the addon if feeds is nil.
func (l *watchList) set(name string, feeds *addonFeeds) {
	l.mu.Lock()
	defer l.mu.Unlock()
	next := map[string]*addonFeeds{}
	maps.Copy(next, l.all())
	if next[name] = feeds; feeds == nil {
		delete(next, name)
	}
	l.current.Store(&next)
}

// Addons returns the names of those that are watched, sorted.
func (c *Cache) Addons() []string {
	return slices.Sorted(maps.Keys(c.addons.all()))
}

// mcasOf returns nil for an addon that is not watched.
func (c *Cache) mcasOf(addon string) *feed {
	if feeds := c.addons.all()[addon]; feeds != nil {
		return feeds.mcas
	}
	return nil
}

func (c *Client) feedsOf(addon string) (*addonFeeds, error) {
	feeds := &addonFeeds{
		mcas:      &feed{SharedIndexInformer: c.mcaInformer(addon)},
		inherited: &feed{SharedIndexInformer: c.workInformer(hubapi.InheritedWorks([]string{addon}))},
	}
	return feeds, errors.Join(feeds.mcas.SetTransform(dropManagedFields), feeds.mcas.AddIndexers(cache.Indexers{byFailure: failureOf}))
}

func failureOf(obj any) ([]string, error) {
	if mca, ok := obj.(*addonv1.ManagedClusterAddOn); ok {
		if id, failed := revision.FailedOn(mca); failed {
			return []string{id.Definition + "/" + id.Hash}, nil
		}
	}
	return nil, nil
}

func (c *Cache) subscribeTo(feeds *addonFeeds, wake Wake) error {
	return errors.Join(handle(feeds.inherited, c.workChanged(feeds.inherited, wake)), handle(feeds.mcas, c.mcaChanged(feeds.mcas, wake)))
}

// watch adds an addon once its watches are complete. They last as long as the context.
// Call it after Subscribe, and for one addon only once at a time.
func (c *Cache) watch(ctx context.Context, addon string, wake Wake) error {
	if c.mcasOf(addon) != nil {
		return nil
	}
	feeds, err := c.client.feedsOf(addon)
	if err == nil {
		feeds.stop, err = runSynced(ctx, feeds.mcas, feeds.inherited)
	}
	if err != nil {
		return fmt.Errorf("watch addon %s: %w", addon, err)
	}
	c.addons.set(addon, feeds)
	for _, cluster := range c.clustersWithWorks(addon) {
		wake(Key{cluster, addon}, Normal)
	}
	return c.subscribeTo(feeds, wake)
}

// unwatch undoes watch. It keeps an addon that the cache was made with.
func (c *Cache) unwatch(addon string) {
	if feeds := c.addons.all()[addon]; feeds != nil && feeds.stop != nil {
		c.addons.set(addon, nil)
		feeds.stop()
	}
}

// runSynced starts the informers and waits until they are complete. If that takes too long, it stops them.
func runSynced(ctx context.Context, informers ...cache.SharedIndexInformer) (stop context.CancelFunc, _ error) {
	ctx, stop = context.WithCancel(ctx)
	var synced []cache.InformerSynced
	for _, informer := range informers {
		go informer.RunWithContext(ctx)
		synced = append(synced, informer.HasSynced)
	}
	limited, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	if !cache.WaitForCacheSync(limited.Done(), synced...) {
		stop()
		return nil, limited.Err()
	}
	return stop, nil
}

func (c *Cache) clustersWithWorks(addon string) (clusters []string) {
	for _, w := range all[*cachedWork](c.own.GetStore().List()) {
		if w.Addon() == addon {
			clusters = append(clusters, w.Namespace)
		}
	}
	return clusters
}
