package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/volsync"
)

// installationFlags say which installations status and retry are about.
type installationFlags struct {
	addons   []string
	cluster  string
	selector selectorFlag
}

func (f *installationFlags) bind(cmd *cobra.Command, connection *connection, clusterUsage string) {
	cmd.Flags().StringArrayVar(&f.addons, "addon", nil, "an addon's name or path; may be repeated (default: volsync, and every addon that Berth has installed)")
	cmd.Flags().StringVar(&f.cluster, "cluster", "", clusterUsage)
	f.selector.bind(cmd)
	complete(cmd, "cluster", connection.completeClusters)
}

// query needs only the addons' names, so it fetches no chart.
func (f *installationFlags) query() (reader.Query, error) {
	if len(f.addons) == 0 {
		return reader.Query{Addons: []string{volsync.Name}, Discover: true, Cluster: f.cluster}, nil
	}
	q := reader.Query{Cluster: f.cluster}
	for _, name := range f.addons {
		if _, err := os.Stat(name); err == nil && name != volsync.Name {
			definition, err := source.Describe(name)
			if err != nil {
				return reader.Query{}, err
			}
			name = definition.Name
		} else if len(validation.IsDNS1123Label(name)) > 0 {
			return reader.Query{}, fmt.Errorf("unknown addon %q; give its name on the hub, or the path of its definition", name)
		}
		if !slices.Contains(q.Addons, name) {
			q.Addons = append(q.Addons, name)
		}
	}
	return q, nil
}
