// Package standin runs the controllers that stand in for OCM's programs and the kubelet inside the lab's process.
package standin

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Options say which cluster a stand-in watches and where it logs.
type Options struct {
	Config  *rest.Config
	Scheme  *runtime.Scheme
	LogPath string
}

// Start runs the controllers that setup adds until stop is called. ctx bounds the start only.
func Start(ctx context.Context, options Options, caching cache.Options, setup func(manager.Manager) error) (stop func(), err error) {
	file, err := os.Create(options.LogPath)
	if err != nil {
		return nil, err
	}
	log := logr.FromSlogHandler(slog.NewTextHandler(file, nil))
	running, cancel := context.WithCancel(logr.NewContext(context.Background(), log))
	mgr, err := manager.New(options.Config, manager.Options{
		Scheme: options.Scheme, Cache: caching, Logger: log,
		BaseContext: func() context.Context { return context.WithoutCancel(running) },
		Metrics:     server.Options{BindAddress: "0"},
		// Names repeat when a stand-in restarts, or a second lab runs in this process.
		Controller: config.Controller{SkipNameValidation: ptr.To(true)},
	})
	if err == nil {
		err = setup(mgr)
	}
	if err != nil {
		cancel()
		return nil, errors.Join(err, file.Close())
	}

	done := make(chan struct{})
	go func() {
		defer close(done)
		err := mgr.Start(running)
		log.Info("stopped", "error", err)
		_ = file.Close()
	}()
	stop = func() { cancel(); <-done }
	select {
	case <-mgr.Elected():
		return stop, nil
	case <-done:
		stop()
		return nil, errors.New("a stand-in stopped as it started; see " + options.LogPath)
	case <-ctx.Done():
		stop()
		return nil, ctx.Err()
	}
}

// Controller begins a controller whose retries back off as the real ones do, but to 5 seconds instead of minutes.
func Controller(mgr manager.Manager, name string, workers int) *builder.Builder {
	return builder.ControllerManagedBy(mgr).Named(name).WithOptions(controller.Options{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](5*time.Millisecond, 5*time.Second),
	})
}
