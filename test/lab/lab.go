// Package lab runs an OCM hub and one managed cluster on this machine, for tests, the demo and benchmarks.
//
// Both are a real kube-apiserver and kube-controller-manager on a shared etcd, so defaulting, RBAC, Pod security,
// garbage collection and namespace deletion are the real thing. OCM's addon manager and work agent are stand-ins,
// unless OCM_BIN names a folder with OCM's own addon and work programs. So is the kubelet, unless package node runs
// real ones. OCM's webhooks always are: their server cannot be told to listen on loopback only.
//
// Without real nodes a lab needs no root, and several can run at once. It must be started from inside
// this Go module, where it finds OCM's CRDs.
package lab

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	// ClusterName is the managed cluster's name on the hub.
	ClusterName = "cluster1"
	// HubNamespace exists on the hub, for managers and shared configuration.
	HubNamespace = "open-cluster-management"
	// AddonNamespace exists on the managed cluster, as the klusterlet would see to.
	AddonNamespace = "open-cluster-management-agent-addon"

	startTimeout = 5 * time.Minute
)

// Options choose what a lab holds. The zero value gives a hub and a managed cluster.
type Options struct {
	// HubOnly leaves out the managed cluster. No cluster is registered, and Managed and Kubelet are nil.
	HubOnly bool
	// RealNodes prepares both clusters for package node, in place of the Kubelet, which is then nil.
	RealNodes bool
	// StockServers lets the servers use cores and memory as on a real hub. A benchmark needs that, and so does a large fleet.
	StockServers bool
	// Dir takes the logs and kubeconfigs, and is kept. If empty, a temporary folder is used and Stop removes it.
	Dir string
	// EvictAfter is how long the work agent keeps the objects of a work that has vanished from the hub.
	// Zero means OCM's 60 minutes.
	EvictAfter time.Duration
}

// Lab is a running hub and managed cluster.
type Lab struct {
	Hub     *Cluster
	Managed *Cluster
	Kubelet *Kubelet
	// RealOCM says that OCM's own addon manager and work agent run in place of the stand-ins.
	RealOCM bool
	// Dir holds the logs and kubeconfigs.
	Dir string

	options Options
	ocmBin  string
	keys    keys
	etcdURL string

	mu       sync.Mutex
	cleanups []func()
	stopped  bool
	logNames map[string]int

	agentMu   sync.Mutex
	stopAgent func()
	// trailingSlash is on the hub's URL, as the work agent has it.
	trailingSlash bool
}

// Start returns once the lab is ready for use. ctx bounds the start only: the lab runs until Stop.
func Start(ctx context.Context, options Options) (*Lab, error) {
	// Without a logger controller-runtime prints a stack trace. One that the caller has already set stays.
	ctrllog.SetLogger(logr.Discard())

	ocmBin := os.Getenv("OCM_BIN")
	if err := findPrograms(ocmBin); err != nil {
		return nil, err
	}
	if options.EvictAfter == 0 {
		options.EvictAfter = time.Hour
	}
	l := &Lab{RealOCM: ocmBin != "", options: options, ocmBin: ocmBin, logNames: map[string]int{}}

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := l.start(ctx); err != nil {
		l.Stop()
		return nil, fmt.Errorf("start the lab: %w", err)
	}
	return l, nil
}

func (l *Lab) start(ctx context.Context) (err error) {
	if err := l.makeDir(); err != nil {
		return err
	}
	if l.keys, err = writeKeys(l.Dir); err != nil {
		return err
	}
	if err := l.startEtcd(ctx); err != nil {
		return err
	}
	clusters, clustersCtx := errgroup.WithContext(ctx)
	clusters.Go(func() error { return l.startHub(clustersCtx) })
	if l.options.HubOnly {
		return clusters.Wait()
	}
	clusters.Go(func() error { return l.startManaged(clustersCtx) })
	if err := clusters.Wait(); err != nil {
		return err
	}
	if err := l.Register(ctx, ClusterName, nil); err != nil {
		return err
	}
	return l.StartWorkAgent(ctx)
}

func (l *Lab) makeDir() (err error) {
	dir := l.options.Dir
	if dir == "" {
		if dir, err = l.tempDir("berth-lab-"); err != nil {
			return err
		}
	}
	if l.Dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	return os.MkdirAll(l.Dir, 0o700)
}

func (l *Lab) tempDir(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err == nil {
		l.onStop(func() { _ = os.RemoveAll(dir) })
	}
	return dir, err
}

// Stop ends everything that the lab started, the programs given to Run included. It may be called twice.
func (l *Lab) Stop() {
	l.mu.Lock()
	cleanups := l.cleanups
	l.cleanups, l.stopped = nil, true
	l.mu.Unlock()

	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}

// onStop runs cleanup at once if the lab has stopped, so that a start that races with Stop leaves nothing behind.
func (l *Lab) onStop(cleanup func()) {
	l.mu.Lock()
	stopped := l.stopped
	if !stopped {
		l.cleanups = append(l.cleanups, cleanup)
	}
	l.mu.Unlock()

	if stopped {
		cleanup()
	}
}

// logPath numbers repeated names, so that a restart does not overwrite the log of the run before.
func (l *Lab) logPath(name string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.logNames[name]++
	if n := l.logNames[name]; n > 1 {
		name = fmt.Sprintf("%s.%d", name, n)
	}
	return filepath.Join(l.Dir, name+".log")
}
