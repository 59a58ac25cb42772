package sandbox

import (
	"encoding/gob"
	"encoding/json"
	"fmt"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/check"
	"github.com/berth-addon/berth/pkg/render"
)

type task int

const (
	renderTask task = iota
	clusterNameTask
	checkTask
)

// job is what a worker is sent, with gob. Values go as JSON within it, since gob makes nil of an empty list.
type job struct {
	Task   task
	Limits limits
	// Input is the JSON of a wholeInput.
	Input  []byte
	Digest string
	// Content is nil until the worker has asked for it.
	Content *packedContent
}

// wholeInput adds what the JSON of a render.Input leaves out.
type wholeInput struct {
	Input      render.Input
	Definition *addon.Definition
	// Answers keeps nil apart from empty.
	Answers []render.Answer
}

// result is a worker's answer to a job.
type result struct {
	NeedsContent bool
	// Bloated asks to be replaced: the address space that a large job took would be missing for the next.
	Bloated bool

	Failure         *failure
	Output          packedOutput
	UsesClusterName bool
	Findings        []check.Finding
}

func newJob(t task, in render.Input, l limits) (job, error) {
	if err := checkSizes(in.Content.Chart); err != nil {
		return job{}, err
	}
	if t == checkTask {
		// A check renders for two namespaces.
		l.CPU *= 2
	}
	whole := wholeInput{Input: in, Definition: in.Definition, Answers: in.Answers}
	whole.Input.Answers = nil
	text, err := json.Marshal(whole)
	if err != nil {
		return job{}, fmt.Errorf("values of addon %s: %w", in.Definition.Name, err)
	}
	return job{Task: t, Limits: l, Input: text, Digest: in.Content.Digest}, nil
}

func (j job) input() (render.Input, error) {
	var whole wholeInput
	err := json.Unmarshal(j.Input, &whole)
	whole.Input.Definition, whole.Input.Answers = whole.Definition, whole.Answers
	return whole.Input, err
}

// size is what the parent would have to hold.
func (r result) size() int {
	var size byteCount
	_ = gob.NewEncoder(&size).Encode(r) // Sending it fails in the same way.
	return int(size)
}

type byteCount int

func (c *byteCount) Write(data []byte) (int, error) {
	*c += byteCount(len(data))
	return len(data), nil
}
