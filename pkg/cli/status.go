package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/plan"
)

type statusFlags struct {
	installationFlags
	output          outputFlag
	problems, watch bool
}

// statusReport is what status prints as JSON or YAML. The summary also counts what --problems hides.
type statusReport struct {
	Summary  map[plan.State]int `json:"summary"`
	Items    []fleet.Row        `json:"items"`
	Rollouts []fleet.Rollout    `json:"rollouts,omitempty"`

	addons []string
}

func newStatus(connection *connection) *cobra.Command {
	f := &statusFlags{}
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how each cluster's addons are doing, where they run and who chose that",
		Long: "Status lists every installation with its version, what is under way, and how far each placement's rollout has got.\n" +
			"It exits 1 if any is Degraded.",
		Example: `  berth status

  # Only what needs attention, in production
  berth status --problems -l env=prod

  # Follow a move
  berth status --addon volsync --watch`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkNames(cmd, "cluster"); err != nil {
				return err
			}
			query, err := f.query()
			if err != nil {
				return err
			}
			return f.run(cmd, connection, query)
		},
	}
	f.bind(cmd, connection, "only this cluster")
	flags := cmd.Flags()
	flags.BoolVar(&f.problems, "problems", false, "only the installations that are not Available or have a problem")
	flags.BoolVarP(&f.watch, "watch", "w", false, "keep printing each row that changes")
	f.output.bind(cmd, wideFormat)
	return cmd
}

func (f *statusFlags) run(cmd *cobra.Command, connection *connection, query reader.Query) error {
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	done := connection.progress(cmd)
	client, err := connection.reader(ctx)
	var changes <-chan struct{}
	if err == nil && f.watch {
		// Watching starts first, so that nothing is missed between the two.
		changes, err = client.Changes(ctx, f.selector.selector != nil)
	}
	var report statusReport
	read := func() (statusReport, error) { return f.read(ctx, client, query) }
	if err == nil {
		report, err = read()
	}
	done()
	if err != nil {
		return err
	}
	view := &statusView{flags: f, table: table{screen: newScreen(cmd.OutOrStdout())}}
	if f.watch {
		return view.follow(cmd, report, changes, read)
	}
	if err = view.print(report); err == nil && report.Summary[plan.Degraded] > 0 {
		return errFindings
	}
	return err
}

func (f *statusFlags) read(ctx context.Context, client reader.Reader, query reader.Query) (statusReport, error) {
	survey, addons, err := client.Survey(ctx, query)
	if err != nil {
		return statusReport{}, err
	}
	if err := client.SurveyDecisions(ctx, survey); err != nil {
		return statusReport{}, err
	}
	if survey.DefinedIn != "" {
		if _, err := client.SurveyRevisions(ctx, survey, survey.DefinedIn); err != nil {
			return statusReport{}, err
		}
	}
	report := reportOf(survey.Status(addons, f.selector.selector))
	report.Rollouts = survey.Rollouts(report.Items)
	for _, name := range addons {
		if !query.Discover && !survey.Knows(name) {
			return report, unknownAddonError(name)
		}
	}
	return report, markUnserved(ctx, client, survey, report.Items)
}

func reportOf(rows []fleet.Row) statusReport {
	report := statusReport{Summary: map[plan.State]int{}, Items: rows}
	for _, row := range rows {
		report.Summary[row.State]++
		report.addons = append(report.addons, row.Addon)
	}
	slices.Sort(report.addons)
	report.addons = slices.Compact(report.addons)
	return report
}
