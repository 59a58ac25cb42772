package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	loopback     = "127.0.0.1"
	pollInterval = 50 * time.Millisecond
	portAttempts = 5
)

// frugal spares CPU, which is what limits the tests: a server collects garbage seldom, and wakes no second thread for a request.
var frugal = []string{"GOGC=400", "GOMEMLIMIT=768MiB", "GOMAXPROCS=1"}

var errPortTaken = errors.New("another program took the port")

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// freePort picks below the range of outgoing connections, which could take the port while its server restarts.
func freePort() (port int, err error) {
	for range 100 {
		port = 20000 + rand.IntN(12000)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address(port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, fmt.Errorf("find a free loopback port: %w", err)
}

// onFreePort calls start again with another port when someone else bound the first before start could.
func onFreePort(start func(port int) error) error {
	for attempt := 1; ; attempt++ {
		port, err := freePort()
		if err != nil {
			return err
		}
		if err := start(port); !errors.Is(err, errPortTaken) || attempt == portAttempts {
			return err
		}
	}
}

// serve runs a server and waits for it. ready must tell this server from another lab's on the same port.
func (l *Lab) serve(ctx context.Context, name string, ready func(context.Context) error, program string, args ...string) (*Process, error) {
	var env []string
	if !l.options.StockServers {
		env = frugal
	}
	p, err := l.Run(name, env, program, args...)
	if err != nil {
		return nil, err
	}
	if err := awaitProcess(ctx, p, ready); err != nil {
		p.Kill()
		if strings.Contains(p.Log(), "address already in use") {
			err = errPortTaken
		}
		return nil, fmt.Errorf("%s: %w; its log ends:\n%s", name, err, p.Tail())
	}
	return p, nil
}

func awaitProcess(ctx context.Context, p *Process, ready func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-p.Done():
			cancel(errors.New("exited before it was ready"))
		case <-ctx.Done():
		}
	}()
	return until(ctx, ready)
}

// until repeats check until it succeeds. When ctx ends first, the error says what was still wrong.
func until(ctx context.Context, check func(context.Context) error) error {
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}

// answers returns a check that a request gets status 200 and a body that contains want.
func answers(client *http.Client, method, url, want string) func(context.Context) error {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, method, url, nil)
		if err != nil {
			return err
		}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			return fmt.Errorf("%s answered %s: %s", url, response.Status, body)
		}
		return nil
	}
}
