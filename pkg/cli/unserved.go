package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/lease"
	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/plan"
)

// markUnserved gives a problem to each installation of Berth's whose addon no manager serves. Nobody is left to say so in its status.
func markUnserved(ctx context.Context, client reader.Reader, survey *emulator.Store, rows []fleet.Row) error {
	roster, err := lease.ReadRoster(ctx, client.Kubernetes.CoordinationV1())
	if err != nil {
		return err
	}
	for i, row := range rows {
		berths := slices.ContainsFunc(survey.Works[row.Cluster], func(w fleet.Work) bool { return w.Addon() == row.Addon && !w.Inherited() })
		if !berths || !roster.Unserved(row.Addon) {
			continue
		}
		effect := "this status may be out of date and no change is applied"
		if row.State == plan.Removing {
			effect = "its removal cannot finish"
		}
		rows[i].Problem = strings.TrimSpace(fmt.Sprintf("No manager serves %s, so %s. Start one with the addon. %s", row.Addon, effect, row.Problem))
	}
	return nil
}
