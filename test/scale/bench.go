package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// quiet is how long nothing must happen for a phase to have settled. Postponed statuses follow within three seconds.
const quiet = 5 * time.Second

const move = `apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnDeploymentConfig
metadata: {namespace: open-cluster-management, name: fleet}
spec: {agentInstallNamespace: backup, nodePlacement: {nodeSelector: {bench: after}}}
`

type bench struct {
	*fleet
	manager manager
}

// phase is timed until act returns, or until the manager rests if act only sets it off.
// Its CPU and requests are counted until the hub is quiet again.
type phase struct {
	name      string
	act       func(context.Context) error
	untilRest bool
	bare      func(*bare, context.Context) error

	took, bareTook, cpu time.Duration
	requests, peakMiB   int
}

func (b *bench) phases() []*phase {
	command := func(stdin string, args ...string) func(context.Context) error {
		return func(ctx context.Context) error { return b.manager.command(ctx, stdin, args...) }
	}
	return []*phase{
		{name: "install", act: b.install, bare: (*bare).install},
		{name: "edit a shared config", act: b.edit, bare: (*bare).edit},
		{name: "idle", act: func(ctx context.Context) error {
			return until(ctx, func() bool { return b.quietFor() > 10*time.Second })
		}},
		{name: "berth status", act: command("", "status")},
		{name: "berth plan, a move", act: command(move, "plan", "-f", "-")},
		{name: "restart", act: func(context.Context) error { return b.manager.start() }, untilRest: true, bare: (*bare).restart},
		{name: "one new cluster", act: b.addCluster},
	}
}

func (b *bench) run(ctx context.Context) error {
	phases := b.phases()
	for _, p := range phases {
		fmt.Fprintln(os.Stderr, "Measuring:", p.name)
		if err := b.measure(ctx, p); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	if err := b.manager.stop(); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Measuring: the bare client")
	limit, err := newBare(ctx, b.fleet)
	if err != nil {
		return err
	}
	for _, p := range phases {
		if p.bare == nil {
			continue
		}
		began := time.Now()
		if err := p.bare(limit, ctx); err != nil {
			return fmt.Errorf("%s by a bare client: %w", p.name, err)
		}
		p.bareTook = time.Since(began)
	}
	stored, err := limit.stored()
	if err != nil {
		return err
	}
	return b.print(phases, stored)
}

func (b *bench) measure(ctx context.Context, p *phase) error {
	if p.untilRest {
		if err := b.manager.stop(); err != nil {
			return err
		}
	}
	before, err := b.manager.requests(ctx)
	if err != nil {
		return err
	}
	began, cpu := time.Now(), b.manager.cpu()
	if err := p.act(ctx); err != nil {
		return err
	}
	p.took = time.Since(began)
	rested, err := b.settle(ctx)
	if err != nil {
		return err
	}
	if p.untilRest {
		p.took = rested.Sub(began)
	}
	after, err := b.manager.requests(ctx)
	p.cpu, p.requests, p.peakMiB = b.manager.cpu()-cpu, after-before, b.manager.peakMiB()
	return err
}

// settle waits until the hub is quiet and the manager uses next to no CPU, and returns when it last did.
func (b *bench) settle(ctx context.Context) (time.Time, error) {
	busy, used := time.Now(), b.manager.cpu()
	err := until(ctx, func() bool {
		if now := b.manager.cpu(); now-used > 30*time.Millisecond {
			busy, used = time.Now(), now
		}
		return time.Since(busy) > quiet && b.quietFor() > quiet
	})
	return busy, err
}

func (b *bench) install(ctx context.Context) error {
	if err := b.manager.start(); err != nil {
		return err
	}
	return b.await(ctx, b.clusters, b.runs(1))
}

func (b *bench) edit(ctx context.Context) error {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"nodePlacement":{"nodeSelector":{"bench":"after"}}}}`))
	if err := b.Hub.Client.Patch(ctx, sharedConfig(""), patch); err != nil {
		return err
	}
	return b.await(ctx, b.clusters, b.runs(2))
}

func (b *bench) addCluster(ctx context.Context) error {
	if err := b.join(ctx, "newcomer"); err != nil {
		return err
	}
	return b.await(ctx, []string{"newcomer"}, b.runs(1))
}

func (b *bench) print(phases []*phase, stored int) error {
	manager := "the stand-in for OCM's addon manager"
	if b.RealOCM {
		manager = "OCM's own addon manager"
	}
	fmt.Printf("%d clusters, %s, %d KiB of works per cluster\n\n", len(b.clusters), manager, stored>>10)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PHASE\tSECONDS\tBARE CLIENT\tRATIO\tMANAGER CPU\tREQUESTS\tPEAK MiB")
	for _, p := range phases {
		limit := "-\t-"
		if p.bare != nil {
			limit = fmt.Sprintf("%.1f\t%.1f", p.bareTook.Seconds(), p.took.Seconds()/p.bareTook.Seconds())
		}
		fmt.Fprintf(table, "%s\t%.1f\t%s\t%.1f\t%d\t%d\n", p.name, p.took.Seconds(), limit, p.cpu.Seconds(), p.requests, p.peakMiB)
	}
	return table.Flush()
}
