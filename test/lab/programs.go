package lab

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/berth-addon/berth/test/lab/internal/process"
)

// Process is a program started by Run.
type Process = process.Process

// Run starts a program that is killed when the lab stops. Its output goes to <name>.log in Dir.
// It gets this process's environment without the proxy and in-cluster settings, and then env.
func (l *Lab) Run(name string, env []string, program string, args ...string) (*Process, error) {
	p, err := process.Start(l.logPath(name), append(localEnv(), env...), program, args...)
	if err != nil {
		return nil, err
	}
	l.onStop(p.Kill)
	return p, nil
}

// localEnv drops what would lead a child off this machine: an API server
// would send webhook calls to a proxy, and a client could find the cluster that runs the tests.
func localEnv() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return name == "HTTP_PROXY" || name == "HTTPS_PROXY" || name == "ALL_PROXY" ||
			strings.HasPrefix(name, "KUBERNETES_SERVICE_")
	})
}

// BuildBerth returns the path of the berth program: BERTH_BIN if set, else a fresh build of this checkout.
func BuildBerth(ctx context.Context) (string, error) {
	if path := os.Getenv("BERTH_BIN"); path != "" {
		return filepath.Abs(path)
	}
	root, err := moduleDir(ctx, "github.com/berth-addon/berth")
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	// One place per checkout lets go skip the link when nothing has changed, and leaves nothing to remove.
	path := filepath.Join(cache, "berth-lab", fmt.Sprintf("%.6x", sha256.Sum256([]byte(root))), "berth")
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", path, "./cmd/berth")
	build.Dir = root
	if _, err := output(build); err != nil {
		return "", err
	}
	return path, nil
}

func moduleDir(ctx context.Context, module string) (string, error) {
	out, err := output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module))
	if err != nil {
		return "", fmt.Errorf("find module %s; run the lab from inside Berth's checkout: %w", module, err)
	}
	return strings.TrimSpace(out), nil
}

// output returns the command's standard output. Its standard error goes into the error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

func findPrograms(ocmBin string) error {
	var missing []string
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"} {
		if _, err := exec.LookPath(name); err != nil {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the lab cannot start without %s on PATH; add them, or go through make, which finds them",
			strings.Join(missing, ", "))
	}
	if ocmBin == "" {
		return nil
	}
	for _, name := range []string{"addon", "work"} {
		if _, err := exec.LookPath(filepath.Join(ocmBin, name)); err != nil {
			return fmt.Errorf("OCM_BIN must name a folder with OCM's addon and work programs; unset it to use the stand-ins: %w", err)
		}
	}
	return nil
}
