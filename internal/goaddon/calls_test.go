package goaddon

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

const limit = 30 * time.Second

// These tests run on synctest's clock, which Ginkgo cannot.
func withCalls(t *testing.T, test func(*WithT, *calls)) {
	synctest.Test(t, func(t *testing.T) { test(NewWithT(t), newCalls(t.Context(), limit, func(string) {})) })
}

// settled asks, lets the background work, and asks again.
func settled(c *calls, cluster, input string, f func() (int, error)) (int, error) {
	call := func(context.Context, int, bool) (int, error) { return f() }
	_, _ = ask(c, question{cluster: cluster, function: "f"}, input, call)
	synctest.Wait()
	return ask(c, question{cluster: cluster, function: "f"}, input, call)
}

func TestAnAnswerStandsUntilThereIsAReasonToAskAgain(t *testing.T) {
	withCalls(t, func(g *WithT, c *calls) {
		n := 0
		count := func() (int, error) { n++; return n, nil }
		g.Expect(settled(c, "edge", "a", count)).To(Equal(1))
		g.Expect(settled(c, "edge", "a", count)).To(Equal(1))
		g.Expect(settled(c, "edge", "b", count)).To(Equal(2))
		c.expire("other")
		g.Expect(settled(c, "edge", "b", count)).To(Equal(2))
		c.expire("edge")
		g.Expect(settled(c, "edge", "b", count)).To(Equal(3))
		time.Sleep(refresh * 3 / 2)
		g.Expect(settled(c, "edge", "b", count)).To(Equal(4))

		time.Sleep(3 * refresh)
		synctest.Wait()
		g.Expect(c.answers).To(BeEmpty(), "nobody asks any more")
	})
}

func TestAnAnswerIsNeverGivenForAnotherInput(t *testing.T) {
	withCalls(t, func(g *WithT, c *calls) {
		slow := func(n int) func() (int, error) { return func() (int, error) { time.Sleep(time.Second); return n, nil } }
		g.Expect(settled(c, "edge", "a", slow(1))).Error().To(MatchError(ErrPending))
		g.Expect(settled(c, "edge", "b", slow(2))).Error().To(MatchError(ErrPending))
		time.Sleep(1500 * time.Millisecond)
		_, err := settled(c, "edge", "b", slow(2))
		g.Expect(err).To(MatchError(ErrPending))
		time.Sleep(1500 * time.Millisecond)
		g.Expect(settled(c, "edge", "b", slow(2))).To(Equal(2))
	})
}

func TestAFailureIsAnErrorAndIsTriedAgain(t *testing.T) {
	for message, f := range map[string]func() (int, error){
		"f failed: no":          func() (int, error) { return 7, errors.New("no") },
		"f panicked: boom":      func() (int, error) { panic("boom") },
		"f ended its goroutine": func() (int, error) { runtime.Goexit(); return 7, nil },
	} {
		withCalls(t, func(g *WithT, c *calls) {
			sound := func() (int, error) { return 1, nil }
			g.Expect(settled(c, "edge", "a", f)).Error().To(MatchError(message))
			g.Expect(settled(c, "edge", "a", sound)).Error().To(MatchError(message))
			time.Sleep(2 * time.Second)
			g.Expect(settled(c, "edge", "a", sound)).To(Equal(1))
		})
	}
}

func TestHangsDoNotPileUp(t *testing.T) {
	withCalls(t, func(g *WithT, c *calls) {
		var started atomic.Int32
		release := make(chan struct{})
		hang := func() (int, error) { started.Add(1); <-release; return 1, nil }

		_, _ = settled(c, "edge", "a", hang)
		for round := range 5 {
			time.Sleep(2 * longestRetry)
			c.expire("edge")
			g.Expect(settled(c, "edge", fmt.Sprint(round), hang)).Error().To(MatchError("f has not returned within 30s"))
		}
		g.Expect(started.Load()).To(BeEquivalentTo(1))
		g.Expect(settled(c, "sound", "a", func() (int, error) { return 2, nil })).To(Equal(2))

		for cluster := range 200 {
			_, _ = settled(c, fmt.Sprint(cluster), "a", hang)
		}
		time.Sleep(10 * limit)
		g.Expect(settled(c, "199", "a", hang)).Error().To(MatchError(ContainSubstring("earlier calls have not returned")))
		g.Expect(started.Load()).To(BeNumerically("<", mostStuck+workers))

		close(release)
		time.Sleep(2 * longestRetry)
		g.Expect(settled(c, "199", "a", hang)).To(Equal(1))
		g.Expect(settled(c, "edge", "a", hang)).To(Equal(1))
	})
}
