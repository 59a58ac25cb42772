// Package sandbox renders in other processes, since Go can neither stop a goroutine nor limit its memory.
// The workers are the program's own executable. Importing the package is all that this takes: main needs no call.
package sandbox

import (
	"context"
	"os"
	"time"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/check"
	"github.com/berth-addon/berth/pkg/render"
)

// limits are those of one job.
type limits struct {
	// CPU is processor time, so that a busy machine fails no sound chart. Wall only ends a worker that hangs.
	CPU, Wall time.Duration
	// Memory is the worker's, and Result the size of what it hands back. Both are bytes.
	Memory, Result int
}

var defaultLimits = limits{CPU: 10 * time.Second, Wall: 2 * time.Minute, Memory: 512 << 20, Result: 32 << 20}

// A worker never leaves this function, so nothing of the program's main runs in it.
func init() {
	if os.Getenv(workerVariable) != "" {
		os.Exit(serve())
	}
}

// shared serves the commands.
var shared = newPool(defaultLimits)

// StopCommands ends the workers of ForCommand. Renders that are under way fail, and so do later ones.
func StopCommands() { shared.close() }

// Renderer does what the packages render and check do, within the limits. It is safe for concurrent use.
// A render that does not run to its end fails with a *render.UnfinishedError.
type Renderer struct {
	pool    *pool
	patient bool
}

// ForManager returns a Renderer that says when to try again, rather than wait behind a slow render. Its workers end with the context.
func ForManager(ctx context.Context) Renderer {
	p := newPool(defaultLimits)
	context.AfterFunc(ctx, p.close)
	return Renderer{pool: p}
}

// ForCommand returns a Renderer that waits its turn, and gives up on a chart that keeps running away.
func ForCommand() Renderer { return Renderer{pool: shared, patient: true} }

// Render is render.Render.
func (r Renderer) Render(in render.Input) (render.Output, error) {
	if inProcess(in) {
		return render.Render(in)
	}
	done, err := r.pool.run(renderTask, in, r.patient)
	if err != nil {
		return render.Output{}, err
	}
	return done.Output.unpack()
}

// UsesClusterName is render.UsesClusterName, which parses every template.
func (r Renderer) UsesClusterName(in render.Input) (bool, error) {
	if inProcess(in) || in.Content.Chart == nil {
		return render.UsesClusterName(in), nil
	}
	done, err := r.pool.run(clusterNameTask, in, r.patient)
	return done.UsesClusterName, err
}

// Check is check.Check.
func (r Renderer) Check(a *addon.Addon) ([]check.Finding, error) {
	in := render.Input{Definition: &a.Definition, Content: a.Content}
	if inProcess(in) {
		return check.Check(a), nil
	}
	done, err := r.pool.run(checkTask, in, r.patient)
	return done.Findings, err
}

// Await waits until done closes, which it does when another caller's render of the input ends. A manager waits for no slow one.
func (r Renderer) Await(in render.Input, done <-chan struct{}) error {
	var impatient <-chan time.Time
	if !r.patient && !inProcess(in) {
		impatient = time.After(r.pool.patience(keyOf(in)))
	}
	select {
	case <-done:
		return nil
	case <-impatient:
		return unfinished(in, r.pool.limits, errQueued)
	}
}

// inProcess is true of what cannot run away: a built-in chart, and manifests that no patch can multiply.
func inProcess(in render.Input) bool {
	return in.Content.Unasked || in.Content.Chart == nil && len(in.Definition.Patches) == 0
}
