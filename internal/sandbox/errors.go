package sandbox

import (
	"errors"
	"fmt"
	"time"

	utilwait "k8s.io/apimachinery/pkg/util/wait"

	"github.com/berth-addon/berth/pkg/render"
)

// The ways in which a job passes a limit. It would do so again.
var (
	errTime   = errors.New("too much processor time")
	errMemory = errors.New("too much memory")
	errResult = errors.New("too much output")
)

// The ways in which a job fails that say nothing sure of its input.
var (
	errLost      = errors.New("its render process ended early")
	errHung      = errors.New("its render process did not answer")
	errClosed    = errors.New("the program is stopping")
	errQueued    = errors.New("it waits behind a slow render")
	errThrottled = errors.New("its last renders were stopped at a limit, so it is tried for one cluster at a time")
)

// retryAfter is stretched at random, or a fleet would come back all at once and be refused again.
const retryAfter = 5 * time.Second

// unfinished quotes nothing that the worker printed, which could hold a Secret's value.
func unfinished(in render.Input, l limits, cause error) error {
	subject := "the patches of addon " + in.Definition.Name
	if c := in.Content.Chart; c != nil {
		subject = "chart " + c.Name()
	}
	var limit string
	switch {
	case errors.Is(cause, errTime):
		limit = fmt.Sprintf("%s of processor time", l.CPU)
	case errors.Is(cause, errMemory):
		limit = fmt.Sprintf("%d MiB of memory", l.Memory>>20)
	case errors.Is(cause, errResult):
		limit = fmt.Sprintf("%d MiB of output", l.Result>>20)
	case errors.Is(cause, errQueued) || errors.Is(cause, errClosed):
		return &render.UnfinishedError{Message: fmt.Sprintf("%s is not rendered: %v", subject, cause), RetryAfter: utilwait.Jitter(slow, 2), Queued: true}
	case errors.Is(cause, errThrottled):
		return postponed("%s has to wait: %v; correct the clusters on which it passed a limit", subject, cause)
	default:
		return postponed("the render of %s did not finish: %v; if that recurs, check the memory and the processes that Berth may use", subject, cause)
	}
	return &render.UnfinishedError{Message: fmt.Sprintf(
		"the render of %s was stopped at the limit of %s: correct the loop, or the value, that makes it grow", subject, limit)}
}

func postponed(format string, args ...any) error {
	return &render.UnfinishedError{Message: fmt.Sprintf(format, args...), RetryAfter: utilwait.Jitter(retryAfter, 3)}
}

// failure is an error of the chart's own, as it crosses from the worker.
type failure struct {
	Message string
	Asked   []render.Question
}

func (f *failure) Error() string { return f.Message }

// Questions is what render.QuestionsOf looks for.
func (f *failure) Questions() []render.Question { return f.Asked }
