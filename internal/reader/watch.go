package reader

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"

	"github.com/berth-addon/berth/internal/hubapi"
)

// Changes signals, until the context ends, whenever an addon or a work may have changed, or with
// clusters a ManagedCluster. It watches metadata only.
func (r Reader) Changes(ctx context.Context, clusters bool) (<-chan struct{}, error) {
	resources := []schema.GroupVersionResource{hubapi.Addons, hubapi.Works}
	if clusters {
		resources = append(resources, hubapi.Clusters)
	}
	changed := make(chan struct{}, 1)
	signal := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	for _, resource := range resources {
		// An informer without this right would fall back on listing, and never say so.
		probe, err := r.Metadata.Resource(resource).Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=-"})
		if err != nil {
			return nil, fmt.Errorf("watch %s: %w", resource.Resource, err)
		}
		probe.Stop()
		informer := metadatainformer.NewFilteredMetadataInformer(r.Metadata, resource, metav1.NamespaceAll, 0, nil, nil).Informer()
		_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: signal, DeleteFunc: signal, UpdateFunc: func(_, obj any) { signal(obj) }})
		// The read that follows a signal finds out why the hub does not answer.
		if err := errors.Join(err, informer.SetWatchErrorHandler(func(*cache.Reflector, error) { signal(nil) })); err != nil {
			return nil, err
		}
		go informer.RunWithContext(ctx)
	}
	return changed, nil
}
