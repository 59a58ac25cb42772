package hub

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/work"
)

// doubts holds the clusters that may have works which no watch selects any more. To a watch, a work that has
// lost its labels was deleted. Watching all works instead would cost as much as all other addons' together.
type doubts struct {
	serial   atomic.Uint64
	clusters sync.Map
}

func (d *doubts) raise(cluster string) {
	d.clusters.Store(cluster, d.serial.Add(1))
}

func (d *doubts) has(cluster string) bool {
	_, found := d.clusters.Load(cluster)
	return found
}

// vanished passes over a look that was being deleted. Every install has one, and it applies nothing.
func (d *doubts) vanished(w *work.Seen) {
	if !w.Inherited() && (!w.Terminating() || w.Role() != work.Look) {
		d.raise(w.Namespace)
	}
}

// settler returns what ends the present doubt, and leaves one that is raised meanwhile.
func (d *doubts) settler(cluster string) func() {
	serial, _ := d.clusters.Load(cluster)
	return func() { d.clusters.CompareAndDelete(cluster, serial) }
}

// findStripped doubts the clusters whose works were stripped before the watches began. One that has kept OCM's label looks inherited, and is cached.
func (c *Client) findStripped(ctx context.Context) error {
	unwatched := metav1.ListOptions{LabelSelector: fmt.Sprintf("!%s,!%s", work.AddonLabel, addonv1.AddonLabelKey), ResourceVersion: "0"}
	return wait.PollUntilContextCancel(ctx, 5*time.Second, true, func(ctx context.Context) (bool, error) {
		works, err := c.api.Metadata.Resource(hubapi.Works).List(ctx, unwatched)
		if err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "Cannot list the ManifestWorks without labels")
			return false, nil
		}
		for _, w := range works.Items {
			if work.Stripped(w.ObjectMeta) {
				c.doubts.raise(w.Namespace)
			}
		}
		return true, nil
	})
}

// wakeDoubted reaches the clusters on which nothing else of an addon is left to see.
func (c *Cache) wakeDoubted(wake Wake) {
	for cluster := range c.client.doubts.clusters.Range {
		for _, addon := range c.Addons() {
			wake(Key{cluster.(string), addon}, Normal)
		}
	}
}
