// Package process runs child programs that do not outlive their parent.
package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// stopGrace is how long a program may take over SIGTERM, as for a Pod.
const stopGrace = 30 * time.Second

// Process is a program whose output goes to a log file.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	done    chan struct{}
	exit    error
}

// Start runs program with exactly the environment env, replacing the file logPath with its output.
func Start(logPath string, env []string, program string, args ...string) (*Process, error) {
	log, err := os.Create(logPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	cmd := exec.Command(program, args...)
	cmd.Env = append([]string{}, env...) // A nil Env would inherit ours.
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = dieWithParent()

	p := &Process{cmd: cmd, logPath: logPath, done: make(chan struct{})}
	started := make(chan error)
	go p.supervise(started)
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", program, err)
	}
	return p, nil
}

func (p *Process) supervise(started chan<- error) {
	// Linux sends the parent-death signal when the forking thread ends, and Go may end any thread that we do not hold.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.done)

	err := p.cmd.Start()
	started <- err
	if err == nil {
		p.exit = p.cmd.Wait()
	}
}

// Pid returns the process ID.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed once the program has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the program has exited and returns its exit error.
func (p *Process) Wait() error {
	<-p.done
	return p.exit
}

// Stop sends SIGTERM, waits and returns the exit error. A program that is still there after 30 seconds is killed.
func (p *Process) Stop() error {
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	select {
	case <-p.done:
		return p.exit
	case <-time.After(stopGrace):
		p.Kill()
		return fmt.Errorf("%s ignored SIGTERM for %s and was killed", p.cmd.Path, stopGrace)
	}
}

// Kill sends SIGKILL and waits.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only when the program has already exited.
	<-p.done
}

// Log returns all that the program has written so far.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// Tail returns the end of the log, for error messages.
func (p *Process) Tail() string {
	lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return strings.Join(lines[max(0, len(lines)-15):], "\n")
}
