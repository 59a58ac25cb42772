package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/keymutex"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/work"
)

var (
	// errNotServed ends the pass over an addon that is none of this manager's business, and errLoading that over
	// one whose source has not been tried. A status written then would be taken back a moment later.
	errNotServed = errors.New("the addon is not served")
	errLoading   = errors.New("the addon's source is being loaded")
	// errNoContent keeps an addon without content from being rendered. An empty agent would uninstall the running one.
	errNoContent = errors.New("the addon's source is not loaded")

	// loadingLocks stops workers that need the same revision from all reading it.
	loadingLocks = keymutex.NewHashed(64)
)

// Definitions says how a manager serves the hub's AddonDefinitions.
type Definitions struct {
	// Fetcher downloads their charts.
	Fetcher source.Fetcher
	// Leftovers are added to each one's own.
	Leftovers []addon.Leftover
}

// library gives each cluster the addon of its revision.
type library struct {
	hub       *hub.Definitions
	options   Definitions
	downloads downloads
	// loaded holds a loadedRevision by revision.ID.
	loaded sync.Map
	// served holds the names of the addons that are to be served from definitions.
	served sync.Map
}

type loadedRevision struct {
	digest string
	addon  *addon.Addon
}

// furnish completes a snapshot with the addon that its cluster runs. own is the manager's own addon of that name,
// if it has one, and l is nil while it reads no AddonDefinitions.
func furnish(ctx context.Context, s plan.Snapshot, name string, own Served, l *library) (plan.Snapshot, error) {
	s.Definition.Unsupported, s.Definition.Required = l == nil, own.Addon == nil
	switch {
	case l != nil && s.Definition.Definition != "":
		return l.furnish(ctx, s, name)
	case own.Pending && s.Installed():
		return s, errLoading
	case own.Pending:
		s.Addon, s.SourceErr = own.Addon, errNoContent
	case own.Addon != nil:
		s.Addon, s.SourceErr = own.Addon, own.Err
	case l != nil && (revision.Enrolled(s.CMA) || revision.Asked(s.MCA) || abandoned(s, name)):
		s.Addon, s.SourceErr = l.standIn(s, name), errNoContent
	default:
		return s, errNotServed
	}
	return s, nil
}

// abandoned reports whether an uninstall is to be finished, of which only Berth's own works still tell.
func abandoned(s plan.Snapshot, name string) bool {
	return s.MCA == nil && slices.ContainsFunc(s.Works, func(w *work.Seen) bool { return w.Addon() == name && !w.Inherited() })
}

func (l *library) furnish(ctx context.Context, s plan.Snapshot, name string) (plan.Snapshot, error) {
	r, stored := l.hub.Revision(name, s.Definition.RevisionID)
	var err error
	if stored {
		s.Addon, err = l.load(ctx, r)
	}
	switch {
	case errors.Is(err, revision.ErrUnread) && !apierrors.IsForbidden(err):
		return s, err
	case err != nil:
		s.Definition.Problem = &resolve.Problem{Reason: resolve.Reason(plan.SourceUnavailable), What: err.Error()}
	case !stored || s.Definition.Deleted:
		if s.Definition.Problem, err = l.whyNot(name, s.Definition.RevisionID); err != nil && s.Installed() {
			return s, err
		}
	}
	if s.Addon == nil {
		s.Addon, s.SourceErr = l.standIn(s, name), errNoContent
	}
	return s, nil
}

// whyNot says why a cluster cannot have the revision. It returns nil where resolving says so itself.
func (l *library) whyNot(name string, id revision.ID) (*resolve.Problem, error) {
	def, title := l.hub.Get(id.Definition), "AddonDefinition "+id.Definition
	if def == nil {
		return nil, nil
	}
	_, current := l.hub.Revision(name, def.Wanted.ID)
	unavailable := resolve.Reason(plan.SourceUnavailable)
	switch standing := (revision.Standing{Err: l.downloads.errorOf(def.Wanted.ID)}); {
	case def.Wanted.Addon != name:
		return &resolve.Problem{Reason: resolve.ConfigInvalid, What: fmt.Sprintf("%s is for the addon %s", title, def.Wanted.Addon),
			Fix: "Set its spec.name to " + name + ", or assign another."}, nil
	case id.Hash != "" && id != def.Wanted.ID:
		return &resolve.Problem{Reason: unavailable, What: "The revision of " + title + " that this cluster is assigned is no longer stored",
			Fix: "The cluster gets the current one when the rollout reaches it."}, nil
	case current:
		return nil, nil
	case standing.Err == nil:
		return nil, errLoading
	case standing.Invalid():
		return &resolve.Problem{Reason: resolve.ConfigInvalid, What: title + " is invalid", Fix: "Its status says what to correct."}, nil
	default:
		return &resolve.Problem{Reason: unavailable, What: fmt.Sprintf("%s: %v", title, standing.Err), Fix: "Berth keeps trying."}, nil
	}
}

// load reads a revision from the hub, once.
func (l *library) load(ctx context.Context, r revision.Revision) (*addon.Addon, error) {
	loadingLocks.LockKey(r.Hash)
	defer loadingLocks.UnlockKey(r.Hash) //nolint:errcheck // It has no errors.
	known, _ := l.loaded.Load(r.ID)
	if loaded, ok := known.(loadedRevision); ok && loaded.digest == r.Digest {
		return loaded.addon, nil
	}
	a, err := l.hub.Store.Load(ctx, r)
	if err != nil {
		return nil, err
	}
	a.Cleanup.Leftovers = slices.Concat(a.Cleanup.Leftovers, l.options.Leftovers)
	l.loaded.Store(r.ID, loadedRevision{r.Digest, a})
	return a, nil
}

func (l *library) unload(name string, unused func(revision.ID) bool) {
	for key, value := range l.loaded.Range {
		if id, _ := key.(revision.ID); value.(loadedRevision).addon.Name == name && unused(id) {
			l.loaded.Delete(key)
		}
	}
}

// standIn returns an addon without content, for a cluster whose revision is not known.
func (l *library) standIn(s plan.Snapshot, name string) *addon.Addon {
	var candidates []revision.Revision
	// Only an uninstall goes by them, and most such passes are for clusters that never had the addon.
	if !s.Installed() && slices.ContainsFunc(s.Works, func(w *work.Seen) bool { return w.Addon() == name }) {
		candidates = revision.Candidates(l.hub.Revisions(name), revision.Offered(s.CMA))
	}
	a := revision.StandIn(name, candidates)
	a.Cleanup.Leftovers = slices.Concat(a.Cleanup.Leftovers, l.options.Leftovers)
	return a
}
