package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/fleet"
)

// hubView is what a command has read of a hub, or of files that stand for one.
type hubView struct {
	*emulator.Store
	client  reader.Reader
	sources reader.Sources
	// addons are those that were read.
	addons []string
}

// view reads the query's addons with their revisions.
func (c *connection) view(cmd *cobra.Command, q reader.Query, managerNamespace string) (*hubView, error) {
	client, err := c.reader(cmd.Context())
	if err != nil {
		return nil, err
	}
	hub := &hubView{client: client}
	if hub.Store, hub.addons, err = client.Survey(cmd.Context(), q); err != nil {
		return nil, err
	}
	hub.sources, err = client.SurveyRevisions(cmd.Context(), hub.Store, managerNamespace)
	return hub, err
}

// definitions reads only those and their revisions.
func (c *connection) definitions(cmd *cobra.Command) (*hubView, error) {
	hub := &hubView{Store: emulator.NewStore()}
	var err error
	if hub.client, err = c.reader(cmd.Context()); err == nil {
		err = hub.client.SurveyDefinitions(cmd.Context(), hub.Store)
	}
	if err == nil && hub.DefinedIn != "" {
		hub.sources, err = hub.client.SurveyRevisions(cmd.Context(), hub.Store, hub.DefinedIn)
	}
	return hub, err
}

func (v *hubView) load(cmd *cobra.Command, id revision.ID) (*addon.Addon, error) {
	defer progress(cmd, "Loading the addon")()
	a, err := v.sources.Load(cmd.Context(), v.Store, id)
	v.Loaded[id] = fleet.Loaded{Addon: a, Err: err}
	return a, err
}

// loadCurrent loads the AddonDefinition of that name, or else the only one of the addon of that name.
func (v *hubView) loadCurrent(cmd *cobra.Command, name string) (*addon.Addon, error) {
	switch names := v.DefinitionsOf(name); {
	case len(names) == 1:
		name = names[0]
	case len(names) > 1 && !slices.Contains(names, name):
		return nil, fmt.Errorf("%s has the AddonDefinitions %s; name one of those, or a cluster that runs it", name, few(names))
	}
	current, exists := v.Definitions[name]
	if !exists {
		return nil, fmt.Errorf("unknown addon %q: there is no such file or folder, and no AddonDefinition of it that you may list; "+
			"if the manager serves it by --addon, give the same path", name)
	}
	return v.load(cmd, current.ID)
}
