package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"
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
	setup   setup
	manager manager
	bare    bare
}

// phase is timed until act returns, or until the manager rests if act only sets it off.
// Its CPU and requests are counted until the hub is quiet again.
type phase struct {
	name      string
	act       func(context.Context) error
	untilRest bool
	// limit does what the phase asks of the hub, with no manager. berths is true for a phase that no other manager has.
	limit  func(context.Context) error
	berths bool
}

func (b *bench) phases() []phase {
	command := func(stdin string, args ...string) func(context.Context) error {
		return func(ctx context.Context) error { return b.manager.command(ctx, stdin, args...) }
	}
	phases := []phase{
		{name: "install", act: b.install, limit: b.bare.install},
		{name: "edit a shared config", act: b.edit, limit: b.bare.assign},
		{name: "idle", act: func(ctx context.Context) error {
			return until(ctx, func() bool { return b.quietFor() > 10*time.Second })
		}},
		{name: "berth status", act: command("", "status"), limit: b.bare.get, berths: true},
		{name: "berth plan, a move", act: command(move, append([]string{"plan", "-f", "-"}, b.manager.addons...)...), limit: b.bare.get, berths: true},
		{name: "restart", act: func(context.Context) error { return b.manager.start() }, untilRest: true, limit: b.bare.list},
		{name: "one new cluster", act: b.addCluster},
	}
	return slices.DeleteFunc(phases, func(p phase) bool { return p.berths && b.setup.baseline != "" })
}

func (b *bench) run(ctx context.Context) (r result, err error) {
	b.bare.fleet, r.realOCM = b.fleet, b.RealOCM
	phases := b.phases()
	for _, p := range phases {
		f, err := b.measure(ctx, p)
		if err != nil {
			return r, fmt.Errorf("%s: %w", p.name, err)
		}
		fmt.Fprintf(os.Stderr, "  %s: %.1f s\n", p.name, f.seconds)
		r.phases = append(r.phases, f)
	}
	if err := b.manager.stop(); err != nil {
		return r, err
	}
	if r.storedKiB, err = b.bare.storedKiB(ctx); err != nil || b.setup.baseline != "" || b.setup.small > 0 {
		return r, err
	}
	// The install's goes last, since its works would slow the others down.
	for i, p := range slices.Backward(phases) {
		if r.phases[i].limit, err = b.limitOf(ctx, p); err != nil {
			return r, fmt.Errorf("%s without a manager: %w", p.name, err)
		}
	}
	return r, nil
}

func (b *bench) limitOf(ctx context.Context, p phase) (seconds float64, _ error) {
	if p.limit == nil {
		return 0, nil
	}
	if err := until(ctx, func() bool { return b.quietFor() > quiet }); err != nil {
		return 0, err
	}
	began := time.Now()
	err := p.limit(ctx)
	return time.Since(began).Seconds(), err
}

func (b *bench) measure(ctx context.Context, p phase) (figures, error) {
	if p.untilRest {
		if err := b.manager.stop(); err != nil {
			return figures{}, err
		}
	}
	before, err := b.manager.load(ctx)
	if err != nil {
		return figures{}, err
	}
	began, cpu := time.Now(), b.manager.cpu()
	if err := p.act(ctx); err != nil {
		return figures{}, err
	}
	ended := time.Now()
	rested, err := b.settle(ctx)
	if err != nil {
		return figures{}, err
	}
	if p.untilRest {
		ended = rested
	}
	after, err := b.manager.load(ctx)
	return figures{
		name: p.name, seconds: ended.Sub(began).Seconds(), cpu: (b.manager.cpu() - cpu).Seconds(), peakMiB: b.manager.peakMiB(),
		serverCPU: after.cpu - before.cpu, requests: after.requests - before.requests,
	}, err
}

// settle waits until the hub is quiet and the manager uses next to no CPU, and returns when it last did.
func (b *bench) settle(ctx context.Context) (time.Time, error) {
	busy, sampled, used := time.Now(), time.Now(), b.manager.cpu()
	err := until(ctx, func() bool {
		// An idle manager's timers would add up to any threshold, so it counts anew every half second.
		if now := b.manager.cpu(); now-used > 30*time.Millisecond {
			busy, sampled, used = time.Now(), time.Now(), now
		} else if time.Since(sampled) > time.Second/2 {
			sampled, used = time.Now(), now
		}
		return time.Since(busy) > quiet && b.quietFor() > quiet
	})
	return busy, err
}

func (b *bench) install(ctx context.Context) error {
	stop, err := b.bare.record(ctx)
	if err != nil {
		return err
	}
	defer stop()
	if err := b.manager.start(); err != nil {
		return err
	}
	return b.await(ctx, b.clusters, b.runs)
}

func (b *bench) edit(ctx context.Context) error {
	if err := b.configure(ctx, "after"); err != nil {
		return err
	}
	return b.await(ctx, b.clusters, b.runs)
}

func (b *bench) addCluster(ctx context.Context) error {
	if err := b.join(ctx, "newcomer"); err != nil {
		return err
	}
	return b.await(ctx, []string{"newcomer"}, b.runs)
}
