package controllers

import (
	"context"
	"slices"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/berth-addon/berth/internal/revision"
)

// downloads resolves specs that are not stored, each in a goroutine of its own, so that none waits for another.
type downloads struct {
	mu      sync.Mutex
	running map[revision.ID]*download
}

type download struct {
	addon  string
	cancel context.CancelFunc
	// err is that of the last try.
	err error
}

// start tries until the spec proves invalid or keep drops it. It calls failed after each failure.
// It does nothing for a spec that it knows.
func (d *downloads) start(ctx context.Context, r revision.Revision, try func(context.Context) error, failed func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.running[r.ID] != nil {
		return
	}
	if d.running == nil {
		d.running = map[revision.ID]*download{}
	}
	ctx, cancel := context.WithCancel(ctx)
	own := &download{addon: r.Addon, cancel: cancel}
	d.running[r.ID] = own
	go func() {
		for delay := time.Second; ; delay = min(2*delay, longestRetry) {
			_, err := contained(func() (any, error) { return nil, try(ctx) })
			if err == nil && pause(ctx, longestRetry) {
				continue // Its revision went before anyone saw it.
			}
			if ctx.Err() != nil {
				return
			}
			d.mu.Lock()
			own.err = err
			d.mu.Unlock()
			// The error may quote a value. It is in the status, which only the spec's readers see.
			log.FromContext(ctx).Info("Cannot load an AddonDefinition; its status says why", "definition", r.Definition)
			if failed(); (revision.Standing{Err: err}).Invalid() || !pause(ctx, delay) {
				return
			}
		}
	}()
}

// errorOf returns nil until a try has failed.
func (d *downloads) errorOf(id revision.ID) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if own := d.running[id]; own != nil {
		return own.err
	}
	return nil
}

// keep ends and forgets the addon's other downloads.
func (d *downloads) keep(addon string, ids []revision.ID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, own := range d.running {
		if own.addon == addon && !slices.Contains(ids, id) {
			own.cancel()
			delete(d.running, id)
		}
	}
}
