package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/volsync"
)

// namesHubAddon reports whether an argument can only be the name of an addon on the hub.
func namesHubAddon(name string) bool {
	_, err := os.Stat(name)
	return name != volsync.Name && errors.Is(err, fs.ErrNotExist) && len(validation.IsDNS1123Label(name)) == 0
}

func byName(name string) *addon.Addon {
	return &addon.Addon{Definition: addon.Definition{Name: name}}
}

// onlyNamed reports whether the addon came from byName. Any other has a default namespace.
func onlyNamed(a *addon.Addon) bool {
	return a.Namespace.Default == ""
}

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

// addonAt loads the addon of a path or a name.
func (c *connection) addonAt(cmd *cobra.Command, pathOrName string) (*addon.Addon, error) {
	if namesHubAddon(pathOrName) {
		return c.addonNamed(cmd, pathOrName)
	}
	defer progress(cmd, "Loading the addon")()
	return (&addonFlags{}).load(cmd.Context(), pathOrName)
}

// addonNamed loads the current revision of an addon on the hub.
func (c *connection) addonNamed(cmd *cobra.Command, name string) (*addon.Addon, error) {
	hub, err := c.definitions(cmd)
	if err != nil {
		return nil, fmt.Errorf("unknown addon %q: there is no such file or folder, and the hub cannot be asked: %w", name, err)
	}
	return hub.loadCurrent(cmd, name)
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
