package goaddon

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"
	"open-cluster-management.io/addon-framework/pkg/agent"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

// adapter serves an agent of the addon-framework.
type adapter struct {
	agent   agent.AgentAddon
	options agent.AgentAddonOptions
}

// ForAgent returns the addon that an agent of the addon-framework stands for, and its program.
func ForAgent(given agent.AgentAddon) (*addon.Addon, *Program, error) {
	if given == nil {
		return nil, nil, errors.New("the agent is nil")
	}
	a := adapter{agent: given, options: given.GetAgentAddonOptions()}
	name := a.options.AddonName
	if problems := validation.IsDNS1123Label(name); len(problems) > 0 {
		return nil, nil, fmt.Errorf("the agent's AddonName %q cannot be used: %s", name, problems[0])
	}
	kinds, types, err := ownKinds(a.options.SupportedConfigGVRs)
	if err = errors.Join(err, a.unsupported()); err != nil {
		return nil, nil, fmt.Errorf("addon %s: %w", name, err)
	}
	served := &addon.Addon{ConfigKinds: types, Definition: addon.Definition{
		APIVersion: addon.APIVersion, Kind: addon.Kind, Name: name, Namespace: home{}.namespaces(), Cleanup: addon.Cleanup{Policy: addon.IfCreatedAndUnused},
	}}
	// Many agents renew the framework's Lease whatever their prober.
	served.Cleanup.Leftovers = []addon.Leftover{{Group: "coordination.k8s.io", Kind: "Lease", Name: name}}
	switch prober := a.options.HealthProber; {
	case prober == nil && a.options.Registration == nil:
	case prober == nil || prober.Type == "" || prober.Type == agent.HealthProberTypeLease:
		served.Health = addon.FromLease
	case prober.Type == agent.HealthProberTypeNone:
		served.SetsAvailable = true
	}
	if a.options.Registration != nil {
		served.Registrar = &addon.Registrar{}
	}
	return served, &Program{kinds: kinds, complete: a.complete}, nil
}

func (a adapter) complete(c *calls, at site) (plan.Snapshot, error) {
	s := at.Snapshot
	s.Addon = new(*s.Addon)
	triggers, filterErr := a.triggers(c, at)
	if s.Addon.Registrar != nil {
		s.Addon.Registrar = a.registrar(c, at, triggers)
	}
	got, err := output{home: last[home](c, at.question(homeFunction))}, errUnasked
	if _, trouble := plan.Choose(s); trouble == nil {
		got, err = a.output(c, at, at.input(triggers, at.MCA.Status.Registrations))
	}
	got.furnish(s.Addon)
	if s.CodeErr = err; err == nil {
		got, err = a.recovered(c, at, s, got)
		got.furnish(s.Addon)
	}
	checked, checkErr := a.check(c, at, got)
	if errors.Is(errors.Join(filterErr, err, checkErr), ErrPending) {
		return s, ErrPending
	}
	s.Checked, s.CodeErr = checked, cmp.Or(filterErr, err, checkErr)
	return s, nil
}

// output returns the objects for the namespace that Berth chooses. That choice needs the addon's default, which
// only its code knows, and it also follows from the works. So the answer is checked against it.
func (a adapter) output(c *calls, at site, input string) (output, error) {
	found, err := ask(c, at.question(homeFunction), input, func(ctx context.Context, _ home, _ bool) (home, error) {
		return a.home(ctx, at)
	})
	at.Addon = new(*at.Addon)
	at.Addon.Namespace = found.namespaces()
	choice, trouble := plan.Choose(at.Snapshot)
	if err != nil || trouble != nil {
		return output{home: found}, cmp.Or(err, errUnasked)
	}
	got, err := ask(c, at.question("Manifests"), digestOf(input, found, choice.To.Namespace), func(ctx context.Context, earlier output, sameInput bool) (output, error) {
		return a.steadied(ctx, at, found, choice, earlier, sameInput)
	})
	got.home = found
	return got, err
}

// filtered counts the changes of a cluster that the addon's filter has let through.
type filtered struct {
	cluster *clusterv1.ManagedCluster
	passed  int
}

func (a adapter) triggers(c *calls, at site) (int, error) {
	filter := a.options.AgentDeployTriggerClusterFilter
	if filter == nil {
		return 0, nil
	}
	got, err := ask(c, at.question("AgentDeployTriggerClusterFilter"), at.cluster.ResourceVersion, func(_ context.Context, f filtered, sameInput bool) (filtered, error) {
		if f.cluster != nil && !sameInput && filter(f.cluster.DeepCopy(), at.cluster.DeepCopy()) {
			f.passed++
		}
		return filtered{at.cluster, f.passed}, nil
	})
	return got.passed, err
}
