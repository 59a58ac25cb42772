package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/manager"
)

// subject is the flags that say what render, explain and plan are about.
type subject struct {
	connection *connection
	addons     addonFlags
	files      fileFlag
	cluster    string
	// managerNamespace is where the addon's ConfigMaps are.
	managerNamespace string
}

func (s *subject) bind(cmd *cobra.Command, filesHold, clusterUsage string) {
	s.addons.bind(cmd.Flags())
	s.files.bind(cmd, filesHold)
	cmd.Flags().StringVar(&s.cluster, "cluster", "", clusterUsage)
	cmd.Flags().StringVar(&s.managerNamespace, "manager-namespace", manager.OwnNamespace(), "the manager's namespace on the hub, which holds the image-manifest ConfigMaps")
	complete(cmd, "cluster", s.connection.completeClusters)
}

// addon checks the flags, and loads the one addon that they name.
func (s *subject) addon(cmd *cobra.Command) (*addon.Addon, error) {
	if len(s.addons.names) != 1 {
		return nil, usagef("%s is about one addon; give --addon once", cmd.Name())
	}
	if err := checkNames(cmd, "cluster", "manager-namespace"); err != nil {
		return nil, err
	}
	defer progress(cmd, "Loading the addon")()
	return s.addons.load(cmd.Context(), s.addons.names[0])
}

// installation reads the files, or the hub when there are none and a cluster is named.
func (s *subject) installation(cmd *cobra.Command) (fleet.Case, error) {
	a, err := s.addon(cmd)
	if err != nil {
		return fleet.Case{}, err
	}
	var c fleet.Case
	if len(s.files.paths) > 0 || s.cluster == "" {
		c, err = s.fromFiles(cmd, a)
	} else {
		c, err = s.fromHub(cmd, a)
	}
	warn(cmd, c.Warnings...)
	return c, err
}

func (s *subject) fromFiles(cmd *cobra.Command, a *addon.Addon) (fleet.Case, error) {
	files, err := s.files.hubObjects(cmd)
	if err != nil {
		return fleet.Case{}, err
	}
	survey, err := files.Survey()
	if err != nil {
		return fleet.Case{}, err
	}
	cluster, candidates := s.cluster, survey.Candidates(a.Name)
	switch {
	case len(candidates) == 0:
	case cluster == "" && len(candidates) > 1:
		return fleet.Case{}, usagef("the files are about %s (%s); choose one with --cluster", count(len(candidates), "cluster"), few(candidates))
	case cluster == "":
		cluster = candidates[0]
	case !slices.Contains(candidates, cluster) && survey.Clusters[cluster] == nil:
		return fleet.Case{}, fmt.Errorf("the files have no cluster %q, only %s; leave out -f to ask the hub", cluster, few(candidates))
	}
	return survey.Assume(a, cluster)
}

func (s *subject) fromHub(cmd *cobra.Command, a *addon.Addon) (fleet.Case, error) {
	survey, err := s.survey(cmd, a, false)
	if err != nil {
		return fleet.Case{}, err
	}
	warn(cmd, survey.Warnings...)
	return survey.Live(a, s.cluster), nil
}

// survey reads all that planning for the addon needs.
func (s *subject) survey(cmd *cobra.Command, a *addon.Addon, bodies bool) (*emulator.Store, error) {
	defer progress(cmd, "Reading the hub")()
	client, err := s.connection.reader(cmd.Context())
	if err != nil {
		return nil, err
	}
	survey, _, err := client.Survey(cmd.Context(), reader.Query{Addons: []string{a.Name}, Cluster: s.cluster, Bodies: bodies})
	if err != nil {
		return nil, err
	}
	return survey, client.SurveyConfiguration(cmd.Context(), survey, a, s.managerNamespace)
}
