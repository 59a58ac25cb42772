package controllers

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/berth-addon/berth/internal/registration"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/hub"
)

// startRegistration must come before the first pass.
func (m *Manager) startRegistration(ctx context.Context, r *reconciler, wake hub.Wake) (err error) {
	r.registration, err = registration.New(ctx, registration.Options{
		Client: m.Client.Kubernetes(), Namespace: m.Namespace, Clusters: r.cache.ClustersWith,
		Wake: func(agent registration.Agent) {
			if r.cache.Watches(agent.Addon) {
				wake(hub.Key(agent), hub.Normal)
			}
		},
	})
	if err != nil {
		return fmt.Errorf("prepare the watches for registration: %w", err)
	}
	for _, a := range r.addons.list() {
		r.registration.Watch(a)
	}
	return nil
}

// resumeRegistration finds the bindings of an addon that has just been read from the hub, also on clusters that no longer have it.
func (c *curator) resumeRegistration(name string, f hub.Family) {
	if slices.ContainsFunc(f.Revisions, func(r revision.Revision) bool {
		var spec struct{ Registration *struct{} }
		return json.Unmarshal(r.Spec, &spec) == nil && spec.Registration != nil
	}) {
		c.registration.Resume(name)
	}
}
