package main

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/berth-addon/berth/test/lab"
)

const (
	// patience only bounds a failure, so it allows for a busy machine.
	patience     = 2 * time.Minute
	pollInterval = 200 * time.Millisecond
)

// A fact reads something from a cluster, and fails until that is as the story expects.
type fact func(context.Context) (string, error)

// stage acts on the lab and prints. After its first error it does nothing more.
type stage struct {
	ctx   context.Context
	lab   *lab.Lab
	berth string
	scene int
	err   error
}

func (s *stage) begin(title string) {
	if s.err == nil {
		s.scene++
		fmt.Printf("\n%d. %s\n", s.scene, title)
	}
}

func (s *stage) do(act func() error) {
	if s.err == nil {
		s.err = act()
	}
}

func (s *stage) kubectl(cluster *lab.Cluster, stdin string, args ...string) {
	if s.err == nil {
		_, s.err = cluster.Kubectl(s.ctx, stdin, args...)
	}
}

func (s *stage) apply(cluster *lab.Cluster, format string, args ...any) {
	s.kubectl(cluster, fmt.Sprintf(format, args...), "apply", "-f", "-")
}

// await waits for a fact and returns it.
func (s *stage) await(label string, read fact) (text string) {
	if s.err != nil {
		return ""
	}
	var last error
	err := wait.PollUntilContextTimeout(s.ctx, pollInterval, patience, true, func(context.Context) (bool, error) {
		text, last = read(s.ctx)
		return last == nil, nil
	})
	if err != nil {
		s.err = fmt.Errorf("step %d, waiting for the %s: %w", s.scene, label, last)
	}
	return text
}

// show waits for a fact and prints it.
func (s *stage) show(label string, read fact) {
	if text := s.await(label, read); s.err == nil {
		fmt.Printf("   %-10s %s\n", label, text)
	}
}
