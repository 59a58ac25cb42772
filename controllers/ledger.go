package controllers

import (
	"sync"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
)

// ledger holds what each installation's last pass left for the next one, and for the metrics.
type ledger struct {
	counters
	addons []string

	mu      sync.Mutex
	entries map[hub.Key]execute.Memory
}

func newLedger(addons []*addon.Addon) *ledger {
	l := &ledger{counters: newCounters(), entries: map[hub.Key]execute.Memory{}}
	for _, a := range addons {
		l.addons = append(l.addons, a.Name)
		l.renderErrors.WithLabelValues(a.Name)
	}
	return l
}

func (l *ledger) memory(key hub.Key) execute.Memory {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[key]
}

func (l *ledger) note(key hub.Key, done execute.Result) {
	l.count(key.Addon, done)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !done.Memory.Report.Since[plan.RenderFailed].IsZero() && l.entries[key].Report.Since[plan.RenderFailed].IsZero() {
		l.renderErrors.WithLabelValues(key.Addon).Inc()
	}
	if done.Memory.Report.State != "" {
		l.entries[key] = done.Memory
	}
}

func (l *ledger) forget(key hub.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.entries, key)
}
