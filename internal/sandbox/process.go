package sandbox

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/berth-addon/berth/pkg/addon"
)

// process is a worker, as its parent sees it.
type process struct {
	cmd     *exec.Cmd
	jobs    *gob.Encoder
	results *gob.Decoder
	stderr  crashLog
	expiry  *time.Timer
	// stop kills it and waits for its end.
	stop func()
}

func startProcess() (*process, error) {
	path, err := executable()
	if err != nil {
		return nil, fmt.Errorf("find the program's own file: %w", err)
	}
	w := &process{}
	w.cmd = &exec.Cmd{Path: path, Args: []string{"berth-render"}, Env: workerEnvironment(), Stderr: &w.stderr}
	var stdin io.Writer
	var stdout io.Reader
	if stdin, err = w.cmd.StdinPipe(); err == nil {
		stdout, err = w.cmd.StdoutPipe()
	}
	if err == nil {
		err = w.cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start a render process: %w", err)
	}
	w.jobs, w.results = gob.NewEncoder(stdin), gob.NewDecoder(stdout)
	w.stop = sync.OnceFunc(func() {
		_ = w.cmd.Process.Kill() // It may have ended already.
		_ = w.cmd.Wait()         // ProcessState tells how.
	})
	return w, nil
}

// workerEnvironment passes on only the time zone and Go's settings, among which is FIPS mode.
func workerEnvironment() []string {
	// glibc would otherwise reserve 64 MiB of the limited address space for each thread.
	env := []string{workerVariable + "=1", "GOMAXPROCS=1", "MALLOC_ARENA_MAX=1"}
	for _, name := range []string{"TZ", "GODEBUG"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// do leaves the worker stopped if it returns an error.
func (w *process) do(j job, content *addon.Content, closed <-chan struct{}) (result, error) {
	var done result
	answered := make(chan error, 1)
	go func() { answered <- w.exchange(j, content, &done) }()
	cause := errClosed
	select {
	case err := <-answered:
		if err != nil {
			return result{}, w.causeOfDeath()
		}
		return done, nil
	case <-time.After(j.Limits.Wall):
		cause = errHung
	case <-closed:
	}
	w.stop()
	return result{}, cause
}

// exchange sends the content only to a worker that asks for it.
func (w *process) exchange(j job, content *addon.Content, done *result) error {
	if err := w.jobs.Encode(j); err != nil {
		return err
	}
	if err := w.results.Decode(done); err != nil || !done.NeedsContent {
		return err
	}
	packed, err := packContent(content)
	if err != nil {
		*done = result{Failure: &failure{Message: err.Error()}}
		return nil
	}
	j.Content, *done = packed, result{}
	if err := w.jobs.Encode(j); err != nil {
		return err
	}
	return w.results.Decode(done)
}

func (w *process) causeOfDeath() error {
	w.stop()
	switch code := w.cmd.ProcessState.ExitCode(); {
	case code == exitTime:
		return errTime
	case code == exitMemory || w.stderr.outOfMemory:
		return errMemory
	case code == exitResult:
		return errResult
	}
	return fmt.Errorf("%w (%s)", errLost, w.cmd.ProcessState)
}

// lastWords are what Go's runtime prints when the kernel refuses it memory, which a program cannot catch.
var lastWords = []string{"out of memory", "cannot allocate memory", "fatal error: stack overflow"}

// crashLog looks for lastWords, and keeps only enough to find one that spans two writes.
type crashLog struct {
	tail        []byte
	outOfMemory bool
}

func (c *crashLog) Write(data []byte) (int, error) {
	text := slices.Concat(c.tail, data)
	c.outOfMemory = c.outOfMemory || slices.ContainsFunc(lastWords, func(words string) bool { return bytes.Contains(text, []byte(words)) })
	c.tail = text[max(0, len(text)-32):]
	return len(data), nil
}
