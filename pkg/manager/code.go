package manager

import (
	"cmp"
	"context"
	"io/fs"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"open-cluster-management.io/addon-framework/pkg/agent"

	"github.com/berth-addon/berth/internal/goaddon"
	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

// Installation is one addon on one cluster: its Cluster, its ManagedClusterAddOn as Addon, the Namespace that
// Berth has chosen, and the Configs of the addon's own kinds. The function that gets it may modify it.
type Installation = goaddon.Installation

// ValuesFunc returns a chart's values for one installation, over the definition's. It may do I/O, and runs for several
// clusters at once. An error, a panic or a hang makes that installation Degraded, and changes nothing there.
type ValuesFunc func(context.Context, Installation) (map[string]any, error)

// Chart is the addon of a chart among the files, such as an embed.FS. The definition's Source.Chart is the chart's
// folder there, or empty for their root. values may be nil. configKinds are the kinds of config that it reads.
func Chart(definition addon.Definition, files fs.FS, values ValuesFunc, configKinds ...schema.GroupVersionResource) Addon {
	local, err := source.Embedded(definition, files)
	if err != nil || values == nil && len(configKinds) == 0 {
		return Addon{local: local, err: err}
	}
	program, err := goaddon.ForChart(local, goaddon.ValuesFunc(values), configKinds)
	return Addon{local: local, program: program, err: err}
}

// Agent is an addon that was written for the addon-framework. Add refuses one with an option that Berth does not support.
func Agent(a agent.AgentAddon) Addon {
	local, program, err := goaddon.ForAgent(a)
	return Addon{local: local, program: program, err: err}
}

// AddAgent is Add of Agent, under the name that it has in the addon-framework's manager.
func (m *Manager) AddAgent(a agent.AgentAddon) error {
	return m.Add(Agent(a))
}

// Trigger has an addon's Go functions called again for a cluster. Use it when something has changed that they
// read and Berth does not watch. It returns at once.
func (m *Manager) Trigger(cluster, addon string) {
	m.code.Trigger(cluster, addon)
}

// runner returns nil if no addon has Go code, which then costs no watch.
func (m *Manager) runner(config *rest.Config) (_ *goaddon.Runner, err error) {
	m.code.Programs, m.code.Limit = map[string]*goaddon.Program{}, cmp.Or(m.options.CallTimeout, DefaultCallTimeout)
	for _, a := range m.addons {
		if a.program != nil {
			m.code.Programs[a.local.Name] = a.program
		}
	}
	if len(m.code.Programs) == 0 {
		return nil, nil
	}
	m.code.Clients, err = hubapi.New(config)
	return &m.code, err
}
