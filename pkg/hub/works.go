package hub

import (
	"context"
	"encoding/json"
	"fmt"

	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/work"
)

// cachedWork lets an informer hold summaries, so that no manifest body stays in memory.
type cachedWork struct {
	*work.Seen
}

func (cachedWork) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject copies nothing, since a summary is never modified.
func (w cachedWork) DeepCopyObject() runtime.Object { return &w }

func (w *cachedWork) summary() *work.Seen {
	if w == nil {
		return nil
	}
	return w.Seen
}

// listWorks summarises the works as they arrive, so that one body at a time is in memory. It asks for
// no pages: those would come from etcd and not from the API server's cache, at several times the cost.
func (c *Client) listWorks(ctx context.Context, selector, version string) (*metainternal.List, error) {
	body, err := c.api.Works.RESTClient().Get().Resource(hubapi.Works.Resource).
		VersionedParams(&metav1.ListOptions{LabelSelector: selector, ResourceVersion: version}, metav1.ParameterCodec).Stream(ctx)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	list, stream := &metainternal.List{}, json.NewDecoder(body)
	_, err = stream.Token()
	for err == nil && stream.More() {
		var field json.Token
		switch field, err = stream.Token(); {
		case err != nil:
		case field == "items":
			list.Items, err = decodeWorks(stream)
		case field == "metadata":
			err = stream.Decode(&list.ListMeta)
		default:
			err = stream.Decode(new(json.RawMessage))
		}
	}
	if err == nil {
		// Without its closing brace the list was cut short, and missing works would look deleted.
		_, err = stream.Token()
	}
	return list, err
}

func decodeWorks(stream *json.Decoder) ([]runtime.Object, error) {
	if opening, err := stream.Token(); err != nil || opening == nil {
		return nil, err
	}
	var works []runtime.Object
	for stream.More() {
		var w workv1.ManifestWork
		if err := stream.Decode(&w); err != nil {
			return nil, err
		}
		works = append(works, &cachedWork{work.Observe(&w)})
	}
	_, err := stream.Token()
	return works, err
}

func (c *Client) workInformer(selector string) cache.SharedIndexInformer {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := c.listWorks(ctx, selector, options.ResourceVersion)
			if err != nil {
				return nil, fmt.Errorf("list ManifestWorks: %w", err)
			}
			return list, nil
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = selector
			events, err := c.api.Works.ManifestWorks(metav1.NamespaceAll).Watch(ctx, options)
			if err != nil {
				return nil, err
			}
			return watch.Filter(events, func(event watch.Event) (watch.Event, bool) {
				if w, isWork := event.Object.(*workv1.ManifestWork); isWork {
					seen := work.Observe(w)
					// A pass may read the cache before any handler has heard of this.
					if event.Object = (&cachedWork{seen}); event.Type == watch.Deleted {
						c.doubts.vanished(seen)
					}
				}
				return event, true
			}), nil
		},
	}
	return cache.NewSharedIndexInformer(source, &cachedWork{}, 0, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
}
