// Package controllers connects the hub's watches to the executor.
package controllers

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/goaddon"
	"github.com/berth-addon/berth/internal/lease"
	"github.com/berth-addon/berth/internal/sandbox"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
)

// Manager serves addons on a hub. It is a controller-runtime Runnable that needs leader election.
type Manager struct {
	Client  *hub.Client
	Planner *plan.Planner
	Addons  []Served
	// Namespace is the manager's own.
	Namespace string
	Workers   int
	// Code is nil when no addon has Go code.
	Code *goaddon.Runner
	// Definitions is nil for a manager that ignores the hub's AddonDefinitions.
	Definitions *Definitions
	// Claims keeps the manager off addons that another serves. Without it, it serves all of its own.
	Claims *lease.Claims
}

// Start runs until the context ends. It watches nothing before it is called, so a standby is idle
// and a new leader starts from what the hub holds now.
func (m *Manager) Start(ctx context.Context) error {
	m.Planner.SetRenderer(sandbox.ForManager(ctx))
	addons := newCatalogue(m.Addons)
	cache, err := hub.NewCache(m.Client, addons.list(), m.Namespace)
	if err != nil {
		return fmt.Errorf("prepare the watches: %w", err)
	}
	r := &reconciler{
		executor: execute.Executor{Planner: m.Planner, Hub: liveHub{m.Client, cache}, Now: time.Now},
		cache:    cache, addons: addons, code: m.Code, ledger: newLedger(addons.list()),
	}
	if err := metrics.Registry.Register(r.ledger); err != nil {
		return fmt.Errorf("register the metrics: %w", err)
	}
	defer metrics.Registry.Unregister(r.ledger)
	m.Claims.Keep(ctx, r.wanted)
	if cache.Start(ctx) != nil {
		return nil // Only a shutdown ends that wait.
	}
	group, ctx := errgroup.WithContext(ctx)
	// A first try before any pass, which would report the definitions as unsupported. curate logs the error.
	_ = m.openLibrary(ctx, r)
	group.Go(func() error {
		cache.HashConfigs(ctx)
		return nil
	})
	group.Go(func() error {
		return m.runHeld(ctx, "addon", r, &r.recount, func(wake hub.Wake) error {
			if err := m.startRegistration(ctx, r, wake); err != nil {
				return err
			}
			if m.Code != nil {
				if err := m.Code.Start(ctx, wake); err != nil {
					return err
				}
			}
			addons.retry(ctx, func(name string) { cache.WakeAll(name, wake) })
			go r.waiting.attend(ctx, cache.RolloutUnderWay, wake)
			err := cache.Subscribe(wake)
			group.Go(func() error { return m.curate(ctx, r, wake) })
			return err
		})
	})
	byLabel := &installer{client: m.Client, cache: cache, addons: addons}
	group.Go(func() error { return m.runHeld(ctx, "install-by-label", byLabel, &r.recount, byLabel.subscribe) })
	return group.Wait()
}

func run(ctx context.Context, name string, r reconcile.TypedReconciler[hub.Key], workers int, subscribe func(hub.Wake) error) error {
	c, err := controller.NewTypedUnmanaged(name, controller.TypedOptions[hub.Key]{
		Reconciler: r, MaxConcurrentReconciles: workers, UsePriorityQueue: new(true), Logger: log.FromContext(ctx),
		// A program may have a controller of this name itself, or start a second manager after the first.
		SkipNameValidation: new(true),
		RateLimiter:        workqueue.NewTypedItemExponentialFailureRateLimiter[hub.Key](100*time.Millisecond, 30*time.Second),
	})
	if err != nil {
		return fmt.Errorf("build controller %s: %w", name, err)
	}
	err = c.Watch(source.TypedFunc[hub.Key](func(_ context.Context, q workqueue.TypedRateLimitingInterface[hub.Key]) error {
		queue, ok := q.(priorityqueue.PriorityQueue[hub.Key])
		if !ok {
			return fmt.Errorf("controller %s has no priority queue", name)
		}
		return subscribe(func(key hub.Key, urgency hub.Urgency) {
			queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(int(urgency))}, key)
		})
	}))
	if err != nil {
		return fmt.Errorf("build controller %s: %w", name, err)
	}
	return c.Start(ctx)
}
