package node

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// criNamespace is containerd's namespace for Pods, and the parent of their cgroups.
const criNamespace = "k8s.io"

// cgroupParents finds that parent under cgroup v2, and in each hierarchy of v1.
func cgroupParents() []string {
	return append(glob("/sys/fs/cgroup", criNamespace), glob("/sys/fs/cgroup/*", criNamespace)...)
}

// removeCgroups removes the one thing that outlives the namespaces: the cgroups of the containers that were still running.
// It goes by containerd's own list, because the parents are shared with any other node on this machine.
func removeCgroups(dir string, parentsBefore []string) (errs error) {
	tasks := glob(dir, "node-*/containerd/io.containerd.runtime.v2.task", criNamespace, "*")
	for _, parent := range cgroupParents() {
		for _, task := range tasks {
			if err := os.Remove(filepath.Join(parent, filepath.Base(task))); !errors.Is(err, fs.ErrNotExist) {
				errs = errors.Join(errs, err)
			}
		}
		if !slices.Contains(parentsBefore, parent) {
			_ = os.Remove(parent) // It fails if someone else has begun to use it.
		}
	}
	return errs
}

func glob(pattern ...string) []string {
	paths, _ := filepath.Glob(filepath.Join(pattern...)) // It fails only for a malformed pattern.
	return paths
}
