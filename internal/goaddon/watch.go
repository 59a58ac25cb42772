package goaddon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/controllers/cmaconfig"
	"open-cluster-management.io/addon-framework/pkg/index"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	addoninformers "open-cluster-management.io/api/client/addon/informers/externalversions"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/hub"
)

// kindWatch follows the configs of one kind. If the hub lacks the kind or the manager the right, only the installations that name one suffer.
type kindWatch struct {
	informer cache.SharedIndexInformer
	failure  atomic.Pointer[string]
	wake     hub.Wake

	mu sync.Mutex
	// readers are those that have read a config since it last changed, by its key in the informer.
	readers map[string]sets.Set[hub.Key]
}

// watchKind also keeps the kind's hashes current in the CMAs of the addons.
func watchKind(ctx context.Context, clients *hubapi.Clients, kind schema.GroupVersionResource, addons []string, wake hub.Wake) (*kindWatch, error) {
	configs := dynamicinformer.NewDynamicSharedInformerFactory(clients.Dynamic, 0)
	cmas := addoninformers.NewSharedInformerFactory(clients.Addons, 0).Addon().V1beta1().ClusterManagementAddOns()
	w := &kindWatch{informer: configs.ForResource(kind).Informer(), wake: wake, readers: map[string]sets.Set[hub.Key]{}}
	_, err := w.informer.AddEventHandler(onChange(func(key string) { w.tell(func(read string) bool { return read == key }) }))
	err = errors.Join(err,
		cmas.Informer().AddIndexers(cache.Indexers{index.ClusterManagementAddonByConfig: index.IndexClusterManagementAddonByConfig}),
		w.informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
			if cache.DefaultWatchErrorHandler(ctx, r, err); w.failure.CompareAndSwap(nil, new(err.Error())) {
				w.tell(func(string) bool { return true })
			}
		}))
	if err != nil {
		return nil, fmt.Errorf("prepare the watch of %s: %w", kind.GroupResource(), err)
	}
	hasher := cmaconfig.NewCMAConfigController(clients.Addons, cmas, configs, map[schema.GroupVersionResource]bool{kind: true}, func(obj any) bool {
		cma, ok := obj.(*addonv1.ClusterManagementAddOn)
		return ok && slices.Contains(addons, cma.Name)
	})
	go w.informer.RunWithContext(ctx)
	go cmas.Informer().RunWithContext(ctx)
	go func() {
		// The framework's controller ends the process if it has to wait long for its caches.
		synced := func(context.Context) (bool, error) { return w.informer.HasSynced() && cmas.Informer().HasSynced(), nil }
		if wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, synced) == nil {
			w.tell(func(string) bool { return true })
			hasher.Run(ctx, 1)
		}
	}()
	return w, nil
}

func onChange(changed func(key string)) cache.ResourceEventHandler {
	handle := func(obj any) {
		if key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(obj); err == nil {
			changed(key)
		}
	}
	return cache.ResourceEventHandlerFuncs{AddFunc: handle, UpdateFunc: func(_, obj any) { handle(obj) }, DeleteFunc: handle}
}

// tell wakes the readers of some configs.
func (w *kindWatch) tell(concerned func(key string) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for key, readers := range w.readers {
		if concerned(key) {
			delete(w.readers, key)
			for reader := range readers {
				w.wake(reader, hub.Normal)
			}
		}
	}
}

// read returns nil for a config that does not exist, and wakes the reader when that changes.
func (w *kindWatch) read(reader hub.Key, ref addonv1.ConfigReferent) (*unstructured.Unstructured, resolve.OwnConfig, error) {
	key := cache.NewObjectName(ref.Namespace, ref.Name).String()
	w.mu.Lock()
	if w.readers[key] == nil {
		w.readers[key] = sets.New[hub.Key]()
	}
	w.readers[key].Insert(reader)
	w.mu.Unlock()

	if failure := w.failure.Load(); !w.informer.HasSynced() {
		if failure == nil {
			return nil, resolve.OwnConfig{}, ErrPending
		}
		return nil, resolve.OwnConfig{Unreadable: *failure}, nil
	}
	found, _, _ := w.informer.GetStore().GetByKey(key) // A store in memory has no errors.
	obj, exists := found.(*unstructured.Unstructured)
	if !exists {
		return nil, resolve.OwnConfig{}, nil
	}
	hash, err := utils.GetSpecHash(obj)
	return obj, resolve.OwnConfig{Hash: hash, Generation: obj.GetGeneration()}, err
}
