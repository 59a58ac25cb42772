package controllers

import (
	"context"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/berth-addon/berth/pkg/addon"
)

// Served is an addon for the manager to serve.
type Served struct {
	Addon *addon.Addon
	// Err is why the addon has no content yet. Its running agents are left alone, its uninstalls
	// go on, and Load is tried until it succeeds.
	Err  error
	Load func(context.Context) (*addon.Addon, error)
}

// catalogue holds the served addons by name.
type catalogue map[string]*atomic.Pointer[Served]

func newCatalogue(addons []Served) catalogue {
	c := catalogue{}
	for _, served := range addons {
		c[served.Addon.Name] = &atomic.Pointer[Served]{}
		c[served.Addon.Name].Store(&served)
	}
	return c
}

func (c catalogue) get(name string) Served {
	return *c[name].Load()
}

func (c catalogue) list() []*addon.Addon {
	var addons []*addon.Addon
	for name := range c {
		addons = append(addons, c.get(name).Addon)
	}
	return addons
}

// retry loads the addons that have no content, in the background, and calls loaded for each.
func (c catalogue) retry(ctx context.Context, loaded func(name string)) {
	for name := range c {
		if c.get(name).Err != nil {
			go c.reload(ctx, name, loaded)
		}
	}
}

func (c catalogue) reload(ctx context.Context, name string, loaded func(name string)) {
	for delay := time.Second; ; delay = min(2*delay, time.Minute) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
		// The status keeps the first error. A new text for each try would rewrite the whole fleet's.
		a, err := c.get(name).Load(ctx)
		if err == nil {
			c[name].Store(&Served{Addon: a})
			log.FromContext(ctx).Info("Loaded the addon's source", "addon", name)
			loaded(name)
			return
		}
		log.FromContext(ctx).Error(err, "Cannot load the addon's source", "addon", name)
	}
}
