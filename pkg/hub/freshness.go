package hub

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// echoTimeout ends the wait for a write that a watch will never deliver, as when the object was
// deleted while the watch was down.
const echoTimeout = 30 * time.Second

// feed is an informer that knows the newest version it has delivered.
type feed struct {
	cache.SharedIndexInformer
	newest atomic.Uint64
}

// delivered is called by the feed's one event handler, so nothing races with it.
func (f *feed) delivered(obj metav1.Object) {
	f.newest.Store(max(f.newest.Load(), versionOf(obj)))
}

func versionOf(obj metav1.Object) uint64 {
	version, _ := strconv.ParseUint(obj.GetResourceVersion(), 10, 64)
	return version
}

// writeLog holds, per cluster, the writes that the caches may not show yet.
type writeLog struct {
	mu      sync.Mutex
	pending map[string][]echo
}

type echo struct {
	feed    *feed
	version uint64
	until   time.Time
}

// add ignores a write that no feed is to deliver.
func (l *writeLog) add(source *feed, written metav1.Object) {
	if source == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending == nil {
		l.pending = map[string][]echo{}
	}
	cluster := written.GetNamespace()
	l.pending[cluster] = append(l.pending[cluster], echo{source, versionOf(written), time.Now().Add(echoTimeout)})
}

// Current reports whether the caches show all of this process's writes for the cluster.
// A plan made before they do could undo the previous one, or rely on the absence of a work.
func (c *Cache) Current(cluster string) bool {
	l := &c.written
	l.mu.Lock()
	defer l.mu.Unlock()
	waiting := slices.DeleteFunc(l.pending[cluster], func(e echo) bool { return e.feed.newest.Load() >= e.version || time.Now().After(e.until) })
	if len(waiting) == 0 {
		delete(l.pending, cluster)
		return true
	}
	l.pending[cluster] = waiting
	return false
}

// Live reads the metadata of the snapshot's MCA and of the cluster's works, past the caches.
func (c *Cache) Live(ctx context.Context, s plan.Snapshot) (execute.Live, error) {
	var live execute.Live
	switch mca, err := c.client.api.Metadata.Resource(hubapi.Addons).Namespace(s.Cluster).Get(ctx, s.Addon.Name, metav1.GetOptions{}); {
	case err == nil:
		live.MCA = &mca.ObjectMeta
	case !apierrors.IsNotFound(err):
		return execute.Live{}, fmt.Errorf("read ManagedClusterAddOn %s/%s: %w", s.Cluster, s.Addon.Name, err)
	}
	settle := c.client.doubts.settler(s.Cluster)
	var err error
	if live.Works, err = c.liveWorks(ctx, s.Cluster); err != nil {
		return execute.Live{}, err
	}
	if slices.ContainsFunc(live.Works, work.Stripped) {
		c.client.doubts.raise(s.Cluster)
	} else if live.Matches(s) {
		settle()
	}
	if !s.RunsDeleteHooks() {
		return live, nil
	}
	for resource, name := range map[schema.GroupVersionResource]string{hubapi.ManagementAddons: s.Addon.Name, hubapi.Clusters: s.Cluster} {
		owner, err := c.client.api.Metadata.Resource(resource).Get(ctx, name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return execute.Live{}, fmt.Errorf("read %s %s: %w", resource.Resource, name, err)
		}
		live.Abandoned = live.Abandoned || err != nil || owner.DeletionTimestamp != nil
	}
	return live, nil
}

// liveWorks uses no selector, which would hide a work that has lost its labels.
func (c *Cache) liveWorks(ctx context.Context, cluster string) (found []metav1.ObjectMeta, _ error) {
	works, err := c.client.api.Metadata.Resource(hubapi.Works).Namespace(cluster).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("list the ManifestWorks of %s: %w", cluster, err)
	}
	inherited, err := labels.Parse(hubapi.InheritedWorks(c.Addons()))
	if err != nil {
		return nil, err
	}
	for _, w := range works.Items {
		if has := labels.Set(w.Labels); has.Has(work.AddonLabel) || inherited.Matches(has) || work.Stripped(w.ObjectMeta) {
			found = append(found, w.ObjectMeta)
		}
	}
	return found, nil
}

// FindWorks reads the named works from the hub, whoever wrote them, and names those that it does not have.
func (c *Client) FindWorks(ctx context.Context, cluster string, names []string) (found []*work.Seen, absent []string, err error) {
	for _, name := range names {
		if name == "" {
			absent = append(absent, name)
			continue
		}
		switch w, err := c.api.Works.ManifestWorks(cluster).Get(ctx, name, metav1.GetOptions{}); {
		case apierrors.IsNotFound(err):
			absent = append(absent, name)
		case err != nil:
			return nil, nil, fmt.Errorf("look for ManifestWork %s/%s: %w", cluster, name, err)
		default:
			found = append(found, work.Observe(w))
		}
	}
	return found, absent, nil
}
