// Command demo installs, moves, upgrades and removes addons on a local hub, and prints what the clusters say at each step.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/berth-addon/berth/test/demo/beacon"
	"github.com/berth-addon/berth/test/demo/greeter"
	"github.com/berth-addon/berth/test/lab"
)

// greeterDefinition is relative to the root of the checkout, where make runs the demo.
const greeterDefinition = "manifests/examples/greeter/addon.yaml"

func main() {
	keep := flag.Bool("keep", false, "leave the lab running until Ctrl-C, and print its kubeconfigs")
	flag.Parse()

	// The handler stays until the exit, so that a second Ctrl-C cannot cut the tidying up short.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	switch err := run(ctx, *keep); {
	case err == nil:
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "\nInterrupted. The lab has stopped.")
		os.Exit(1)
	default:
		fmt.Fprintln(os.Stderr, "The demo failed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, keep bool) error {
	if _, err := os.Stat(greeterDefinition); err != nil {
		return fmt.Errorf("run it from the root of Berth's checkout, or with make demo: %w", err)
	}
	berth, err := lab.BuildBerth(ctx)
	if err != nil {
		return err
	}
	fmt.Println("Starting a hub and a managed cluster: real etcd, kube-apiserver, kube-controller-manager and berth.")
	l, err := lab.Start(ctx, lab.Options{})
	if err != nil {
		return err
	}
	defer l.Stop()
	fmt.Println(standIns(l))

	webhooks, err := greeter.Start()
	if err != nil {
		return err
	}
	defer webhooks.Stop()
	charts, err := beacon.Serve(filepath.Join(l.Dir, "charts"))
	if err != nil {
		return err
	}
	defer charts.Close()
	manager, err := startManager(ctx, l, berth)
	if err != nil {
		return err
	}
	if err := tell(&stage{ctx: ctx, lab: l, berth: berth}, webhooks, charts.URL); err != nil {
		return fmt.Errorf("%w\nThe manager's log ends:\n%s", err, manager.Tail())
	}
	if keep {
		fmt.Printf("\nThe lab runs until Ctrl-C. Its logs are in %s.\n  hub:     export KUBECONFIG=%s\n  managed: export KUBECONFIG=%s\n",
			l.Dir, l.Hub.Kubeconfig, l.Managed.Kubeconfig)
		fmt.Println("In another terminal, with the hub's, try:\n  bin/berth plan -f manifests/examples/volsync/namespace.yaml\n  bin/berth status --watch")
		<-ctx.Done()
	}
	return nil
}

func standIns(l *lab.Lab) string {
	if l.RealOCM {
		return "OCM's own addon manager and work agent run. Stand-ins: OCM's webhooks and scheduler, the kubelet and the greeter's Pod. No container runs."
	}
	return "Stand-ins: OCM's addon manager, work agent, scheduler and webhooks, the kubelet and the greeter's Pod. No container runs."
}

func startManager(ctx context.Context, l *lab.Lab, berth string) (*lab.Process, error) {
	for _, verb := range [][]string{{"apply"}, {"wait", "--for=condition=Established"}} {
		if _, err := l.Hub.Kubectl(ctx, "", append(verb, "-f", definitionsCRD)...); err != nil {
			return nil, err
		}
	}
	l.Kubelet.SetBerth(berth)
	return l.Run("berth", []string{"POD_NAMESPACE=" + lab.HubNamespace}, berth, "controller", "--kubeconfig", l.Hub.Kubeconfig,
		"--addon", "volsync", "--addon", greeterDefinition, "--charts-dir=", "--health-probe-bind-address=0",
		// The lab's kubelet pulls nothing, and runs the local program in its place.
		"--sweep-image", "registry.test/berth:demo")
}
