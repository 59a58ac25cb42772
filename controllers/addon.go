package controllers

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	// catchUp is how long to give the caches when they are behind.
	catchUp = 250 * time.Millisecond
	// refusalGrace rides out the errors of an API server that is starting.
	refusalGrace = 3 * time.Second
	// ownerRecheck is how often to look for another manager's work that owns a namespace. No watch covers it.
	ownerRecheck = 5 * time.Minute
)

// errStale says that a snapshot was behind the hub. That is routine, and the next pass is the answer.
var errStale = errors.New("the snapshot is stale")

// clusterLocks lets one addon at a time plan for a cluster, since addons may share a namespace.
var clusterLocks = keymutex.NewHashed(1024)

// reconciler writes all works of one addon on one cluster, also after its MCA is gone.
type reconciler struct {
	client  *hub.Client
	cache   *hub.Cache
	planner *plan.Planner
	addons  catalogue
	ledger  *ledger
	waiting waitingRoom
}

// Reconcile makes one plan and carries it out.
func (r *reconciler) Reconcile(ctx context.Context, key hub.Key) (reconcile.Result, error) {
	clusterLocks.LockKey(key.Cluster)
	defer clusterLocks.UnlockKey(key.Cluster) //nolint:errcheck // It has no errors.
	ctx = log.IntoContext(ctx, log.FromContext(ctx).WithValues("cluster", key.Cluster, "addon", key.Addon))

	result, err := r.pass(ctx, key)
	switch {
	case ctx.Err() != nil:
		return reconcile.Result{}, nil
	case stale(err):
		return reconcile.Result{RequeueAfter: catchUp}, nil
	}
	return result, err
}

