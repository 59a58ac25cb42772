package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/berth-addon/berth/pkg/manager"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
	"github.com/berth-addon/berth/pkg/volsync"
)

// volsyncLease is also that of volsync-addon-controller, so that the two can never run together.
const volsyncLease = "volsync-addon-controller-lock"

type controllerFlags struct {
	addons  addonFlags
	options manager.Options
	logging zap.Options
}

func newController(connection *connection) *cobra.Command {
	f := &controllerFlags{}
	cmd := &cobra.Command{
		Use:   "controller",
		Short: "Run the addon manager against a hub",
		Example: "  # Serve VolSync, from a laptop\n" +
			"  berth controller --sweep-image IMAGE --health-probe-bind-address 127.0.0.1:8081\n\n" +
			"  # Serve VolSync and a chart\n" +
			"  berth controller --addon volsync --addon manifests/examples/greeter/addon.yaml",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.validate(); err != nil {
				return err
			}
			config, err := connection.config()
			if err != nil {
				return err
			}
			logger, err := f.logger(cmd)
			if err != nil {
				return err
			}
			log.SetLogger(logger)
			klog.SetLogger(logger)
			return f.run(log.IntoContext(cmd.Context(), logger), config)
		},
	}
	f.bind(cmd.Flags())
	return cmd
}

func (f *controllerFlags) bind(flags *pflag.FlagSet) {
	f.addons.bind(flags)
	flags.StringVar(&f.options.SweepImage, "sweep-image", "", "the image of the cleanup Job (default: the manager's own, if POD_NAME is set)")
	flags.DurationVar(&f.options.SweepTimeout, "sweep-timeout", plan.DefaultSweepTimeout, "how long a cleanup Job may take before its namespace is kept")
	flags.Var((*leftoverFlag)(&f.options.Leftovers), "cleanup-leftover", "objects that your platform puts in every namespace, and that keep none; NAME may be a glob pattern")
	flags.DurationVar(&f.options.DegradedAfter, "degraded-after", plan.DefaultPatience, "how long an addon may be unready, or a wait may last, before it is Degraded")
	flags.BoolVar(&f.options.HubDefinitions, "hub-definitions", true, "also serve the hub's AddonDefinitions, if it has their CRD and the rights allow; with --addon= only those")
	flags.StringArrayVar(&f.options.DefinitionCredentialsFor, "definition-credentials-for", nil, "a URL at and below which AddonDefinitions are downloaded with the manager's Helm credentials")
	flags.IntVar(&f.options.Workers, "workers", manager.DefaultWorkers, "how many clusters to work on at once")
	flags.Float32Var(&f.options.QPS, "kube-api-qps", manager.DefaultQPS, "the most requests a second to send to the hub")
	flags.IntVar(&f.options.Burst, "kube-api-burst", manager.DefaultBurst, "how many requests may exceed that rate for a moment")
	flags.StringVar(&f.options.Endpoints.Probes, "health-probe-bind-address", ":8081", "the address of /healthz and /readyz, or 0 for none")
	flags.StringVar(&f.options.Endpoints.Metrics, "metrics-bind-address", "0", "the address of /metrics, over HTTPS for tokens that may get it, or 0 for none")
	flags.StringVar(&f.options.Endpoints.Pprof, "pprof-bind-address", "0", "the address of Go's profiler, without authentication, or 0 for none")
	flags.StringVar(&f.options.Lease.Name, "leader-election-id", "", "the name of the lease (default: "+volsyncLease+" with VolSync, else berth-ADDONS)")
	flags.StringVar(&f.options.Lease.Namespace, "leader-election-namespace", "", "the namespace of the lease (default: the manager's own)")
	flags.DurationVar(&f.options.Lease.Duration, "leader-election-lease-duration", manager.DefaultLeaseDuration, "how long a standby waits for a leader that has died")
	flags.DurationVar(&f.options.Lease.RenewDeadline, "leader-election-renew-deadline", manager.DefaultRenewDeadline, "how long the leader tries to renew its lease before it exits")
	flags.DurationVar(&f.options.Lease.RetryPeriod, "leader-election-retry-period", manager.DefaultRetryPeriod, "the time between renewals of the lease")

	logging := flag.NewFlagSet("zap", flag.ContinueOnError)
	f.logging.BindFlags(logging)
	flags.AddGoFlagSet(logging)
}

func (f *controllerFlags) validate() error {
	if err := (source.Fetcher{CredentialsFor: f.options.DefinitionCredentialsFor}).Validate(); err != nil {
		return usagef("--definition-credentials-for: %w", err)
	}
	if f.options.HubDefinitions && slices.Equal(f.addons.names, []string{""}) {
		f.addons.names = nil
	}
	switch {
	case f.options.Workers < 1 || f.options.QPS <= 0 || f.options.Burst < 1:
		return usagef("--workers, --kube-api-qps and --kube-api-burst must be above 0")
	case f.options.SweepTimeout < time.Second || f.options.DegradedAfter <= 0:
		return usagef("--sweep-timeout must be at least 1s, and --degraded-after above 0")
	case f.options.SweepImage == "":
		return nil
	}
	if err := render.ValidateImage(f.options.SweepImage); err != nil {
		return usagef("--sweep-image: %w", err)
	}
	return nil
}

func (f *controllerFlags) run(ctx context.Context, config *rest.Config) error {
	addons, err := f.addons.toServe(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(addons, func(a manager.Addon) bool { return a.Name() == volsync.Name }) {
		f.options.Lease.Name = cmp.Or(f.options.Lease.Name, volsyncLease)
	}
	f.options.Version = buildVersion()
	m, err := manager.New(config, f.options)
	if err != nil {
		return err
	}
	for _, a := range addons {
		if err := m.Add(a); errors.Is(err, manager.ErrDuplicate) {
			return errTwice(a.Name())
		} else if err != nil {
			return err
		}
	}
	return m.Start(ctx)
}
