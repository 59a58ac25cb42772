package manager

import (
	"context"
	"errors"
	"slices"

	"github.com/berth-addon/berth/controllers"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

// Addon is something for a manager to serve. A mistake in it is reported by Add.
type Addon struct {
	// local is all that is known without the network.
	local *addon.Addon
	// load completes it, and is nil if nothing is missing.
	load func(context.Context) (*addon.Addon, error)
	err  error
}

// File is the addon at a path: a definition file, a chart folder, a .tgz or a folder of manifests.
func File(path string) Addon {
	definition, err := source.Describe(path)
	return Addon{local: &addon.Addon{Definition: definition}, err: err,
		load: func(ctx context.Context) (*addon.Addon, error) { return source.Load(ctx, path) }}
}

// Loaded is an addon that has its content already, such as the one that volsync.New returns.
func Loaded(a *addon.Addon) Addon {
	return Addon{local: a}
}

// served loads the addon, and adds the hub's leftovers to its own. One whose source is unreachable is served without its content.
func (a Addon) served(ctx context.Context, leftovers []addon.Leftover) (controllers.Served, error) {
	extend := func(a *addon.Addon) *addon.Addon {
		extended := *a
		extended.Cleanup.Leftovers = slices.Concat(a.Cleanup.Leftovers, leftovers)
		return &extended
	}
	if a.load == nil {
		return controllers.Served{Addon: extend(a.local)}, nil
	}
	load := func(ctx context.Context) (*addon.Addon, error) {
		loaded, err := a.load(ctx)
		if err != nil {
			return nil, err
		}
		return extend(loaded), nil
	}
	loaded, err := load(ctx)
	if errors.Is(err, source.ErrUnreachable) {
		return controllers.Served{Addon: extend(a.local), Err: err, Load: load}, nil
	}
	return controllers.Served{Addon: loaded, Load: load}, err
}

// Name returns the addon's name, or "" if it has a mistake.
func (a Addon) Name() string {
	if a.err != nil || a.local == nil {
		return ""
	}
	return a.local.Name
}
