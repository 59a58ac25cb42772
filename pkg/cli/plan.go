package cli

import (
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/berth-addon/berth/pkg/fleet"
)

type planFlags struct {
	subject
	selector        selectorFlag
	output          outputFlag
	failOn          failOnFlag
	uninstall, diff bool
}

func newPlan(connection *connection) *cobra.Command {
	f := &planFlags{subject: subject{connection: connection}}
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Show what a change would do to the fleet, without making it",
		Long: "Plan shows where each addon ends up on each cluster once every rollout has finished. It only reads the hub.\n" +
			"Files count as if given to kubectl apply, and the plan covers every addon that they concern.\n" +
			"With no change, it shows what this version of Berth would do.\n" +
			"It exits 1 if any cluster would refuse the change, and otherwise 3 if it finds what --fail-on names.",
		Example: `  # What an edited config would do, field by field
  berth plan -f config.yaml --diff

  # In CI: stop a change that takes an addon from a cluster
  berth plan -f hub/ --fail-on move,uninstall

  # Which namespaces an uninstall would keep
  berth plan --uninstall -l env=test

  # Before a takeover or an upgrade
  berth plan`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.bind(cmd, "edited hub objects", "only this cluster")
	f.selector.bind(cmd)
	f.output.bind(cmd, wideFormat)
	f.failOn.bind(cmd)
	cmd.Flags().BoolVar(&f.uninstall, "uninstall", false, "plan the deletion of the ManagedClusterAddOns")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "show the fields that change, without the values of Secrets")
	return cmd
}

func (f *planFlags) run(cmd *cobra.Command) error {
	now := time.Now()
	changes, err := f.changes(cmd, now)
	if err != nil {
		return err
	}
	var planned atomic.Int64
	for i := range changes {
		changes[i].Planned = func() { planned.Add(1) }
	}
	done := progressOf(cmd, "Planning", func() string { return count(int(planned.Load()), "installation") })
	forecast := fleet.PredictAll(now, changes...)
	done()
	for _, one := range forecast.All() {
		warn(cmd, one.Warnings...)
	}
	if f.output.structured() {
		err = f.output.encode(cmd.OutOrStdout(), forecast)
	} else {
		err = printForecasts(newScreen(cmd.OutOrStdout()), forecast.All(), f.output.format == wideFormat)
	}
	if err != nil {
		return err
	}
	risk := f.failOn.check(cmd, forecast)
	if forecast.Refusals() > 0 {
		return errFindings
	}
	return risk
}
