package hub

import (
	"context"
	"fmt"
	"strings"

	metainternal "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

// workPage bounds how many bodies are in memory at once while works are listed.
const workPage = 100

// ownSelector selects the works that Berth wrote, for any addon: one that another manager serves
// may share a namespace.
const ownSelector = work.AddonLabel

// inheritedSelector selects the works that another manager wrote for the addons, leaving out
// those of hosted mode, which belong to other clusters.
func inheritedSelector(addons []string) string {
	return fmt.Sprintf("%s in (%s),!%s,!%s", addonv1.AddonLabelKey, strings.Join(addons, ","), work.AddonLabel, addonv1.AddonNamespaceLabelKey)
}

// cachedWork lets an informer hold summaries, so that no manifest body stays in memory.
type cachedWork struct {
	*work.Seen
}

func (cachedWork) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }

// DeepCopyObject copies nothing, since a summary is never modified.
func (w cachedWork) DeepCopyObject() runtime.Object { return &w }

// listWorks summarises the selected works a page at a time, and returns the list's version.
func (c *Client) listWorks(ctx context.Context, cluster, selector string) (works []*work.Seen, version string, err error) {
	for options := (metav1.ListOptions{LabelSelector: selector, Limit: workPage}); ; {
		page, err := c.works.ManifestWorks(cluster).List(ctx, options)
		if err != nil {
			return nil, "", fmt.Errorf("list ManifestWorks: %w", err)
		}
		for i := range page.Items {
			works = append(works, work.Observe(&page.Items[i]))
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return works, page.ResourceVersion, nil
		}
	}
}

func (c *Client) workInformer(selector string) cache.SharedIndexInformer {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			works, version, err := c.listWorks(ctx, metav1.NamespaceAll, selector)
			list := &metainternal.List{ListMeta: metav1.ListMeta{ResourceVersion: version}}
			for _, seen := range works {
				list.Items = append(list.Items, &cachedWork{seen})
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = selector
			events, err := c.works.ManifestWorks(metav1.NamespaceAll).Watch(ctx, options)
			if err != nil {
				return nil, err
			}
			return watch.Filter(events, func(event watch.Event) (watch.Event, bool) {
				if w, isWork := event.Object.(*workv1.ManifestWork); isWork {
					event.Object = &cachedWork{work.Observe(w)}
				}
				return event, true
			}), nil
		},
	}
	return cache.NewSharedIndexInformer(source, &cachedWork{}, 0, cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc})
}
