package controllers

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/berth-addon/berth/pkg/addon"
)

// longestRetry is the most time between two tries of a source.
const longestRetry = time.Minute

// Served is an addon for the manager to serve.
type Served struct {
	Addon *addon.Addon
	// Err is why the addon has no content yet. Its running agents are left alone, its uninstalls
	// go on, and Load is tried until it succeeds.
	Err  error
	Load func(context.Context) (*addon.Addon, error)
	// Pending says that Load has not been tried. Until it has, the addon's status stays as it is.
	Pending bool
}

// catalogue holds by name the addons that the manager was started with.
type catalogue map[string]*atomic.Pointer[Served]

func newCatalogue(addons []Served) catalogue {
	c := catalogue{}
	for _, served := range addons {
		c[served.Addon.Name] = &atomic.Pointer[Served]{}
		c[served.Addon.Name].Store(&served)
	}
	return c
}

// get returns the zero Served for any other addon.
func (c catalogue) get(name string) Served {
	if c[name] == nil {
		return Served{}
	}
	return *c[name].Load()
}

func (c catalogue) list() []*addon.Addon {
	var addons []*addon.Addon
	for name := range c {
		addons = append(addons, c.get(name).Addon)
	}
	return addons
}

// retry loads the addons that have no content, each in the background, and calls changed when one has more to show.
func (c catalogue) retry(ctx context.Context, changed func(name string)) {
	for name := range c {
		if served := c.get(name); served.Err != nil || served.Pending {
			go c.reload(ctx, name, changed)
		}
	}
}

func (c catalogue) reload(ctx context.Context, name string, changed func(name string)) {
	served := c.get(name)
	for delay := time.Second; ; delay = min(2*delay, longestRetry) {
		a, err := contained(func() (*addon.Addon, error) { return served.Load(ctx) })
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			c[name].Store(&Served{Addon: a})
			log.FromContext(ctx).Info("Loaded the addon's source", "addon", name)
			changed(name)
			return
		case c.get(name).Pending:
			// The status keeps the first error. A new text for each try would rewrite the whole fleet's.
			c[name].Store(&Served{Addon: served.Addon, Err: err, Load: served.Load})
			changed(name)
		}
		log.FromContext(ctx).Error(err, "Cannot load the addon's source", "addon", name)
		if !pause(ctx, delay) {
			return
		}
	}
}

// contained keeps a parser's panic on one source from ending the manager.
func contained[T any](load func() (T, error)) (loaded T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the source cannot be read: %v", cause)
		}
	}()
	return load()
}

// pause reports false if the context ends first.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
