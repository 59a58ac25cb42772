package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/berth-addon/berth/internal/registration"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/hub"
)

// countInterval is the least time between two writes of a status that differ only in their counts.
const countInterval = 5 * time.Second

// savingLocks lets one revision of an addon at a time take its number.
var savingLocks = keymutex.NewHashed(64)

// curator reconciles all AddonDefinitions of one addon: it stores their revisions, offers those to OCM, and reports.
// Its keys have no cluster.
type curator struct {
	*library
	cache        *hub.Cache
	registration *registration.Controller
	// namespace is the manager's, where the commands look for revisions.
	namespace string
	gate      *gate
	// lifetime is that of the manager, which downloads and watches share.
	lifetime context.Context
	// wakeAddon starts a pass of this reconciler, and wakeCluster one of the addon's.
	wakeAddon, wakeCluster hub.Wake
	// summaries holds by addon what its clusters were last woken for, and counted when its counts were last written.
	summaries, counted sync.Map
}

// Reconcile runs one pass.
func (c *curator) Reconcile(ctx context.Context, key hub.Key) (reconcile.Result, error) {
	later, err := c.pass(ctx, key.Addon)
	switch {
	case ctx.Err() != nil:
		return reconcile.Result{}, nil
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		return reconcile.Result{RequeueAfter: catchUp}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: later}, nil
}

func (c *curator) pass(ctx context.Context, name string) (later time.Duration, _ error) {
	f := c.hub.Family(name)
	named := len(validation.IsDNS1123Label(name)) == 0
	if named && (len(f.Definitions) > 0 || len(f.Revisions) > 0 || revision.Enrolled(f.CMA)) {
		// Without the MCAs, every revision would look unused.
		if err := c.hub.Watch(c.lifetime, name, c.wakeCluster); err != nil {
			return 0, err
		}
		f = c.hub.Family(name)
		c.resumeRegistration(name, f)
	} else if !slices.ContainsFunc(f.MCAs, revision.Asked) {
		c.hub.Unwatch(name)
	}
	claim := unnamed
	if named {
		claim = c.claimFor(name, f, c.hub.Leaving)
	}
	if !c.gate.admits(claim, hub.Key{Addon: name}) {
		return 0, nil
	}
	standings := c.download(name, f)
	c.announce(name, f, standings)
	var published error
	if f.CMA != nil && (revision.Enrolled(f.CMA) || slices.ContainsFunc(f.MCAs, revision.Asked)) {
		published = c.hub.Publish(ctx, f.CMA)
	}
	later, reported := c.report(ctx, name, f, standings)
	if !named {
		return later, reported
	}
	return later, errors.Join(published, reported, c.prune(ctx, name, f))
}

// download starts on each spec that is not stored, and returns how each definition stands.
func (c *curator) download(name string, f hub.Family) (standings []revision.Standing) {
	var wanted []revision.ID
	for _, def := range f.Definitions {
		standing := revision.Standing{Revision: def.Wanted, Generation: def.Generation}
		if i := slices.IndexFunc(f.Revisions, func(r revision.Revision) bool { return r.ID == def.Wanted.ID }); i >= 0 {
			standing.Revision = f.Revisions[i]
		} else {
			c.downloads.start(c.lifetime, def.Wanted, func(ctx context.Context) error { return c.store(ctx, def) },
				func() { c.wakeAddon(hub.Key{Addon: name}, hub.Normal) })
			wanted, standing.Err = append(wanted, def.Wanted.ID), c.downloads.errorOf(def.Wanted.ID)
		}
		standings = append(standings, standing)
	}
	c.downloads.keep(name, wanted)
	return standings
}

func (c *curator) store(ctx context.Context, def *hub.Definition) error {
	var pin revision.Pin
	if revision.Observed(def.Status, def.Generation) {
		pin = revision.Pin{Version: def.Status.Version, Digest: def.Status.Digest}
	}
	resolved, err := c.hub.Store.Obtain(ctx, def.Wanted, c.hub.Family(def.Wanted.Addon).Revisions, pin, c.options.Fetcher.Fetch)
	if err != nil {
		return err
	}
	savingLocks.LockKey(resolved.Addon)
	defer savingLocks.UnlockKey(resolved.Addon) //nolint:errcheck // It has no errors.
	r, err := c.hub.Store.Save(ctx, resolved, time.Now())
	if err == nil {
		log.FromContext(ctx).Info("Stored a revision", "addon", r.Addon, "definition", r.Definition, "revision", r.Number, "version", r.Version)
	}
	return err
}

// announce wakes the addon's clusters when something has changed that decides what one of them runs or says.
// The text of an error is no such thing: it may differ with each try.
func (c *curator) announce(name string, f hub.Family, standings []revision.Standing) {
	parts := []string{fmt.Sprint(f.Failed, revision.LastGood(f.CMA), len(f.Revisions))}
	for _, s := range standings {
		parts = append(parts, fmt.Sprint(s.ID, s.Number, s.Err != nil))
	}
	slices.Sort(parts)
	summary := strings.Join(parts, "\n")
	if before, _ := c.summaries.Swap(name, summary); before != summary && (len(standings) > 0 || len(f.Revisions) > 0 || before != nil) {
		c.cache.WakeAll(name, c.wakeCluster)
	}
}

// report writes the statuses, and returns when to write those that can wait.
func (c *curator) report(ctx context.Context, name string, f hub.Family, standings []revision.Standing) (later time.Duration, err error) {
	last, _ := c.counted.Load(name)
	counted, _ := last.(time.Time)
	for i, def := range f.Definitions {
		status := standings[i].Status(def.Status, f.MCAs, time.Now())
		status.ManagerNamespace = c.namespace
		recounted := def.Status
		recounted.Clusters, recounted.UpdatedClusters = status.Clusters, status.UpdatedClusters
		switch wait := countInterval - time.Since(counted); {
		case equality.Semantic.DeepEqual(status, def.Status):
		case !equality.Semantic.DeepEqual(status, recounted):
			err = errors.Join(err, c.hub.SetStatus(ctx, def, status))
		case wait > 0:
			later = wait
		default:
			c.counted.Store(name, time.Now())
			err = errors.Join(err, c.hub.SetStatus(ctx, def, status))
		}
	}
	return later, err
}

// prune deletes the revisions that nobody runs and that history does not need, and unloads all that nobody runs.
func (c *curator) prune(ctx context.Context, name string, f hub.Family) (err error) {
	hashes, used := map[string]string{}, revision.InUse(f.CMA, f.MCAs)
	for _, def := range f.Definitions {
		hashes[def.Name] = def.Wanted.Hash
	}
	c.unload(name, func(id revision.ID) bool { return !used.Has(id) && hashes[id.Definition] != id.Hash })
	hasWorks := len(hashes) == 0 && len(f.Revisions) > 0 && c.hub.HasWorks(name)
	expired := revision.Expired(f.Revisions, hashes, used, hasWorks)
	if len(expired) > 0 && len(c.hub.Leaving(name)) > 0 && revision.Restrain(expired, f.Revisions) {
		// The cluster that is being left may have run one of them.
		return nil
	}
	for _, r := range expired {
		err = errors.Join(err, c.hub.Store.Delete(ctx, r))
	}
	return err
}
