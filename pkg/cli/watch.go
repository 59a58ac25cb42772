package cli

import (
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/plan"
)

// gone is the state of a row's last line.
const gone plan.State = "Gone"

const (
	// shortestPause is between two reads of a hub that keeps changing. A large hub gets a longer one.
	shortestPause = 500 * time.Millisecond
	retryPause    = 2 * time.Second
)

// follow prints the report and then each row that changes, until it is interrupted.
func (v *statusView) follow(cmd *cobra.Command, report statusReport, changes <-chan struct{}, read func() (statusReport, error)) error {
	var err error
	if v.flags.output.structured() {
		err = v.stream(v.shown(report.Items))
	} else {
		err = v.print(report)
	}
	ctx, pause, failing := cmd.Context(), shortestPause, false
	for err == nil {
		if !failing {
			select {
			case <-ctx.Done():
			case <-changes:
			}
		}
		began := time.Now()
		next, readErr := read()
		switch {
		case ctx.Err() != nil:
			return nil
		case apierrors.IsForbidden(readErr) || apierrors.IsUnauthorized(readErr):
			return readErr
		// The last rows of an addon that has left the hub still have to go.
		case readErr == nil || errors.As(readErr, new(unknownAddonError)):
			err = v.update(report, next)
			report, pause, failing = next, max(shortestPause, 2*time.Since(began)), false
		case !failing:
			warn(cmd, readErr.Error()+"; trying again")
			failing, pause = true, retryPause
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return err
}

// update prints what has changed. JSON and YAML are a stream of rows alone.
func (v *statusView) update(before, after statusReport) error {
	if !v.flags.output.structured() {
		v.printRollouts(slices.DeleteFunc(slices.Clone(after.Rollouts), func(r fleet.Rollout) bool { return slices.Contains(before.Rollouts, r) }))
	}
	return v.stream(v.changed(before.Items, after.Items))
}

func (v *statusView) stream(rows []fleet.Row) error {
	if !v.flags.output.structured() {
		return v.printRows(rows)
	}
	for _, row := range rows {
		if v.flags.output.format == yamlFormat {
			v.table.screen.write("---\n")
		}
		if err := v.flags.output.encode(v.table.screen.out, row); err != nil {
			return err
		}
	}
	return nil
}

// same ignores what the table has no column for.
func (v *statusView) same(a, b fleet.Row) bool {
	if v.flags.output.structured() {
		return reflect.DeepEqual(a, b)
	}
	return slices.Equal(v.columns(a), v.columns(b))
}

// changed includes, when only problems are wanted, the row that ends one.
func (v *statusView) changed(before, after []fleet.Row) []fleet.Row {
	earlier, problems := map[[2]string]fleet.Row{}, v.flags.problems
	for _, row := range before {
		earlier[[2]string{row.Cluster, row.Addon}] = row
	}
	var changed []fleet.Row
	for _, row := range after {
		key := [2]string{row.Cluster, row.Addon}
		was, existed := earlier[key]
		delete(earlier, key)
		if !v.same(was, row) && (!problems || row.NeedsAttention() || existed && was.NeedsAttention()) {
			changed = append(changed, row)
		}
	}
	for _, row := range before {
		if _, left := earlier[[2]string{row.Cluster, row.Addon}]; left && (!problems || row.NeedsAttention()) {
			changed = append(changed, fleet.Row{Cluster: row.Cluster, Addon: row.Addon, State: gone})
		}
	}
	return changed
}
