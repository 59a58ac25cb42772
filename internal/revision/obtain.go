package revision

import (
	"context"
	"fmt"
	"slices"

	"github.com/berth-addon/berth/pkg/addon"
)

// maxArchive bounds what one revision takes of the hub's etcd.
const maxArchive = 8 << 20

// Fetch downloads a chart's archive.
type Fetch func(context.Context, addon.Source) ([]byte, error)

// Pin is what a spec was resolved to before. The zero value pins nothing.
type Pin struct {
	Version, Digest string
}

// Obtain resolves a spec that is not stored. earlier are the addon's revisions, the oldest first. If one of this
// definition has the same source its chart is used again, so that an edit of a value upgrades nothing.
func (s Store) Obtain(ctx context.Context, r Revision, earlier []Revision, pin Pin, fetch Fetch) (Resolved, error) {
	return r.resolveWith(ctx, func(ctx context.Context, source addon.Source) ([]byte, error) {
		for _, other := range slices.Backward(earlier) {
			if other.Definition != r.Definition || pin.Digest != "" && pin.Digest != other.Digest {
				continue
			}
			if spec, err := other.Parse(); err == nil && spec.Source == source {
				return s.archiveOf(ctx, other)
			}
		}
		return pin.fetch(ctx, source, fetch)
	})
}

func (p Pin) fetch(ctx context.Context, source addon.Source, fetch Fetch) ([]byte, error) {
	if source.Version != "" && p.Version != "" {
		source.Version = p.Version
	}
	archive, err := fetch(ctx, source)
	switch {
	case err != nil:
		return nil, err
	case len(archive) > maxArchive:
		return nil, fmt.Errorf("the chart's archive is larger than the limit of %d MiB for the hub; serve it with --addon", maxArchive>>20)
	case p.Digest != "" && digestOf(archive) != p.Digest:
		return nil, fmt.Errorf("the stored chart is gone, and the source now has the digest %s in place of %s; edit the spec to accept that", digestOf(archive), p.Digest)
	}
	return archive, nil
}
