package controllers

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/goaddon"
	"github.com/berth-addon/berth/internal/registration"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	// catchUp is how long to give the caches when they are behind.
	catchUp = 250 * time.Millisecond
	// ownerRecheck is how often to look for another manager's work that owns a namespace. No watch covers it.
	ownerRecheck = 5 * time.Minute
)

// liveHub is the executor's hub. Writes go through the cache, so that it can wait for their echo.
type liveHub struct {
	*hub.Client
	*hub.Cache
}

// reconciler writes all works of one addon on one cluster, also after its MCA is gone.
type reconciler struct {
	executor execute.Executor
	cache    *hub.Cache
	addons   catalogue
	ledger   *ledger
	waiting  waitingRoom
	turns    turns
	code     *goaddon.Runner
	// library is nil while the manager reads no AddonDefinitions. recount holds the addons whose clusters may have changed.
	library atomic.Pointer[library]
	recount waitingRoom

	registration *registration.Controller
}

// Reconcile runs one pass.
func (r *reconciler) Reconcile(ctx context.Context, key hub.Key) (reconcile.Result, error) {
	ctx = log.IntoContext(ctx, log.FromContext(ctx).WithValues("cluster", key.Cluster, "addon", key.Addon))

	result, err := r.pass(ctx, key)
	switch {
	case ctx.Err() != nil || errors.Is(err, errLoading) || errors.Is(err, goaddon.ErrPending):
		return reconcile.Result{}, nil
	case errors.Is(err, errNotServed) || errors.Is(err, hub.ErrNotWatched):
		r.ledger.forget(key)
		r.cache.Forget(key)
		return reconcile.Result{}, nil
	case errors.Is(err, execute.ErrStale):
		return reconcile.Result{RequeueAfter: catchUp}, nil
	}
	return result, err
}

// snapshot adds to what the caches hold the addon that the cluster runs.
func (r *reconciler) snapshot(ctx context.Context, key hub.Key) (plan.Snapshot, error) {
	// The library is read first: with it, a snapshot that is older would lack its revision.
	library := r.library.Load()
	s, err := r.cache.Snapshot(key)
	if err != nil {
		return s, err
	}
	if library != nil {
		r.recount.enter(hub.Key{Addon: key.Addon})
	}
	s.Nonce = rand.Text()
	return furnish(ctx, s, key.Addon, r.addons.get(key.Addon), library)
}

func (r *reconciler) pass(ctx context.Context, key hub.Key) (reconcile.Result, error) {
	turn := r.turns.begin(key.Cluster, r.executor.Hub)
	defer turn.end()
	if !r.cache.Current(key.Cluster) {
		return reconcile.Result{}, execute.ErrStale
	}
	s, err := r.snapshot(ctx, key)
	if err == nil {
		err = r.cache.Complete(&s)
	}
	if err == nil && r.code != nil && s.Definition.Definition == "" {
		s, err = r.code.Complete(s)
	}
	if err != nil {
		return reconcile.Result{}, err
	}

	if s.Registration = r.registration.Grant(ctx, s); errors.Is(s.Registration.Err, goaddon.ErrPending) {
		return reconcile.Result{}, s.Registration.Err
	}
	executor := r.executor
	executor.Hub = turn
	done, err := executor.Pass(ctx, s, r.ledger.memory(key))
	r.ledger.note(key, done)
	if err == nil {
		err = r.registration.Revoke(ctx, s, done.Plan)
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	r.cache.Passed(s, done.Plan)
	switch {
	case done.Postponed:
		r.waiting.enter(key)
	case done.Idle && !s.Installed() && !slices.ContainsFunc(s.Works, func(w *work.Seen) bool { return w.Addon() == key.Addon }):
		r.ledger.forget(key)
		r.cache.Forget(key)
	}
	result := reconcile.Result{Priority: new(int(hub.Background))}
	if !done.RecheckAt.IsZero() {
		result.RequeueAfter = max(time.Until(done.RecheckAt), time.Millisecond)
	}
	if len(s.NamespaceOwners()) > 0 {
		result.RequeueAfter = min(cmp.Or(result.RequeueAfter, ownerRecheck), ownerRecheck)
	}
	return result, nil
}
