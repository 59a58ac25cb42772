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
	claims *lease.Claims

	mu   sync.Mutex
	kept map[string]sets.Set[hub.Key]
}

func newGate(claims *lease.Claims) *gate {
	return &gate{claims: claims, kept: map[string]sets.Set[hub.Key]{}}
}

// runHeld is run, for the addons that the manager holds. It enters the others in unheld, since one may have just named a definition.
func (m *Manager) runHeld(ctx context.Context, name string, r reconcile.TypedReconciler[hub.Key], unheld *waitingRoom, subscribe func(hub.Wake) error) error {
	g := newGate(m.Claims)
	held := reconcile.TypedFunc[hub.Key](func(ctx context.Context, key hub.Key) (reconcile.Result, error) {
		if g.admits(key.Addon, key) {
			return r.Reconcile(ctx, key)
		}
		unheld.enter(hub.Key{Addon: key.Addon})
		return reconcile.Result{}, nil
	})
	return run(ctx, name, held, m.Workers, func(wake hub.Wake) error {
		go g.attend(ctx, wake)
		return subscribe(wake)
	})
}

// admits keeps the key unless the manager holds the claim.
func (g *gate) admits(claim string, key hub.Key) bool {
	if g.claims.Holds(claim) {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.kept[claim] == nil {
		g.kept[claim] = sets.New[hub.Key]()
	}
	g.kept[claim].Insert(key)
	return false
}

// attend wakes the kept keys once their claims are held, until the context ends.
func (g *gate) attend(ctx context.Context, wake hub.Wake) {
	wait.UntilWithContext(ctx, func(context.Context) { g.open(wake) }, catchUp)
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
