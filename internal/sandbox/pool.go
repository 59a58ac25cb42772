package sandbox

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/berth-addon/berth/pkg/render"
)

// idleTime is how long a worker outlives its last job.
const idleTime = 30 * time.Second

// chartKey tells an addon's versions apart, so that a corrected one is not throttled.
type chartKey struct{ addon, digest string }

func keyOf(in render.Input) chartKey { return chartKey{in.Definition.Name, in.Content.Digest} }

// slot is a job's right to a worker.
type slot struct {
	chart chartKey
	since time.Time
}

// pool shares the workers between addons.
type pool struct {
	limits limits
	closed chan struct{}
	close  func()

	mu sync.Mutex
	// freed is closed, and replaced, whenever a job ends.
	freed   chan struct{}
	running []*slot
	idle    []*process
	// runaways has demand.runaways, where that is above zero.
	runaways map[chartKey]int
}

func newPool(l limits) *pool {
	p := &pool{limits: l, closed: make(chan struct{}), freed: make(chan struct{}), runaways: map[chartKey]int{}}
	p.close = sync.OnceFunc(func() {
		close(p.closed)
		for w := p.takeIdle(); w != nil; w = p.takeIdle() {
			w.stop()
		}
	})
	return p
}

// run returns the chart's own failure as an error too.
func (p *pool) run(t task, in render.Input, patient bool) (result, error) {
	j, err := newJob(t, in, p.limits)
	if err != nil {
		return result{}, err
	}
	s, err := p.acquire(keyOf(in), patient)
	var done result
	if err == nil {
		done, err = p.work(j, in)
		p.release(s, t, err)
	}
	if err != nil {
		return result{}, unfinished(in, j.Limits, err)
	}
	if done.Failure != nil {
		return result{}, done.Failure
	}
	return done, nil
}

func (p *pool) acquire(chart chartKey, patient bool) (*slot, error) {
	for asked := time.Now(); ; {
		p.mu.Lock()
		d, freed, s := p.demand(chart), p.freed, &slot{chart, time.Now()}
		d.patient, d.waited = patient, max(d.waited, time.Since(asked))
		verdict := admit(d)
		if verdict == start {
			p.running = append(p.running, s)
		}
		p.mu.Unlock()
		switch verdict {
		case start:
			return s, nil
		case refuse:
			return nil, errThrottled
		case postpone:
			return nil, errQueued
		}
		select {
		case <-freed:
		case <-time.After(slow - d.waited%slow):
		}
	}
}

// demand needs mu.
func (p *pool) demand(chart chartKey) demand {
	d := demand{runaways: p.runaways[chart]}
	for _, s := range p.running {
		age := time.Since(s.since)
		if age < slow {
			d.quick++
		}
		if s.chart.addon == chart.addon {
			d.own, d.waited = d.own+1, max(d.waited, age)
		}
	}
	return d
}

// patience is how much longer a manager may wait for a render of the chart.
func (p *pool) patience(chart chartKey) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if d := p.demand(chart); d.runaways == 0 {
		return slow - d.waited
	}
	return 0
}

// release takes any lost worker for a runaway, since the kernel may have killed it for its memory.
func (p *pool) release(s *slot, t task, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = slices.DeleteFunc(p.running, func(other *slot) bool { return other == s })
	if err != nil {
		p.runaways[s.chart]++
	} else if t != clusterNameTask {
		delete(p.runaways, s.chart)
	}
	close(p.freed)
	p.freed = make(chan struct{})
}

// work tries a new worker when a used one is lost, since that may have died while it was idle.
func (p *pool) work(j job, in render.Input) (result, error) {
	if w := p.takeIdle(); w != nil {
		if done, err := p.workOn(w, j, in); !errors.Is(err, errLost) {
			return done, err
		}
	}
	select {
	case <-p.closed:
		return result{}, errClosed
	default:
	}
	w, err := startProcess()
	if err != nil {
		return result{}, err
	}
	return p.workOn(w, j, in)
}

func (p *pool) workOn(w *process, j job, in render.Input) (result, error) {
	done, err := w.do(j, in.Content, p.closed)
	if err != nil || done.Bloated {
		w.stop()
		return done, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	w.expiry = time.AfterFunc(idleTime, func() { p.expire(w) })
	return done, nil
}

// takeIdle returns the worker that was used last, so that those which are not needed expire.
func (p *pool) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	w.expiry.Stop()
	return w
}

func (p *pool) expire(w *process) {
	p.mu.Lock()
	i := slices.Index(p.idle, w)
	if i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
	}
	p.mu.Unlock()
	if i >= 0 {
		w.stop()
	}
}
