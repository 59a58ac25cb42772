package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/berth-addon/berth/controllers"
	"github.com/berth-addon/berth/pkg/addon"
)

// leftoverFlag holds the leftovers that the hub's owner names for every addon.
type leftoverFlag []addon.Leftover

func (f *leftoverFlag) Type() string { return "GROUP/KIND/NAME" }

func (f *leftoverFlag) String() string {
	texts := make([]string, len(*f))
	for i, leftover := range *f {
		texts[i] = leftover.Group + "/" + leftover.Kind + "/" + leftover.Name
	}
	return strings.Join(texts, ",")
}

func (f *leftoverFlag) Set(text string) error {
	leftover, err := addon.ParseLeftover(text)
	if err == nil {
		*f = append(*f, leftover)
	}
	return err
}

// addTo adds the leftovers to each addon's own, also when its source is loaded later.
func (f leftoverFlag) addTo(addons []controllers.Served) []controllers.Served {
	extended := make([]controllers.Served, len(addons))
	for i, served := range addons {
		extended[i] = served
		extended[i].Addon = f.extend(served.Addon)
		extended[i].Load = func(ctx context.Context) (*addon.Addon, error) {
			loaded, err := served.Load(ctx)
			if err != nil {
				return nil, err
			}
			return f.extend(loaded), nil
		}
	}
	return extended
}

func (f leftoverFlag) extend(a *addon.Addon) *addon.Addon {
	extended := *a
	extended.Cleanup.Leftovers = slices.Concat(a.Cleanup.Leftovers, f)
	return &extended
}
