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

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const limit = 30 * time.Second

// suite is what synctest needs.
var suite *testing.T

// withCalls runs a spec on synctest's clock. Its failure must be reported from outside.
func withCalls(spec func(*calls)) {
	GinkgoHelper()
	var failure error
	synctest.Test(suite, func(t *testing.T) {
		failure = InterceptGomegaFailure(func() { spec(newCalls(t.Context(), limit, func(string) {})) })
	})
	Expect(failure).NotTo(HaveOccurred())
}

// settled asks, lets the background work, and asks again.
func settled(c *calls, cluster, input string, f func() (int, error)) (int, error) {
	call := func(context.Context, int, bool) (int, error) { return f() }
	_, _ = ask(c, question{cluster: cluster, function: "f"}, input, call)
	synctest.Wait()
	return ask(c, question{cluster: cluster, function: "f"}, input, call)
}

var _ = Specify("an answer stands until there is a reason to ask again", func() {
	withCalls(func(c *calls) {
		n := 0
		count := func() (int, error) { n++; return n, nil }
		Expect(settled(c, "edge", "a", count)).To(Equal(1))
		Expect(settled(c, "edge", "a", count)).To(Equal(1))
		Expect(settled(c, "edge", "b", count)).To(Equal(2))
		c.expire("other")
		Expect(settled(c, "edge", "b", count)).To(Equal(2))
		c.expire("edge")
		Expect(settled(c, "edge", "b", count)).To(Equal(3))
		time.Sleep(refresh * 3 / 2)
		Expect(settled(c, "edge", "b", count)).To(Equal(4))

		time.Sleep(3 * refresh)
		synctest.Wait()
		Expect(c.answers).To(BeEmpty(), "nobody asks any more")
	})
})

var _ = Specify("an answer is never given for another input", func() {
	withCalls(func(c *calls) {
		slow := func(n int) func() (int, error) { return func() (int, error) { time.Sleep(time.Second); return n, nil } }
		Expect(settled(c, "edge", "a", slow(1))).Error().To(MatchError(ErrPending))
		Expect(settled(c, "edge", "b", slow(2))).Error().To(MatchError(ErrPending))
		time.Sleep(1500 * time.Millisecond)
		_, err := settled(c, "edge", "b", slow(2))
		Expect(err).To(MatchError(ErrPending))
		time.Sleep(1500 * time.Millisecond)
		Expect(settled(c, "edge", "b", slow(2))).To(Equal(2))
	})
})

var _ = Specify("a failure is an error and is tried again", func() {
	for message, f := range map[string]func() (int, error){
		"f failed: no":          func() (int, error) { return 7, errors.New("no") },
		"f panicked: boom":      func() (int, error) { panic("boom") },
		"f ended its goroutine": func() (int, error) { runtime.Goexit(); return 7, nil },
	} {
		withCalls(func(c *calls) {
			sound := func() (int, error) { return 1, nil }
			Expect(settled(c, "edge", "a", f)).Error().To(MatchError(message))
			Expect(settled(c, "edge", "a", sound)).Error().To(MatchError(message))
			time.Sleep(2 * time.Second)
			Expect(settled(c, "edge", "a", sound)).To(Equal(1))
		})
	}
})

var _ = Specify("hangs do not pile up", func() {
	withCalls(func(c *calls) {
		var started atomic.Int32
		release := make(chan struct{})
		hang := func() (int, error) { started.Add(1); <-release; return 1, nil }

		_, _ = settled(c, "edge", "a", hang)
		for round := range 5 {
			time.Sleep(2 * longestRetry)
			c.expire("edge")
			Expect(settled(c, "edge", fmt.Sprint(round), hang)).Error().To(MatchError("f has not returned within 30s"))
		}
		Expect(started.Load()).To(BeEquivalentTo(1))
		Expect(settled(c, "sound", "a", func() (int, error) { return 2, nil })).To(Equal(2))

		for cluster := range 200 {
			_, _ = settled(c, fmt.Sprint(cluster), "a", hang)
		}
		time.Sleep(10 * limit)
		Expect(settled(c, "199", "a", hang)).Error().To(MatchError(ContainSubstring("earlier calls have not returned")))
		Expect(started.Load()).To(BeNumerically("<", mostStuck+workers))

		close(release)
		time.Sleep(2 * longestRetry)
		Expect(settled(c, "199", "a", hang)).To(Equal(1))
		Expect(settled(c, "edge", "a", hang)).To(Equal(1))
	})
})
