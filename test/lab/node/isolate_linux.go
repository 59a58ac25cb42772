package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
)

// isolatedVariable tells the second process from the first.
const isolatedVariable = "BERTH_LAB_ISOLATED"

func isolated() bool { return os.Getenv(isolatedVariable) != "" && os.Getpid() == 1 }

// Isolate starts this program again in network, mount and PID namespaces of its own, calls run there, and returns its
// exit status. However run ends, the kernel then takes away every process, mount and network device that it made.
func Isolate(run func() int) (int, error) {
	if isolated() {
		if err := coverHost(); err != nil {
			return 1, err
		}
		return run(), nil
	}
	dir, err := os.MkdirTemp("", "berth-node-")
	if err != nil {
		return 1, err
	}
	before := cgroupParents()
	status, err := runAgain(dir)
	return status, errors.Join(err, removeCgroups(dir, before), os.RemoveAll(dir))
}

func runAgain(dir string) (int, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// Linux sends the parent-death signal when the forking thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1", "TMPDIR="+dir)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// For Unshareflags, unlike Cloneflags, Go also stops mounts from propagating to the host.
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNET, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
	}
	if err := cmd.Start(); err != nil {
		return 1, fmt.Errorf("make namespaces for the nodes, which takes root: %w", err)
	}
	if cmd.Wait() != nil {
		return 1, nil // It has said why.
	}
	return 0, nil
}

// kernelSettings are those that a kubelet sets, for the whole machine, unless it reads these values.
var kernelSettings = map[string]string{
	"vm/overcommit_memory": "1", "vm/panic_on_oom": "0", "kernel/panic": "10", "kernel/panic_on_oops": "1",
	"kernel/keys/root_maxkeys": "1000000", "kernel/keys/root_maxbytes": "25000000",
}

// coverHost mounts something over each place of the host to which a node writes and which no setting can move.
func coverHost() error {
	err := errors.Join(
		mount("proc", "/proc", "proc", 0, ""),
		mount("tmpfs", "/run", "tmpfs", 0, ""),
		mount("tmpfs", "/var/log", "tmpfs", 0, ""),
	)
	if err != nil {
		return err
	}
	return errors.Join(
		// The checkout may be below /var/lib, so that must stay readable.
		os.MkdirAll("/run/lib/upper", 0o755), os.MkdirAll("/run/lib/work", 0o755),
		mount("overlay", "/var/lib", "overlay", 0, "lowerdir=/var/lib,upperdir=/run/lib/upper,workdir=/run/lib/work"),
		coverKernelSettings(),
		command("ip", "link", "set", "lo", "up"),
	)
}

// coverKernelSettings also makes the others read-only, so that a kubelet which wants one more fails instead of setting it.
func coverKernelSettings() (err error) {
	for _, dir := range []string{"/proc/sys/vm", "/proc/sys/kernel"} {
		err = errors.Join(err, mount(dir, dir, "", syscall.MS_BIND, ""), mount("", dir, "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	}
	for setting, value := range kernelSettings {
		file := filepath.Join("/run", filepath.Base(setting))
		err = errors.Join(err, os.WriteFile(file, []byte(value), 0o644), mount(file, "/proc/sys/"+setting, "", syscall.MS_BIND, ""))
	}
	return err
}

func mount(source, target, kind string, flags uintptr, data string) error {
	if err := syscall.Mount(source, target, kind, flags, data); err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}

func command(program string, args ...string) error {
	cmd := exec.Command(program, args...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, out)
	}
	return nil
}
