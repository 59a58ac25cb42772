package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/volsync"
)

var (
	states       = []plan.State{plan.Available, plan.Progressing, plan.Degraded, plan.Unknown, plan.Removing}
	stateColours = map[plan.State]colour{plan.Available: green, plan.Degraded: red, plan.Progressing: yellow, plan.Unknown: yellow}
)

type statusFlags struct {
	addons          []string
	cluster         string
	selector        selectorFlag
	output          outputFlag
	problems, watch bool
}

// statusReport is what status prints as JSON or YAML. The summary also counts what --problems hides.
type statusReport struct {
	Summary map[plan.State]int `json:"summary"`
	Items   []fleet.Row        `json:"items"`

	addons []string
}

func newStatus(connection *connection) *cobra.Command {
	f := &statusFlags{}
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how each cluster's agent is doing, where it runs and who chose that",
		Long:  "Status lists every installation, with the moves, takeovers and cleanups that are under way. It exits 1 if any is Degraded.",
		Example: `  berth status

  # Only what needs attention, in production
  berth status --problems -l env=prod

  # Follow a move
  berth status --addon volsync --watch`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("cluster") {
				if err := checkName("cluster", f.cluster); err != nil {
					return err
				}
			}
			query, err := f.query()
			if err != nil {
				return err
			}
			return f.run(cmd, connection, query)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.addons, "addon", nil, "an addon's name or path; may be repeated (default: volsync, and every addon that Berth has installed)")
	flags.StringVar(&f.cluster, "cluster", "", "only this cluster")
	flags.BoolVar(&f.problems, "problems", false, "only the installations that are not Available or have a problem")
	flags.BoolVarP(&f.watch, "watch", "w", false, "keep printing each row that changes")
	f.selector.bind(cmd)
	f.output.bind(cmd, wideFormat)
	complete(cmd, "cluster", connection.completeClusters)
	return cmd
}

// query needs only the addons' names, so it fetches no chart.
func (f *statusFlags) query() (hub.Query, error) {
	if len(f.addons) == 0 {
		return hub.Query{Addons: []string{volsync.Name}, Discover: true, Cluster: f.cluster}, nil
	}
	q := hub.Query{Cluster: f.cluster}
	for _, name := range f.addons {
		if _, err := os.Stat(name); err == nil && name != volsync.Name {
			definition, err := source.Describe(name)
			if err != nil {
				return hub.Query{}, err
			}
			name = definition.Name
		} else if len(validation.IsDNS1123Label(name)) > 0 {
			return hub.Query{}, fmt.Errorf("unknown addon %q; give its name on the hub, or the path of its definition", name)
		}
		if !slices.Contains(q.Addons, name) {
			q.Addons = append(q.Addons, name)
		}
	}
	return q, nil
}

func (f *statusFlags) run(cmd *cobra.Command, connection *connection, query hub.Query) error {
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	done := progress(cmd, "Reading the hub")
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

func (f *statusFlags) read(ctx context.Context, client *hub.Client, query hub.Query) (statusReport, error) {
	survey, addons, err := client.Survey(ctx, query)
	if err != nil {
		return statusReport{}, err
	}
	report := reportOf(survey.Status(addons, f.selector.selector))
	for _, name := range addons {
		if !query.Discover && !survey.Knows(name) {
			return report, unknownAddonError(name)
		}
	}
	return report, nil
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

// headline reads "volsync on 3 clusters: 2 Available, 1 Degraded".
func (r statusReport) headline() string {
	if len(r.Items) == 0 {
		return "No installation found."
	}
	clusters := slices.CompactFunc(slices.Clone(r.Items), func(a, b fleet.Row) bool { return a.Cluster == b.Cluster })
	var counts []string
	for _, state := range states {
		if n := r.Summary[state]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, state))
		}
	}
	return fmt.Sprintf("%s on %s: %s", strings.Join(r.addons, ", "), count(len(clusters), "cluster"), strings.Join(counts, ", "))
}

// statusView prints reports and rows.
type statusView struct {
	flags *statusFlags
	table table
	// headed is true once the table has its header, and addonColumn if that names the addon.
	headed, addonColumn bool
}

func (v *statusView) shown(rows []fleet.Row) []fleet.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row fleet.Row) bool { return v.flags.problems && !row.NeedsAttention() })
}

func (v *statusView) print(report statusReport) error {
	if v.flags.output.structured() {
		report.Items = v.shown(report.Items)
		return v.flags.output.encode(v.table.screen.out, report)
	}
	v.table.screen.line(span{bold, report.headline()})
	v.addonColumn = len(report.addons) > 1 || v.flags.output.format == wideFormat || v.flags.watch && len(v.flags.addons) != 1
	return v.printRows(v.shown(report.Items))
}

func (v *statusView) printRows(rows []fleet.Row) error {
	if len(rows) == 0 {
		return v.table.screen.err
	}
	var lines [][]span
	if !v.headed {
		v.headed = true
		v.table.screen.line()
		if v.flags.watch {
			// Room for what later rows usually hold keeps the columns from jumping.
			v.table.fit(v.columns(fleet.Row{
				State: plan.Progressing, Reason: string(plan.WaitingForRollout), Namespace: "volsync-system", ChosenBy: "previous manager",
				Activity: []string{"moving to volsync-system"},
			}))
		}
		lines = append(lines, v.columns(fleet.Row{
			Cluster: "CLUSTER", Addon: "ADDON", State: "STATE", Reason: "REASON", Namespace: "NAMESPACE", ChosenBy: "CHOSEN BY",
			Config: "CONFIG", Activity: []string{"UNDER WAY"}, Problem: "PROBLEM",
		}))
	}
	for _, row := range rows {
		lines = append(lines, v.columns(row))
	}
	v.table.print(lines)
	return v.table.screen.err
}

func (v *statusView) columns(row fleet.Row) []span {
	line := cells(row.Cluster)
	if v.addonColumn {
		line = append(line, span{text: row.Addon})
	}
	line = append(line, span{stateColours[row.State], string(row.State)})
	texts := []string{row.Namespace, row.ChosenBy}
	if v.flags.output.format == wideFormat {
		texts = []string{row.Reason, row.Namespace, row.ChosenBy, row.Config}
	}
	for _, text := range append(texts, strings.Join(row.Activity, ", "), row.Problem) {
		line = append(line, span{text: cmp.Or(text, "-")})
	}
	return line
}
