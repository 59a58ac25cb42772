package sandbox

import (
	"encoding/gob"
	"os"
	"runtime/debug"
	"sync"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/check"
	"github.com/berth-addon/berth/pkg/render"
)

// workerVariable is set in the environment of a worker.
const workerVariable = "BERTH_RENDER_WORKER"

// The exit statuses by which a worker tells which limit a job has passed.
const (
	exitTime = 64 + iota
	exitMemory
	exitResult
)

// rememberedBytes bounds the contents that a worker keeps, since they count against the next job's memory.
const rememberedBytes = 16 << 20

// worker is the process that renders.
type worker struct {
	contents map[string]*addon.Content
	size     int
}

// serve does the jobs that come on standard input.
func serve() int {
	results := gob.NewEncoder(os.Stdout)
	// A library's stray print must not garble a result.
	os.Stdout = os.Stderr
	jobs := make(chan job)
	go receive(jobs)
	w := worker{contents: map[string]*addon.Content{}}
	var confined sync.Once
	for {
		j := <-jobs
		confined.Do(func() {
			debug.SetMemoryLimit(int64(j.Limits.Memory) * 3 / 4)
			confine(j.Limits.Memory)
		})
		stop := watch(j.Limits)
		done, err := w.do(j)
		stop()
		if err != nil {
			done = result{Failure: &failure{Message: err.Error(), Asked: render.QuestionsOf(err)}}
		}
		if done.size() > j.Limits.Result {
			return exitResult
		}
		mapped, _ := memory()
		if done.Bloated = mapped > j.Limits.Memory/2; results.Encode(done) != nil {
			return 1
		}
	}
}

// receive reads on during a job. The pipe closes however the parent ends, and so no worker outlives it.
func receive(jobs chan<- job) {
	decoder := gob.NewDecoder(os.Stdin)
	for {
		var j job
		if decoder.Decode(&j) != nil {
			os.Exit(0)
		}
		jobs <- j
	}
}

func (w *worker) do(j job) (done result, err error) {
	in, err := j.input()
	if err != nil {
		return result{}, err
	}
	if in.Content, err = w.content(j); err != nil || in.Content == nil {
		return result{NeedsContent: true}, err
	}
	switch j.Task {
	case clusterNameTask:
		done.UsesClusterName = render.UsesClusterName(in)
	case checkTask:
		done.Findings = check.Check(&addon.Addon{Definition: *in.Definition, Content: in.Content})
	case renderTask:
		var out render.Output
		if out, err = render.Render(in); err == nil {
			done.Output, err = packOutput(out)
		}
	}
	return done, err
}

// content returns nil if the parent has to send it.
func (w *worker) content(j job) (*addon.Content, error) {
	if j.Content == nil {
		return w.contents[j.Digest], nil
	}
	content, err := j.Content.unpack(j.Digest)
	if err != nil || j.Digest == "" {
		return content, err
	}
	if w.size += j.Content.size(); w.size > rememberedBytes {
		clear(w.contents)
		w.size = j.Content.size()
	}
	w.contents[j.Digest] = content
	return content, nil
}
