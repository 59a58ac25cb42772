package controllers

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-addon/berth/internal/lease"
	"github.com/berth-addon/berth/pkg/hub"
)

// gate keeps from a reconciler the keys of addons that this manager does not hold, until it does.
type gate struct {
	next   reconcile.TypedReconciler[hub.Key]
	claims *lease.Claims

	mu   sync.Mutex
	kept map[string]sets.Set[hub.Key]
}

// runHeld is run, for the addons that the manager holds.
func (m *Manager) runHeld(ctx context.Context, name string, r reconcile.TypedReconciler[hub.Key], subscribe func(hub.Wake) error) error {
	g := &gate{next: r, claims: m.Claims, kept: map[string]sets.Set[hub.Key]{}}
	return run(ctx, name, g, m.Workers, func(wake hub.Wake) error {
		go wait.UntilWithContext(ctx, func(context.Context) { g.open(wake) }, catchUp)
		return subscribe(wake)
	})
}

// Reconcile implements reconcile.TypedReconciler.
func (g *gate) Reconcile(ctx context.Context, key hub.Key) (reconcile.Result, error) {
	if g.claims.Holds(key.Addon) {
		return g.next.Reconcile(ctx, key)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.kept[key.Addon] == nil {
		g.kept[key.Addon] = sets.New[hub.Key]()
	}
	g.kept[key.Addon].Insert(key)
	return reconcile.Result{}, nil
}

func (g *gate) open(wake hub.Wake) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for addon, keys := range g.kept {
		if g.claims.Holds(addon) {
			for key := range keys {
				wake(key, hub.Normal)
			}
			delete(g.kept, addon)
		}
	}
}
