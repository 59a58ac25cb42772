package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/plan"
)

var (
	states       = []plan.State{plan.Available, plan.Progressing, plan.Degraded, plan.Unknown, plan.Removing}
	stateColours = map[plan.State]colour{plan.Available: green, plan.Degraded: red, plan.Progressing: yellow, plan.Unknown: yellow}

	progressColours = map[fleet.Progress]colour{fleet.RolloutDone: green, fleet.RolloutStopped: red, fleet.RolloutUnderWay: yellow, fleet.RolloutWaiting: yellow}
)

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
	v.printRollouts(report.Rollouts)
	v.addonColumn = len(report.addons) > 1 || v.flags.output.format == wideFormat || v.flags.watch && len(v.flags.addons) != 1
	return v.printRows(v.shown(report.Items))
}

func (v *statusView) printRollouts(rollouts []fleet.Rollout) {
	for _, r := range rollouts {
		v.table.screen.line(span{text: fmt.Sprintf("Rollout of %s to %s: ", r.Addon, r.Placement)}, span{progressColours[r.State], string(r.State)},
			span{text: fmt.Sprintf(" (%d done, %d under way, %d waiting, %d stopped)", r.Done, r.UnderWay, r.Waiting, r.Stopped)})
	}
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
		lines = append(lines, v.columnsWith(fleet.Row{
			Cluster: "CLUSTER", Addon: "ADDON", State: "STATE", Reason: "REASON", Namespace: "NAMESPACE", ChosenBy: "CHOSEN BY",
			Version: "VERSION", Config: "CONFIG", Activity: []string{"UNDER WAY"}, Problem: "PROBLEM",
		}, "REVISION"))
	}
	for _, row := range rows {
		lines = append(lines, v.columns(row))
	}
	v.table.print(lines)
	return v.table.screen.err
}

func (v *statusView) columns(row fleet.Row) []span {
	if row.Revision == 0 {
		return v.columnsWith(row, "")
	}
	return v.columnsWith(row, strconv.FormatInt(row.Revision, 10))
}

func (v *statusView) columnsWith(row fleet.Row, revision string) []span {
	line := cells(row.Cluster)
	if v.addonColumn {
		line = append(line, span{text: row.Addon})
	}
	line = append(line, span{stateColours[row.State], string(row.State)})
	texts := []string{row.Namespace, row.ChosenBy, row.Version}
	if v.flags.output.format == wideFormat {
		texts = []string{row.Reason, row.Namespace, row.ChosenBy, row.Config, row.Version, revision}
	}
	activity := slices.Clone(row.Activity)
	if row.Stage != "" {
		activity = append(activity, fmt.Sprintf("%s (%s)", row.Stage, duration.HumanDuration(time.Since(row.Since))))
	}
	for _, text := range append(texts, strings.Join(activity, ", "), row.Problem) {
		line = append(line, span{text: cmp.Or(text, "-")})
	}
	return line
}
