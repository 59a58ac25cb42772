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
	"k8s.io/client-go/tools/cache"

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

func (l *writeLog) add(source *feed, written metav1.Object) {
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

// Confirm reports whether the hub still holds the snapshot's MCA and works, and no others.
func (c *Cache) Confirm(ctx context.Context, s plan.Snapshot) (bool, error) {
	mca, err := c.client.metadata.Resource(mcaResource).Namespace(s.Cluster).Get(ctx, s.Addon.Name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		if s.Installed() {
			return false, nil
		}
	case err != nil:
		return false, fmt.Errorf("read ManagedClusterAddOn %s/%s: %w", s.Cluster, s.Addon.Name, err)
	case s.MCA == nil || s.MCA.ResourceVersion != mca.ResourceVersion:
		return false, nil
	}
	count := 0
	for _, selector := range []string{ownSelector, inheritedSelector(c.names)} {
		live, err := c.client.metadata.Resource(workResource).Namespace(s.Cluster).List(ctx, metav1.ListOptions{LabelSelector: selector})
		if err != nil {
			return false, fmt.Errorf("list the ManifestWorks of %s: %w", s.Cluster, err)
		}
		for _, w := range live.Items {
			// A change of status alone does not matter: the work agent reports every few seconds.
			if !slices.ContainsFunc(s.Works, func(seen *work.Seen) bool { return seen.UID == w.UID && seen.Generation == w.Generation }) {
				return false, nil
			}
		}
		count += len(live.Items)
	}
	return count == len(s.Works), nil
}

// AbsentWorks returns those of the named works that the hub does not have.
func (c *Client) AbsentWorks(ctx context.Context, cluster string, names []string) ([]string, error) {
	_, absent, err := c.FindWorks(ctx, cluster, names)
	return absent, err
}

// FindWorks reads the named works from the hub, whoever wrote them, and names those that it does not have.
func (c *Client) FindWorks(ctx context.Context, cluster string, names []string) (found []*work.Seen, absent []string, err error) {
	for _, name := range names {
		if name == "" {
			absent = append(absent, name)
			continue
		}
		switch w, err := c.works.ManifestWorks(cluster).Get(ctx, name, metav1.GetOptions{}); {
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
