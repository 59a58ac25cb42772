package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/volsync"
)

// changes returns one for each addon that the plan is about, and never none.
func (f *planFlags) changes(cmd *cobra.Command, now time.Time) ([]fleet.Change, error) {
	named, err := f.named(cmd)
	if err != nil {
		return nil, err
	}
	files, err := f.files.hubObjects(cmd)
	if err != nil {
		return nil, err
	}
	hub, err := f.read(cmd, named, files)
	if err != nil {
		return nil, err
	}
	after, err := f.applied(hub, files)
	if err != nil {
		return nil, err
	}
	changes, err := f.covered(cmd, named, files, hub, after, now)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		if err := f.complete(cmd, hub, after, c, now); err != nil {
			return nil, err
		}
	}
	// The hub now has what the addons read, which the files may edit too.
	if after, err = f.applied(hub, files); err != nil {
		return nil, err
	}
	for i := range changes {
		changes[i].Before, changes[i].After = hub.Hub, after.Hub
	}
	warn(cmd, append(hub.Warnings, after.Warnings...)...)
	return changes, nil
}

// named loads the addons of --addon.
func (f *planFlags) named(cmd *cobra.Command) (named []*addon.Addon, _ error) {
	for _, name := range f.addons.names {
		a, err := f.load(cmd, name)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(named, func(other *addon.Addon) bool { return other.Name == a.Name }) {
			return nil, errTwice(a.Name)
		}
		named = append(named, a)
	}
	return named, nil
}

func (f *planFlags) read(cmd *cobra.Command, named []*addon.Addon, files *emulator.Files) (*hubView, error) {
	q := reader.Query{
		Addons: files.Addons(), Cluster: f.cluster, Bodies: !f.uninstall,
		Discover: !f.uninstall && (len(f.files.paths) > 0 || !cmd.Flag("addon").Changed),
	}
	for _, a := range named {
		q.Addons = append(q.Addons, a.Name)
	}
	q.Addons = slices.Compact(slices.Sorted(slices.Values(q.Addons)))
	return f.survey(cmd, q, true)
}

func (f *planFlags) applied(hub *hubView, files *emulator.Files) (*emulator.Store, error) {
	namespace, _, err := f.connection.loader().Namespace()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	return hub.Applied(files, namespace, f.managerNamespace)
}

// covered returns the changes of the addons that were asked for, and then of those that the files concern.
// With neither, it is those of every addon whose source is at hand.
func (f *planFlags) covered(cmd *cobra.Command, named []*addon.Addon, files *emulator.Files, hub *hubView, after *emulator.Store, now time.Time) ([]fleet.Change, error) {
	changeOf := func(a *addon.Addon) fleet.Change {
		return fleet.Change{
			Addon: a, Unloaded: onlyNamed(a), Before: hub.Hub, After: after.Hub,
			Uninstall: f.uninstall, Cluster: f.cluster, Selector: f.selector.selector, Diff: f.diff,
		}
	}
	asked, edits := cmd.Flag("addon").Changed || f.uninstall, len(f.files.paths) > 0
	var changes []fleet.Change
	for _, a := range named {
		if asked && !after.Knows(a.Name) {
			return nil, unknownAddonError(a.Name)
		}
		if c := changeOf(a); asked || after.Knows(a.Name) && (!edits || slices.Contains(files.Addons(), a.Name) || c.Concerns(now)) {
			changes = append(changes, c)
		}
	}
	for _, name := range hub.addons {
		if f.uninstall || !after.Knows(name) || slices.ContainsFunc(named, func(a *addon.Addon) bool { return a.Name == name }) {
			continue
		}
		a, err := f.builtInOrNamed(cmd, name)
		if err != nil {
			return nil, err
		}
		if c := changeOf(a); slices.Contains(files.Addons(), name) || edits && c.Concerns(now) || !edits && len(after.DefinitionsOf(name)) > 0 {
			changes = append(changes, c)
		}
	}
	switch {
	case len(changes) > 0:
		return changes, nil
	case !slices.ContainsFunc(hub.addons, after.Knows) || !edits:
		return nil, unknownAddonError(named[0].Name)
	}
	// An edit that concerns no addon is shown by VolSync.
	return []fleet.Change{changeOf(named[0])}, nil
}

// builtInOrNamed never takes a name from the hub for a path.
func (f *planFlags) builtInOrNamed(cmd *cobra.Command, name string) (*addon.Addon, error) {
	if name == volsync.Name {
		return f.addons.load(cmd.Context(), name)
	}
	return byName(name), nil
}

// complete loads the revisions that the change's clusters get, and adds to the hub what those read.
func (f *planFlags) complete(cmd *cobra.Command, hub *hubView, after *emulator.Store, c fleet.Change, now time.Time) error {
	defer progress(cmd, "Loading "+c.Addon.Name)()
	needed, running := c.Revisions(now)
	for _, id := range needed {
		a, err := hub.sources.Load(cmd.Context(), after, id)
		if _, stored := hub.Revisions[id]; stored && err != nil {
			// The manager has this one, so the trouble is the command's and no cluster's.
			return err
		}
		hub.Loaded[id] = fleet.Loaded{Addon: a, Err: err}
	}
	for _, id := range running {
		// Only an uninstall and the hiding of old passwords ask for these, and both can do without.
		if _, asked := hub.Loaded[id]; !asked && hub.sources.Unread == nil {
			a, _ := hub.sources.Load(cmd.Context(), hub.Store, id)
			hub.Loaded[id] = fleet.Loaded{Addon: a}
		}
	}
	if len(needed) > 0 && !c.Unloaded && c.Addon.Name != volsync.Name {
		hub.Warnings = append(hub.Warnings, fmt.Sprintf("Clusters that are assigned an AddonDefinition of %s run that, and not --addon. Give an edited one with -f.", c.Addon.Name))
	}
	return f.surveyInputs(cmd, hub, c.Addon, needed)
}
