package manager

import (
	"context"
	"slices"

	"github.com/berth-addon/berth/controllers"
	"github.com/berth-addon/berth/internal/goaddon"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

// Addon is something for a manager to serve. A mistake in it is reported by Add.
type Addon struct {
	// local is all that is known without the network.
	local *addon.Addon
	// load completes it, and is nil if nothing is missing.
	load func(context.Context) (*addon.Addon, error)
	// program is its Go code, if any.
	program *goaddon.Program
	err     error
}

// File is the addon at a path: a definition file, a chart folder, a .tgz or a folder of manifests.
func File(path string) Addon {
	return completing(source.Local(path))
}

// Define is the addon of a definition that is a Go value. APIVersion and Kind may be empty.
func Define(definition addon.Definition) Addon {
	return completing(source.Define(definition))
}

func completing(local *addon.Addon, err error) Addon {
	if err != nil || local.Content != nil {
		return Addon{local: local, err: err}
	}
	return Addon{local: local, load: func(ctx context.Context) (*addon.Addon, error) { return source.Complete(ctx, local) }}
}

// Loaded is an addon that has its content already, such as the one that volsync.New returns.
func Loaded(a *addon.Addon) Addon {
	return Addon{local: a}
}

// served adds the hub's leftovers to the addon's own. A remote source is loaded later, so that no other addon waits for it.
func (a Addon) served(leftovers []addon.Leftover) controllers.Served {
	extend := func(a *addon.Addon) *addon.Addon {
		extended := *a
		extended.Cleanup.Leftovers = slices.Concat(a.Cleanup.Leftovers, leftovers)
		return &extended
	}
	if a.load == nil {
		return controllers.Served{Addon: extend(a.local)}
	}
	load := func(ctx context.Context) (*addon.Addon, error) {
		loaded, err := a.load(ctx)
		if err != nil {
			return nil, err
		}
		return extend(loaded), nil
	}
	return controllers.Served{Addon: extend(a.local), Load: load, Pending: true}
}

// Name returns the addon's name, or "" if it has a mistake.
func (a Addon) Name() string {
	if a.err != nil || a.local == nil {
		return ""
	}
	return a.local.Name
}
