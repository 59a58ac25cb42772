package hub

import (
	"context"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// firstAnswer is how long passes wait for a new watch before the status says that the hub has not answered.
const firstAnswer = 30 * time.Second

// onDemand is a watch that starts when a definition first needs it, and that the manager may have no right to.
type onDemand struct {
	cache.SharedIndexInformer
	started time.Time
	// refused lasts from a request that RBAC has refused until a watch is accepted. The store may meanwhile be stale.
	refused atomic.Bool
}

// newOnDemand calls changed whenever the right is found to be missing, or to be back.
func newOnDemand(source *cache.ListWatch, example runtime.Object, changed func()) *onDemand {
	w := &onDemand{started: time.Now()}
	note := func(err error, watching bool) {
		if refused := apierrors.IsForbidden(err); (refused || watching && err == nil) && w.refused.Swap(refused) != refused {
			changed()
		}
	}
	w.SharedIndexInformer = cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := source.ListWithContext(ctx, options)
			note(err, false)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			events, err := source.WatchWithContext(ctx, options)
			note(err, true)
			return events, err
		},
	}, example, 0, nil)
	return w
}

// run calls synced once the store is complete.
func (w *onDemand) run(ctx context.Context, synced func()) {
	go w.RunWithContext(ctx)
	if cache.WaitForCacheSync(ctx.Done(), w.HasSynced) {
		synced()
	}
}

func (w *onDemand) readable() bool {
	return w.HasSynced() && !w.refused.Load()
}

// starting reports whether an answer may still be expected at any moment.
func (w *onDemand) starting() bool {
	return !w.HasSynced() && !w.refused.Load() && time.Since(w.started) < firstAnswer
}
