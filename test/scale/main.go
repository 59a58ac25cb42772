// Scale measures the manager on a lab hub with many clusters, and prints each phase beside the time
// that a bare client needs for the same writes. The clusters have no agents: the benchmark answers for them.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/berth-addon/berth/test/lab"
)

func main() {
	clusters := flag.Int("clusters", 300, "the size of the fleet")
	flag.Parse()
	if *clusters < 1 {
		fmt.Fprintln(os.Stderr, "scale: -clusters must be at least 1")
		os.Exit(2)
	}
	if err := run(*clusters, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

// run passes flags on to the manager.
func run(clusters int, flags []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	berth, err := lab.BuildBerth(ctx)
	if err != nil {
		return err
	}
	l, err := lab.Start(ctx, lab.Options{HubOnly: true})
	if err != nil {
		return err
	}
	defer l.Stop()
	// The watches end first, or they would complain of the hub's going.
	defer stop()
	f, err := newFleet(ctx, l, clusters)
	if err != nil {
		return fmt.Errorf("build the fleet: %w", err)
	}
	b := &bench{fleet: f, manager: manager{lab: l, berth: berth, flags: flags}}
	if err := b.manager.authorise(ctx); err != nil {
		return fmt.Errorf("give the manager an account: %w", err)
	}
	return b.run(ctx)
}
