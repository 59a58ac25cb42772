package cli

import (
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
)

const progressInterval = 200 * time.Millisecond

// progress shows on a terminal what the command is waiting for, until the result is called.
func progress(cmd *cobra.Command, text string) (done func()) {
	return progressOf(cmd, text, func() string { return "" })
}

// progressOf also keeps showing how far that has got.
func progressOf(cmd *cobra.Command, text string, soFar func() string) (done func()) {
	return newScreen(cmd.ErrOrStderr()).progress(text, soFar)
}

func (s *screen) progress(text string, soFar func() string) (done func()) {
	if !s.terminal {
		return func() {}
	}
	const erase = "\r\x1b[K"
	s.write(text + "...")
	stop, ticker := make(chan struct{}), time.NewTicker(progressInterval)
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-ticker.C:
				s.write(erase + text + "... " + soFar())
			}
		}
	})
	return func() {
		close(stop)
		drawing.Wait()
		s.write(erase)
	}
}

// progress counts bytes, since the longest lists come in one piece.
func (c *connection) progress(cmd *cobra.Command) (done func()) {
	return progressOf(cmd, "Reading the hub", func() string { return fmt.Sprintf("%.1f MiB", float64(c.received.Load())/(1<<20)) })
}

// meter adds up the size of the responses.
type meter struct {
	next  http.RoundTripper
	total *atomic.Int64
}

func (m meter) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := m.next.RoundTrip(request)
	if err == nil {
		response.Body = meteredBody{response.Body, m.total}
	}
	return response, err
}

type meteredBody struct {
	io.ReadCloser
	total *atomic.Int64
}

func (b meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.total.Add(int64(n))
	return n, err
}
