package registration

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

const (
	byAgent = "agent"
	// firstList bounds how long a pass waits for a watch that has neither started nor failed.
	firstList = 30 * time.Second
)

// watch is an informer that starts when it is first needed, so a manager whose addons do not register needs no right to it.
type watch[T any] struct {
	what     string
	informer cache.SharedIndexInformer
	once     sync.Once
	// failure is the last error of a list or a watch.
	failure atomic.Pointer[error]
}

// newWatch wakes the agent that each changed object concerns. agentOf returns the zero Agent for none.
func newWatch[T any](what string, informer cache.SharedIndexInformer, agentOf func(*T) Agent, wake func(Agent)) (*watch[T], error) {
	w := &watch[T]{what: what, informer: informer}
	concerned := func(obj any) (agent Agent) {
		if tombstone, missed := obj.(cache.DeletedFinalStateUnknown); missed {
			obj = tombstone.Obj
		}
		if typed, ok := obj.(*T); ok {
			agent = agentOf(typed)
		}
		return agent
	}
	changed := func(obj any) {
		if agent := concerned(obj); agent.Cluster != "" && agent.Addon != "" {
			wake(agent)
		}
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: changed, UpdateFunc: func(_, obj any) { changed(obj) }, DeleteFunc: changed})
	return w, errors.Join(err,
		informer.AddIndexers(cache.Indexers{byAgent: func(obj any) ([]string, error) { return []string{concerned(obj).String()}, nil }}),
		informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
			w.failure.Store(&err)
			cache.DefaultWatchErrorHandler(ctx, r, err)
		}))
}

// start runs the watch until the first caller's context ends.
func (w *watch[T]) start(ctx context.Context) {
	w.once.Do(func() { go w.informer.RunWithContext(ctx) })
}

// ready waits until the watch has listed its objects, or has failed to.
func (w *watch[T]) ready(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, firstList, true, func(context.Context) (bool, error) {
		return w.informer.HasSynced() || w.failure.Load() != nil, nil
	})
	if w.informer.HasSynced() {
		return nil
	}
	w.failure.CompareAndSwap(nil, &err)
	return fmt.Errorf("cannot watch %s: %w%s", w.what, *w.failure.Load(), grantRights)
}

func (w *watch[T]) of(agent Agent) (found []*T) {
	objs, _ := w.informer.GetIndexer().ByIndex(byAgent, agent.String()) // The index exists.
	for _, obj := range objs {
		if typed, ok := obj.(*T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// get returns nil when there is no such object.
func (w *watch[T]) get(namespace, name string) *T {
	obj, _, _ := w.informer.GetStore().GetByKey(cache.NewObjectName(namespace, name).String()) // A store in memory has no errors.
	typed, _ := obj.(*T)
	return typed
}
