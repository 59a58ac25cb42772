package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/test/lab"
)

const (
	pauseImage   = "lab.test/pause:1"
	startTimeout = 3 * time.Minute
	// hubControllers turn a Deployment into Pods that may call the API server. The lab's hub has no other use for them.
	hubControllers = "deployment,replicaset,serviceaccount,root-ca-cert-publisher"
)

// Node is a cluster's only node.
type Node struct {
	lab                *lab.Lab
	cluster            *lab.Cluster
	name, dir, address string
	processes          []*lab.Process
}

// Start returns once the Node is Ready. pause is a statically linked program that waits, for each Pod's sandbox.
// CNI_PATH names the folder of the CNI plugins, if that is not Debian's.
func Start(ctx context.Context, l *lab.Lab, cluster *lab.Cluster, pause string) (*Node, error) {
	if !isolated() || l.Kubelet != nil {
		return nil, errors.New("a node needs a process that Isolate has started, and a lab with RealNodes")
	}
	n := &Node{lab: l, cluster: cluster, name: "node-managed"}
	if cluster == l.Hub {
		n.name = "node-hub"
	}
	n.dir = filepath.Join(os.TempDir(), n.name)
	for _, step := range []func() error{
		func() error { return n.serveAPI(ctx) },
		n.writeConfigs,
		func() error { return n.run("containerd", "--config="+n.dir+"/containerd.toml") },
		func() error { return n.await(ctx, "containerd is not listening", n.listening) },
		func() error { return n.ImportProgram(pauseImage, pause) },
		n.startKubernetes,
		func() error { return n.await(ctx, "the Node is not Ready", n.ready) },
	} {
		if err := step(); err != nil {
			return nil, fmt.Errorf("start %s: %w\n%s", n.name, err, n.Logs())
		}
	}
	return n, nil
}

func (n *Node) socket() string { return "/run/" + n.name + "/containerd.sock" }

func (n *Node) writeConfigs() error {
	// Services have the first /24 of the cluster's range.
	subnet := strings.TrimSuffix(n.address, ".0.1") + ".1.0/24"
	err := os.MkdirAll(n.dir+"/cni", 0o755)
	for file, format := range configs {
		text := fmt.Appendf(nil, format, n.name, n.dir, cmp.Or(os.Getenv("CNI_PATH"), "/usr/lib/cni"), subnet)
		err = errors.Join(err, os.WriteFile(filepath.Join(n.dir, file), text, 0o644))
	}
	return err
}

func (n *Node) startKubernetes() error {
	kubeconfig := "--kubeconfig=" + n.cluster.Kubeconfig
	err := errors.Join(
		n.run("kube-scheduler", kubeconfig, "--leader-elect=false", "--secure-port=0"),
		n.run("kubelet", kubeconfig, "--config="+n.dir+"/kubelet.yaml", "--root-dir="+n.dir+"/kubelet", "--cert-dir="+n.dir+"/pki",
			"--hostname-override="+n.name, "--node-ip="+n.address))
	if err != nil || n.cluster != n.lab.Hub {
		return err
	}
	return n.run("kube-controller-manager", kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers="+hubControllers, "--root-ca-file="+n.cluster.Config.CAFile)
}

func (n *Node) run(program string, args ...string) error {
	p, err := n.lab.Run(n.name+"-"+program, nil, program, args...)
	if err == nil {
		n.processes = append(n.processes, p)
	}
	return err
}

func (n *Node) await(ctx context.Context, complaint string, done func(context.Context) bool) error {
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, startTimeout, true, func(ctx context.Context) (bool, error) {
		for _, p := range n.processes {
			select {
			case <-p.Done():
				return false, errors.Join(errors.New("a program has exited"), p.Wait())
			default:
			}
		}
		return done(ctx), nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", complaint, err)
	}
	return nil
}

func (n *Node) listening(context.Context) bool {
	_, err := os.Stat(n.socket())
	return err == nil
}

func (n *Node) ready(ctx context.Context) bool {
	var node corev1.Node
	return n.cluster.Client.Get(ctx, client.ObjectKey{Name: n.name}, &node) == nil &&
		slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
}

// Logs returns the end of each of the node's own logs, and all that its containers have written.
func (n *Node) Logs() string {
	var logs []string
	for _, p := range n.processes {
		logs = append(logs, p.Tail())
	}
	for _, path := range glob(n.dir, "logs/*/*/*.log") {
		text, _ := os.ReadFile(path) // The kubelet may have removed it.
		logs = append(logs, path+":\n"+string(text))
	}
	return strings.Join(logs, "\n\n")
}
