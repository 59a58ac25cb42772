package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/internal/revision"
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
	cmd.Flag("addon").Usage = "volsync, the name of an addon on the hub, or the path of an addon definition, a chart or a manifest folder"
	s.files.bind(cmd, filesHold)
	cmd.Flags().StringVar(&s.cluster, "cluster", "", clusterUsage)
	bindManagerNamespace(cmd, &s.managerNamespace)
	complete(cmd, "cluster", s.connection.completeClusters)
}

func bindManagerNamespace(cmd *cobra.Command, namespace *string) {
	cmd.Flags().StringVar(namespace, "manager-namespace", manager.OwnNamespace(), "the manager's namespace on the hub, which holds the revisions, values and the image-manifest ConfigMaps")
}

// load returns an addon that has only its name if it is neither built in nor a path, and so may be the hub's.
func (s *subject) load(cmd *cobra.Command, name string) (*addon.Addon, error) {
	if err := checkNames(cmd, "cluster", "manager-namespace"); err != nil {
		return nil, err
	}
	if namesHubAddon(name) {
		return byName(name), nil
	}
	defer progress(cmd, "Loading the addon")()
	return s.addons.load(cmd.Context(), name)
}

// installation reads the files, or the hub when there are none and a cluster is named.
func (s *subject) installation(cmd *cobra.Command) (fleet.Case, error) {
	if len(s.addons.names) != 1 {
		return fleet.Case{}, usagef("%s is about one addon; give --addon once", cmd.Name())
	}
	a, err := s.load(cmd, s.addons.names[0])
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
	return c, cmp.Or(err, c.SourceErr)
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
	if names := files.Addons(); !cmd.Flag("addon").Changed && len(names) == 1 && len(survey.DefinitionsOf(names[0])) > 0 {
		a = byName(names[0])
	}
	cluster, err := s.clusterAmong(survey, a.Name)
	if err != nil {
		return fleet.Case{}, err
	}
	view, id := &hubView{Store: survey}, survey.Settles(a, cmp.Or(cluster, fleet.AssumedCluster))
	switch _, given := survey.Definitions[id.Definition]; {
	case given:
		a, err = view.load(cmd, id)
	case onlyNamed(a) && len(survey.DefinitionsOf(a.Name)) > 0:
		a, err = view.loadCurrent(cmd, a.Name)
	case onlyNamed(a):
		a, err = s.connection.addonNamed(cmd, a.Name)
	}
	if err != nil {
		return fleet.Case{}, err
	}
	survey.Sources.ManagerNamespace = s.managerNamespace
	return survey.Assume(a, cluster)
}

// clusterAmong returns the cluster that the files are about, or "" if they name none.
func (s *subject) clusterAmong(survey *emulator.Store, addonName string) (string, error) {
	switch cluster, candidates := s.cluster, survey.Candidates(addonName); {
	case len(candidates) == 0:
	case cluster == "" && len(candidates) > 1:
		return "", usagef("the files are about %s (%s); choose one with --cluster", count(len(candidates), "cluster"), few(candidates))
	case cluster == "":
		return candidates[0], nil
	case !slices.Contains(candidates, cluster) && survey.Clusters[cluster] == nil:
		return "", fmt.Errorf("the files have no cluster %q, only %s; leave out -f to ask the hub", cluster, few(candidates))
	}
	return s.cluster, nil
}

func (s *subject) fromHub(cmd *cobra.Command, a *addon.Addon) (fleet.Case, error) {
	hub, err := s.survey(cmd, reader.Query{Addons: []string{a.Name}, Cluster: s.cluster}, false)
	if err != nil {
		return fleet.Case{}, err
	}
	if _, applied := hub.Progress(a.Name, s.cluster); applied.Definition == "" && len(hub.DefinitionsOf(a.Name)) > 0 {
		// A newcomer gets the last good revision if the current one has failed elsewhere.
		if err := hub.client.SurveyFailures(cmd.Context(), hub.Store, a.Name); err != nil {
			return fleet.Case{}, err
		}
	}
	id := hub.Assigned(a, s.cluster)
	if id.Hash == "" {
		id = hub.Settles(a, s.cluster)
	}
	switch {
	case id.Definition != "":
		a, err = hub.load(cmd, id)
	case onlyNamed(a):
		a, err = hub.loadCurrent(cmd, a.Name)
	}
	if err == nil {
		err = s.surveyInputs(cmd, hub, a, nil)
	}
	if err != nil {
		return fleet.Case{}, err
	}
	warn(cmd, hub.Warnings...)
	return hub.Live(a, s.cluster), nil
}

// survey reads all that planning needs, but for what an addon itself reads.
func (s *subject) survey(cmd *cobra.Command, q reader.Query, placements bool) (*hubView, error) {
	defer s.connection.progress(cmd)()
	hub, err := s.connection.view(cmd, q, s.managerNamespace)
	if err == nil && !cmd.Flag("manager-namespace").Changed {
		s.managerNamespace = cmp.Or(hub.DefinedIn, s.managerNamespace)
	}
	if err == nil {
		err = hub.client.SurveyConfiguration(cmd.Context(), hub.Store)
	}
	if err == nil && placements {
		err = hub.client.SurveyPlacements(cmd.Context(), hub.Store, q)
	}
	return hub, err
}

// surveyInputs adds what the addon and these revisions of it read.
func (s *subject) surveyInputs(cmd *cobra.Command, hub *hubView, a *addon.Addon, revisions []revision.ID) error {
	err := hub.client.SurveyAddon(cmd.Context(), hub.Store, a, s.managerNamespace)
	for _, id := range revisions {
		if loaded := hub.Loaded[id].Addon; err == nil && loaded != nil {
			err = hub.client.SurveyAddon(cmd.Context(), hub.Store, loaded, s.managerNamespace)
		}
	}
	return err
}
