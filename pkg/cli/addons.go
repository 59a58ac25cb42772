package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manager"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/volsync"
)

// defaultChartsDir is where ACM's image keeps VolSync's official charts.
const defaultChartsDir = "/helmcharts"

// addonFlags are the flags that say which addons a command is about.
type addonFlags struct {
	names     []string
	chartsDir string
}

func (f *addonFlags) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.names, "addon", []string{volsync.Name}, "volsync, or the path of an addon definition, a chart or a manifest folder")
	flags.StringVar(&f.chartsDir, "charts-dir", defaultChartsDir, "a folder with VolSync's official charts, as KEY/volsync; the default is used if it exists")
}

// toServe returns the addons for a manager, which fetches remote sources itself.
func (f *addonFlags) toServe(ctx context.Context) ([]manager.Addon, error) {
	var addons []manager.Addon
	for _, name := range f.names {
		if _, err := os.Stat(name); name != volsync.Name && err == nil {
			addons = append(addons, manager.File(name))
			continue
		}
		loaded, err := f.load(ctx, name)
		if err != nil {
			return nil, err
		}
		addons = append(addons, manager.Loaded(loaded))
	}
	return addons, nil
}

func errTwice(name string) error {
	return usagef("two addons are named %s; give --addon once for each, and a name of its own in its definition", name)
}

func (f *addonFlags) load(ctx context.Context, name string) (*addon.Addon, error) {
	if name == volsync.Name {
		official, err := f.officialCharts()
		if err != nil {
			return nil, err
		}
		return volsync.New(official)
	}
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("unknown addon %q: there is no such file or folder, and only %s is built in; give the path of its definition, chart or manifest folder",
			name, volsync.Name)
	}
	return source.Load(ctx, name)
}

func (f *addonFlags) officialCharts() (map[string]volsync.Chart, error) {
	keys, err := os.ReadDir(f.chartsDir)
	if f.chartsDir == "" || f.chartsDir == defaultChartsDir && errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read --charts-dir: %w", err)
	}
	charts := map[string]volsync.Chart{}
	for _, key := range keys {
		folder := filepath.Join(f.chartsDir, key.Name())
		if _, err := os.Stat(filepath.Join(folder, volsync.Name)); err != nil {
			continue
		}
		var chart volsync.Chart
		if chart.Content, err = source.Chart(filepath.Join(folder, volsync.Name)); err != nil {
			return nil, fmt.Errorf("load chart key %s of --charts-dir: %w", key.Name(), err)
		}
		if chart.Images, err = os.ReadFile(filepath.Join(folder, "images.yaml")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("load chart key %s of --charts-dir: %w", key.Name(), err)
		}
		charts[key.Name()] = chart
	}
	if len(charts) == 0 && f.chartsDir != defaultChartsDir {
		return nil, fmt.Errorf("--charts-dir %s holds no chart; it needs folders such as stable-0.16/%s", f.chartsDir, volsync.Name)
	}
	return charts, nil
}