func stale(err error) bool {
	return errors.Is(err, errStale) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

func (r *reconciler) pass(ctx context.Context, key hub.Key) (reconcile.Result, error) {
	seen, err := r.observe(ctx, key)
	if err != nil {
		return reconcile.Result{}, err
	}
	next := r.planner.Plan(seen, time.Now())
	r.ledger.note(key, next.Report)

	// A plan's status describes the works as they were. The pass that their watch events start writes it.
	pressing := slices.DeleteFunc(slices.Clone(next.Steps), func(step plan.Step) bool { return step.Deferrable })
	switch {
	case len(pressing) > 0:
		err = r.apply(ctx, seen, pressing, next.Confirm)
	case len(next.Steps) == 0 && next.InstalledIn == nil && next.Status == nil:
		r.rest(key, seen)
	case r.cache.RolloutUnderWay() && r.ledger.postponedFor(key) < longestPostponement:
		return r.postpone(key, recheck(seen, next)), nil
	default:
		err = r.tidy(ctx, seen, next)
	}
	if err != nil {
		return reconcile.Result{}, r.refused(ctx, key, seen, err)
	}
	r.ledger.succeeded(key)
	return recheck(seen, next), nil
}

func (r *reconciler) observe(ctx context.Context, key hub.Key) (plan.Snapshot, error) {
	if !r.cache.Current(key.Cluster) {
		return plan.Snapshot{}, errStale
	}
	seen, err := r.cache.Snapshot(key)
	if err != nil {
		return plan.Snapshot{}, err
	}
	served := r.addons.get(key.Addon)
	seen.Addon, seen.SourceErr, seen.Since, seen.Nonce = served.Addon, served.Err, r.ledger.since(key), rand.Text()
	seen.OwnerWorks, seen.AbsentWorks, err = r.client.FindWorks(ctx, key.Cluster, seen.NamespaceOwners())
	return seen, err
}

// postpone has the key woken when OCM's pass ends, when it has given way for long enough, or as planned.
func (r *reconciler) postpone(key hub.Key, planned reconcile.Result) reconcile.Result {
	r.waiting.enter(key)
	left := max(longestPostponement-r.ledger.postponedFor(key), time.Millisecond)
	planned.RequeueAfter = min(cmp.Or(planned.RequeueAfter, left), left)
	return planned
}

// rest forgets an addon that has left nothing behind.
func (r *reconciler) rest(key hub.Key, seen plan.Snapshot) {
	if !seen.Installed() && !slices.ContainsFunc(seen.Works, func(w *work.Seen) bool { return w.Addon() == key.Addon }) {
		r.ledger.forget(key)
		r.cache.Forget(key)
	}
}

func recheck(seen plan.Snapshot, next plan.Plan) reconcile.Result {
	result := reconcile.Result{Priority: new(int(hub.Background))}
	if !next.RecheckAt.IsZero() {
		result.RequeueAfter = max(time.Until(next.RecheckAt), time.Millisecond)
	}
	if len(seen.NamespaceOwners()) > 0 {
		result.RequeueAfter = min(cmp.Or(result.RequeueAfter, ownerRecheck), ownerRecheck)
	}
	return result
}

func (r *reconciler) apply(ctx context.Context, seen plan.Snapshot, steps []plan.Step, confirm bool) error {
	if confirm {
		if current, err := r.cache.Confirm(ctx, seen); err != nil || !current {
			return cmp.Or(err, errStale)
		}
	}
	for _, step := range steps {
		// Nothing remembers a verdict once its work is gone, so it is told first.
		if step.Verb == work.Delete {
			r.announce(ctx, seen, step.Events, string(step.Work.UID))
		}
		if err := r.cache.Apply(ctx, step.Write); err != nil {
			if step.Verb != work.Create && apierrors.IsNotFound(err) {
				return errStale
			}
			return err
		}
		r.ledger.wrote(seen.Addon.Name, "manifestworks", string(step.Verb))
		r.ledger.judged(seen.Addon.Name, step.Verdict)
		log.FromContext(ctx).V(1).Info("Wrote a work", "verb", step.Verb, "work", step.Work.Name)
		if step.Verb != work.Delete {
			r.announce(ctx, seen, step.Events, seen.Nonce)
		}
	}
	return nil
}

// announce lets no failure stop a plan: a cluster's namespace takes no events while it is deleted.
func (r *reconciler) announce(ctx context.Context, seen plan.Snapshot, events []plan.Event, occasion string) {
	for _, event := range events {
		log.FromContext(ctx).Info(event.Message, "reason", event.Reason)
		if err := r.client.Record(ctx, seen, event, occasion); err != nil {
			log.FromContext(ctx).Error(err, "Cannot record an event")
		}
	}
}

// tidy makes the writes that no agent waits for.
func (r *reconciler) tidy(ctx context.Context, seen plan.Snapshot, next plan.Plan) error {
	if err := r.apply(ctx, seen, next.Steps, false); err != nil {
		return err
	}
	if next.InstalledIn == nil {
		return r.setStatus(ctx, seen, next)
	}
	err := r.cache.SetInstalledIn(ctx, seen.MCA, *next.InstalledIn)
	return r.wroteAddon(seen, "managedclusteraddons", "update", err)
}

func (r *reconciler) setStatus(ctx context.Context, seen plan.Snapshot, next plan.Plan) error {
	if next.Status == nil {
		return nil
	}
	return r.wroteAddon(seen, "managedclusteraddons/status", "patch", r.cache.SetStatus(ctx, seen.MCA, next.Status))
}

func (r *reconciler) wroteAddon(seen plan.Snapshot, resource, verb string, err error) error {
	switch {
	case apierrors.IsNotFound(err):
		return errStale
	case err == nil:
		r.ledger.wrote(seen.Addon.Name, resource, verb)
	}
	return err
}

// refused shows a write that the hub keeps refusing in the status, and returns the error for the retry.
func (r *reconciler) refused(ctx context.Context, key hub.Key, seen plan.Snapshot, err error) error {
	answered := apierrors.ReasonForError(err) != "" && !apierrors.IsTooManyRequests(err) || apierrors.IsInternalError(err)
	if stale(err) || !answered || r.ledger.failingFor(key) < refusalGrace {
		return err
	}
	next := r.planner.Refused(seen, time.Now(), err)
	r.ledger.note(key, next.Report)
	if statusErr := r.setStatus(ctx, seen, next); statusErr != nil && !stale(statusErr) {
		return fmt.Errorf("%w; %w", err, statusErr)
	}
	return err
}
