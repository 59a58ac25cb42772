package controllers

import (
	"context"
	"errors"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/berth-addon/berth/pkg/hub"
)

const (
	// The times between two looks for the CRD, and for the rights. A refused request ends up in the hub's audit log.
	crdInterval    = 5 * time.Second
	rightsInterval = time.Minute
	// curators is how many addons' definitions are reconciled at once. None of them waits for a download.
	curators = 4
)

// openLibrary makes the reconciler use AddonDefinitions, if the manager is to and the hub lets it.
func (m *Manager) openLibrary(ctx context.Context, r *reconciler) error {
	if m.Definitions == nil || r.library.Load() != nil {
		return nil
	}
	definitions, err := r.cache.WatchDefinitions(ctx, m.Namespace)
	if err == nil {
		r.library.Store(&library{hub: definitions, options: *m.Definitions})
		log.FromContext(ctx).Info("Serving the hub's AddonDefinitions")
	}
	return err
}

// awaitLibrary tries openLibrary until it succeeds, and reports false if the context ends first.
func (m *Manager) awaitLibrary(ctx context.Context, r *reconciler) bool {
	var logged string
	for refused := time.Second; ; {
		err, delay := m.openLibrary(ctx, r), crdInterval
		if err == nil {
			return true
		}
		if !errors.Is(err, hub.ErrNoDefinitions) {
			delay, refused = refused, min(2*refused, rightsInterval)
		}
		if logged != err.Error() && ctx.Err() == nil {
			logged = err.Error()
			log.FromContext(ctx).Info("AddonDefinitions are not served until this changes", "cause", logged)
		}
		if !pause(ctx, delay) {
			return false
		}
	}
}

// curate runs the controller of AddonDefinitions until the context ends. wake is that of the addon controller.
func (m *Manager) curate(ctx context.Context, r *reconciler, wake hub.Wake) error {
	if m.Definitions == nil || !m.awaitLibrary(ctx, r) {
		return nil
	}
	for name := range r.addons {
		r.cache.WakeAll(name, wake)
	}
	c := &curator{library: r.library.Load(), cache: r.cache, gate: newGate(m.Claims), registration: r.registration, namespace: m.Namespace, lifetime: ctx, wakeCluster: wake}
	return run(ctx, "addon-definition", c, curators, func(wakeAddon hub.Wake) error {
		c.wakeAddon = wakeAddon
		go c.gate.attend(ctx, wakeAddon)
		go r.recount.attend(ctx, r.cache.RolloutUnderWay, wakeAddon)
		return c.hub.Subscribe(func(name string) { wakeAddon(hub.Key{Addon: name}, hub.Normal) })
	})
}
