package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/berth-addon/berth/test/lab"
)

const (
	manyAddons = 20
	sizeFactor = 10
)

// setup is a fleet and the manager that serves it.
type setup struct {
	clusters int
	// small is how many copies of testdata/small each cluster has. With none it has VolSync.
	small int
	// ownValues puts the cluster's name into its values, so that no two share a render.
	ownValues bool
	// baseline is the manager's program, unless that is Berth. flags are Berth's.
	baseline string
	flags    []string
}

// setupsFor returns what is to be measured, and then what that is compared with.
func setupsFor(clusters int, baseline, compare string, flags []string) ([]setup, error) {
	first, second := setup{clusters: clusters, flags: flags, small: 1}, setup{clusters: clusters, flags: flags, small: 1}
	switch {
	case compare == "" && baseline == "":
		first.small, second = 0, setup{}
	case compare == "":
		first.small, second = 0, setup{clusters: clusters, baseline: baseline}
	case baseline != "":
		return nil, fmt.Errorf("-baseline serves only VolSync, so it cannot go with -compare %s", compare)
	case compare == "values":
		second.ownValues = true
	case compare == "addons":
		second.clusters, second.small = clusters/manyAddons, manyAddons
	case compare == "size":
		first.clusters /= sizeFactor
	default:
		return nil, fmt.Errorf("-compare is %q, and must be values, addons or size", compare)
	}
	setups := []setup{first, second}
	if compare+baseline == "" {
		setups = setups[:1]
	}
	for _, s := range setups {
		if s.clusters < 1 {
			return nil, fmt.Errorf("-clusters %d leaves a fleet with no cluster", clusters)
		}
	}
	return setups, nil
}

func (s setup) String() string {
	what := "VolSync"
	switch {
	case s.ownValues:
		what = "a small addon with values for each cluster"
	case s.small == 1:
		what = "a small addon"
	case s.small > 1:
		what = fmt.Sprintf("%d small addons", s.small)
	}
	return fmt.Sprintf("%s serving %s on %d clusters", filepath.Base(cmp.Or(s.baseline, "Berth")), what, s.clusters)
}

func (s setup) addons() []string {
	if s.small == 0 {
		return []string{"volsync"}
	}
	names := make([]string, s.small)
	for n := range names {
		names[n] = fmt.Sprintf("small-%02d", n)
	}
	return names
}

// addonFlags writes the definitions of the small addons, and returns the flags that name them.
func (s setup) addonFlags(dir string) (flags []string, _ error) {
	chart, err := filepath.Abs("test/scale/testdata/small")
	if err != nil {
		return nil, err
	}
	for _, name := range s.addons()[:s.small] {
		text := fmt.Sprintf("apiVersion: berth.dev/v1alpha1\nkind: AddonDefinition\nname: %s\nsource: {chart: %q}\n", name, chart)
		if s.ownValues {
			text += "facts: [{path: cluster, from: Name}]\n"
		}
		path := filepath.Join(dir, name+".yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, err
		}
		flags = append(flags, "--addon="+path)
	}
	return flags, nil
}

// measure runs every phase on a new hub.
func (s setup) measure(ctx context.Context, berth string) (result, error) {
	l, err := lab.Start(ctx, lab.Options{HubOnly: true, StockServers: true})
	if err != nil {
		return result{}, err
	}
	defer l.Stop()
	// The watches end first, or they would complain of the hub's going.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b := &bench{setup: s, manager: manager{lab: l, program: cmp.Or(s.baseline, berth), flags: s.flags}}
	if b.fleet, err = newFleet(ctx, l, s); err != nil {
		return result{}, fmt.Errorf("build the fleet: %w", err)
	}
	if b.manager.addons, err = s.addonFlags(l.Dir); err != nil {
		return result{}, err
	}
	if err := b.manager.authorise(ctx); err != nil {
		return result{}, fmt.Errorf("give the manager an account: %w", err)
	}
	return b.run(ctx)
}
