package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/pkg/addon"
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

// unknownAddonError is the name of an addon that the hub has no trace of.
type unknownAddonError string

func (e unknownAddonError) Error() string {
	return fmt.Sprintf("the hub has no addon %q; check the context, or list the addons with: kubectl get clustermanagementaddons", string(e))
}
