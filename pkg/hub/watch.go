package hub

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// rewatchDelay spaces the attempts to reach a hub that has dropped a watch.
const rewatchDelay = 2 * time.Second

// Changes signals, until the context ends, whenever an addon or a work may have changed, or with
// clusters a ManagedCluster. It watches metadata only.
func (c *Client) Changes(ctx context.Context, clusters bool) (<-chan struct{}, error) {
	resources := []schema.GroupVersionResource{mcaResource, workResource}
	if clusters {
		resources = append(resources, schema.GroupVersion(clusterv1.GroupVersion).WithResource("managedclusters"))
	}
	changed := make(chan struct{}, 1)
	for _, resource := range resources {
		events, err := c.watchFromNow(ctx, resource)
		if err != nil {
			return nil, fmt.Errorf("watch %s: %w", resource.Resource, err)
		}
		go c.follow(ctx, resource, events, changed)
	}
	return changed, nil
}

func (c *Client) watchFromNow(ctx context.Context, resource schema.GroupVersionResource) (watch.Interface, error) {
	now, err := c.metadata.Resource(resource).List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return nil, err
	}
	return c.metadata.Resource(resource).Watch(ctx, metav1.ListOptions{ResourceVersion: now.ResourceVersion})
}

func (c *Client) follow(ctx context.Context, resource schema.GroupVersionResource, events watch.Interface, changed chan<- struct{}) {
	signal := func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	for {
		for range events.ResultChan() {
			signal()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(rewatchDelay):
		}
		var err error
		if events, err = c.watchFromNow(ctx, resource); err != nil {
			events = watch.NewEmptyWatch()
		}
		// The read that follows finds what was missed in between, or why the hub is gone.
		signal()
	}
}
