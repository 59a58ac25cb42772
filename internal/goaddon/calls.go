package goaddon

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// workers is how many calls of one addon run at once.
	workers = 8
	// mostStuck is how many that have outlasted the time limit it may have before none is started. Go cannot end them.
	mostStuck = 32
	// refresh is how long an answer is trusted, since the code may read what Berth does not watch. The addon-framework has the same.
	refresh      = 10 * time.Minute
	longestRetry = time.Minute
)

// ErrPending says that an answer is on its way. The cluster is woken when it has come.
var ErrPending = errors.New("the addon's code has not answered yet")

// question is what is asked of one function about one installation.
type question struct {
	cluster  string
	function string
	// subject tells the questions of one cluster apart.
	subject string
}

// answer is the last outcome of a question, and the call that is to follow.
type answer struct {
	input string
	// value is that of the last call that succeeded, and succeeded is its input.
	value     any
	succeeded string
	err       error
	failures  int

	// stale asks for a new call. busy is true while one is queued or running, and stuck once that has outlasted the limit.
	stale, busy, stuck bool
	nextInput          string
	next               func(ctx context.Context, earlier any, sameInput bool) (any, error)
	// timer makes the answer stale, and lapsed is true once it has.
	timer  *time.Timer
	lapsed bool
}

// calls runs one addon's functions in the background, and remembers their answers. No pass ever waits for one.
type calls struct {
	ctx   context.Context
	limit time.Duration
	wake  func(cluster string)

	mu             sync.Mutex
	answers        map[question]*answer
	queue          []question
	running, stuck int
}

func newCalls(ctx context.Context, limit time.Duration, wake func(cluster string)) *calls {
	return &calls{ctx: ctx, limit: limit, wake: wake, answers: map[question]*answer{}}
}

// ask returns the answer for this input, or ErrPending. Beside any error it returns the last good answer, or the zero T.
// call gets that too, and whether it was for the same input.
func ask[T any](c *calls, q question, input string, call func(ctx context.Context, earlier T, sameInput bool) (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.answers[q]
	if a == nil {
		a = &answer{stale: true}
		c.answers[q] = a
	}
	a.nextInput = input
	a.next = func(ctx context.Context, earlier any, sameInput bool) (any, error) {
		typed, _ := earlier.(T)
		return call(ctx, typed, sameInput)
	}
	if !a.busy && (a.stale || a.input != input) {
		a.busy, c.queue = true, append(c.queue, q)
		c.dispatch()
	} else if !a.busy {
		a.next = nil // It holds a whole snapshot.
	}
	value, _ := a.value.(T)
	if a.input != input && !a.stuck {
		return value, ErrPending
	}
	return value, a.err
}

// last returns the last good answer, or the zero T, and asks nothing.
func last[T any](c *calls, q question) (value T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.answers[q]; a != nil {
		value, _ = a.value.(T)
	}
	return value
}

// amend replaces the last good answer. It returns ErrPending while a call runs, whose answer would undo that.
func amend[T any](c *calls, q question, edit func(T) T) (value T, _ error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.answers[q]
	if a == nil || a.busy {
		return value, ErrPending
	}
	value, _ = a.value.(T)
	value = edit(value)
	a.value = value
	return value, nil
}

// expire has every function called again for the cluster. Until then, its answers stand.
func (c *calls) expire(cluster string) {
	c.mu.Lock()
	for q, a := range c.answers {
		a.stale = a.stale || q.cluster == cluster
	}
	c.mu.Unlock()
	c.wake(cluster)
}

// dispatch starts the calls that there is room for. It runs under mu.
func (c *calls) dispatch() {
	for len(c.queue) > 0 && (c.running < workers || c.stuck >= mostStuck) && c.ctx.Err() == nil {
		q := c.queue[0]
		a := c.answers[q]
		c.queue, a.stale, a.lapsed = c.queue[1:], false, false
		if c.stuck >= mostStuck {
			a.busy = false
			c.settle(q, a.nextInput, nil, fmt.Errorf("%s is not called, since %d earlier calls have not returned", q.function, mostStuck))
			continue
		}
		c.running++
		next, earlier, input := a.next, a.value, a.nextInput
		sameInput := a.succeeded == input
		go c.supervise(q, input, func(ctx context.Context) (any, error) { return next(ctx, earlier, sameInput) })
	}
}

// supervise makes one call. One that outlasts the limit gives up its worker, but keeps its question busy until it returns.
func (c *calls) supervise(q question, input string, call func(context.Context) (any, error)) {
	ctx, cancel := context.WithTimeout(c.ctx, c.limit)
	defer cancel()
	late := fmt.Errorf("%s has not returned within %s", q.function, c.limit)
	var value any
	err, finished := fmt.Errorf("%s ended its goroutine", q.function), false
	context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if !finished {
			c.running, c.stuck, c.answers[q].stuck = c.running-1, c.stuck+1, true
			c.settle(q, input, nil, late)
			c.dispatch()
		}
	})
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s panicked: %v", q.function, cause)
			// The cause may quote a secret, which only the planner can hide.
			logr.FromContextOrDiscard(c.ctx).Error(nil, "The addon's code panicked", "cluster", q.cluster, "function", q.function, "stack", string(debug.Stack()))
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		a := c.answers[q]
		if finished, a.busy = true, false; a.stuck {
			c.stuck, a.stuck = c.stuck-1, false
		} else {
			c.running--
		}
		if ctx.Err() != nil {
			err = late
		}
		c.settle(q, input, value, err)
		c.dispatch()
	}()
	if value, err = call(ctx); err != nil {
		err = fmt.Errorf("%s failed: %w", q.function, err)
	}
}

// settle records an outcome, and when to ask again. It runs under mu.
func (c *calls) settle(q question, input string, value any, err error) {
	a, pause := c.answers[q], wait.Jitter(refresh, 0.2)
	if a.input, a.err = input, err; err == nil {
		a.value, a.succeeded, a.failures = value, input, 0
	} else {
		pause, a.failures = min(time.Second<<min(a.failures, 10), longestRetry), a.failures+1
	}
	if a.timer != nil {
		a.timer.Stop()
	}
	a.timer = time.AfterFunc(pause, func() { c.lapse(q, a) })
	c.wake(q.cluster)
}

// lapse makes an answer stale, and drops one that nobody has asked for since it last did.
func (c *calls) lapse(q question, a *answer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case a.busy || c.ctx.Err() != nil || c.answers[q] != a:
	case a.lapsed:
		delete(c.answers, q)
	default:
		a.stale, a.lapsed = true, true
		a.timer.Reset(refresh)
		c.wake(q.cluster)
	}
}
