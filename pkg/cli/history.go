package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/pkg/fleet"
)

// historyReport is what history prints as JSON or YAML.
type historyReport struct {
	Addon     string               `json:"addon"`
	Revisions []fleet.HistoryEntry `json:"revisions"`
}

func newHistory(connection *connection) *cobra.Command {
	var output outputFlag
	var managerNamespace string
	cmd := &cobra.Command{
		Use:               "history NAME",
		Short:             "List an addon's revisions, and the clusters that run each",
		Long:              "History lists what each spec of the addon's AddonDefinitions was resolved to. It needs the right to list the manager's Secrets.",
		Example:           "  berth history keda",
		Args:              cobra.MatchAll(cobra.ExactArgs(1), addonNameFirst),
		ValidArgsFunction: connection.completeDefined,
		RunE: func(cmd *cobra.Command, args []string) error {
			hub, err := connection.history(cmd, args[0], managerNamespace)
			if err != nil {
				return err
			}
			report := historyReport{Addon: args[0], Revisions: hub.History(args[0])}
			if output.structured() {
				return output.encode(cmd.OutOrStdout(), report)
			}
			return report.print(newScreen(cmd.OutOrStdout()), output.format == wideFormat)
		},
	}
	bindManagerNamespace(cmd, &managerNamespace)
	output.bind(cmd, wideFormat)
	return cmd
}

// history reads an addon, and fails unless it has all of its revisions.
func (c *connection) history(cmd *cobra.Command, name, managerNamespace string) (*hubView, error) {
	if err := checkNames(cmd, "manager-namespace"); err != nil {
		return nil, err
	}
	defer c.progress(cmd)()
	hub, err := c.view(cmd, reader.Query{Addons: []string{name}}, managerNamespace)
	if err != nil {
		return nil, err
	}
	entries := hub.History(name)
	switch {
	case hub.sources.Unread != nil:
		return nil, hub.sources.Unread
	case len(entries) > 0 && !entries[0].Created.IsZero():
		return hub, nil
	case !hub.Knows(name):
		return nil, unknownAddonError(name)
	case len(hub.DefinitionsOf(name)) == 0:
		return nil, fmt.Errorf("%s has no AddonDefinition, and so no revisions; if it was deleted, give --manager-namespace, and if the addon is served by --addon, change the manager's flags", name)
	}
	return nil, fmt.Errorf("no revision of %s is stored yet; see why with: kubectl get addondefinitions -o wide", name)
}

func (r historyReport) print(s *screen, wide bool) error {
	list, header := lister(wide), cells("REVISION", "DEFINITION", "VERSION", "CREATED", "STATE", "CLUSTERS")
	if wide {
		header = append(header, span{text: "DIGEST"})
	}
	rows := [][]span{header}
	for _, e := range r.Revisions {
		var state []string
		if e.Current {
			state = append(state, "current")
		}
		if len(e.Failed) > 0 {
			state = append(state, "failed on "+list(e.Failed))
		}
		row := cells(strconv.FormatInt(e.Revision, 10), e.Definition, cmp.Or(e.Version, "-"), e.Created.Format(time.RFC3339),
			cmp.Or(strings.Join(state, ", "), "-"), cmp.Or(list(e.Clusters), "-"), e.Digest)
		rows = append(rows, row[:len(header)])
	}
	(&table{screen: s}).print(rows)
	return s.err
}
