package controllers

import (
	"sync"
	"time"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
)

// ledger is what the manager remembers between passes. It serves timers and metrics; no write to a
// work depends on it.
type ledger struct {
	counters
	addons []string

	mu      sync.Mutex
	entries map[hub.Key]*entry
}

type entry struct {
	report plan.Report
	// postponed and failing are when the current run of postponed or refused writes began.
	postponed, failing time.Time
}

func newLedger(addons []*addon.Addon) *ledger {
	l := &ledger{counters: newCounters(), entries: map[hub.Key]*entry{}}
	for _, a := range addons {
		l.addons = append(l.addons, a.Name)
		l.renderErrors.WithLabelValues(a.Name)
	}
	return l
}

// with calls f with the key's entry, if it has one.
func (l *ledger) with(key hub.Key, f func(*entry)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e := l.entries[key]; e != nil {
		f(e)
	}
}

func (l *ledger) note(key hub.Key, report plan.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries[key] == nil {
		l.entries[key] = &entry{}
	}
	e := l.entries[key]
	if !report.Since[plan.RenderFailed].IsZero() && e.report.Since[plan.RenderFailed].IsZero() {
		l.renderErrors.WithLabelValues(key.Addon).Inc()
	}
	e.report = report
}

func (l *ledger) forget(key hub.Key) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.entries, key)
}

func (l *ledger) since(key hub.Key) (since map[plan.Reason]time.Time) {
	l.with(key, func(e *entry) { since = e.report.Since })
	return since
}

func (l *ledger) postponedFor(key hub.Key) (d time.Duration) {
	l.with(key, func(e *entry) { d = lasting(&e.postponed) })
	return d
}

func (l *ledger) failingFor(key hub.Key) (d time.Duration) {
	l.with(key, func(e *entry) { d = lasting(&e.failing) })
	return d
}

func (l *ledger) succeeded(key hub.Key) {
	l.with(key, func(e *entry) { e.postponed, e.failing = time.Time{}, time.Time{} })
}

// lasting starts the timer unless it is running, and reads it.
func lasting(began *time.Time) time.Duration {
	if began.IsZero() {
		*began = time.Now()
	}
	return time.Since(*began)
}
