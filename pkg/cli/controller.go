package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/berth-addon/berth/controllers"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/volsync"
)

// volsyncLease is also that of volsync-addon-controller, so that the two can never run together.
const volsyncLease = "volsync-addon-controller-lock"

type controllerFlags struct {
	addons    addonFlags
	planner   plan.Planner
	logging   zap.Options
	leftovers leftoverFlag

	workers, burst int
	qps            float32

	probes, metrics, pprof                    string
	lease, leaseNamespace                     string
	leaseDuration, renewDeadline, retryPeriod time.Duration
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
			config.WarningHandlerWithContext = hubWarnings{}
			logger, err := f.logger(cmd)
			if err != nil {
				return err
			}
			log.SetLogger(logger)
			klog.SetLogger(logger)
			return f.run(log.IntoContext(cmd.Context(), logger), config, logger)
		},
	}
	f.bind(cmd.Flags())
	return cmd
}

func (f *controllerFlags) bind(flags *pflag.FlagSet) {
	f.addons.bind(flags)
	flags.StringVar(&f.planner.SweepImage, "sweep-image", "", "the image of the cleanup Job (default: the manager's own, if POD_NAME is set)")
	flags.DurationVar(&f.planner.SweepTimeout, "sweep-timeout", plan.DefaultSweepTimeout, "how long a cleanup Job may take before its namespace is kept")
	flags.Var(&f.leftovers, "cleanup-leftover", "objects that your platform puts in every namespace, and that keep none; NAME may be a glob pattern")
	flags.DurationVar(&f.planner.Patience, "degraded-after", plan.DefaultPatience, "how long an addon may be unready, or a wait may last, before it is Degraded")
	flags.IntVar(&f.workers, "workers", 8, "how many clusters to work on at once")
	flags.Float32Var(&f.qps, "kube-api-qps", 200, "the most requests a second to send to the hub")
	flags.IntVar(&f.burst, "kube-api-burst", 400, "how many requests may exceed that rate for a moment")
	flags.StringVar(&f.probes, "health-probe-bind-address", ":8081", "the address of /healthz and /readyz, or 0 for none")
	flags.StringVar(&f.metrics, "metrics-bind-address", "0", "the address of /metrics, over HTTPS for tokens that may get it, or 0 for none")
	flags.StringVar(&f.pprof, "pprof-bind-address", "0", "the address of Go's profiler, without authentication, or 0 for none")
	flags.StringVar(&f.lease, "leader-election-id", "", "the name of the lease (default: "+volsyncLease+" with VolSync, else berth-ADDONS)")
	flags.StringVar(&f.leaseNamespace, "leader-election-namespace", "", "the namespace of the lease (default: the manager's own)")
	flags.DurationVar(&f.leaseDuration, "leader-election-lease-duration", 137*time.Second, "how long a standby waits for a leader that has died")
	flags.DurationVar(&f.renewDeadline, "leader-election-renew-deadline", 107*time.Second, "how long the leader tries to renew its lease before it exits")
	flags.DurationVar(&f.retryPeriod, "leader-election-retry-period", 26*time.Second, "the time between tries to take or renew the lease")

	logging := flag.NewFlagSet("zap", flag.ContinueOnError)
	f.logging.BindFlags(logging)
	flags.AddGoFlagSet(logging)
}

func (f *controllerFlags) validate() error {
	switch {
	case f.workers < 1 || f.qps <= 0 || f.burst < 1:
		return usagef("--workers, --kube-api-qps and --kube-api-burst must be above 0")
	case f.planner.SweepTimeout < time.Second || f.planner.Patience <= 0:
		return usagef("--sweep-timeout must be at least 1s, and --degraded-after above 0")
	case f.planner.SweepImage == "":
		return nil
	}
	if err := render.ValidateImage(f.planner.SweepImage); err != nil {
		return usagef("--sweep-image: %w", err)
	}
	return nil
}

func (f *controllerFlags) run(ctx context.Context, config *rest.Config, logger logr.Logger) error {
	// The lease is renewed through a client of its own, so that a busy fleet cannot starve it.
	limited := rest.CopyConfig(config)
	limited.QPS, limited.Burst, limited.DisableCompression = f.qps, f.burst, true
	client, err := hub.NewClient(limited)
	if err == nil {
		err = client.Check(ctx)
	}
	if err != nil {
		return err
	}
	addons, err := f.addons.serve(ctx)
	if err != nil {
		return err
	}
	namespace := ownNamespace()
	if err := f.findSweepImage(ctx, client, namespace, logger); err != nil {
		return err
	}
	mgr, err := manager.New(config, manager.Options{
		Logger: logger, HealthProbeBindAddress: f.probes, PprofBindAddress: f.pprof,
		Metrics: metrics.Options{BindAddress: f.metrics, SecureServing: true, FilterProvider: filters.WithAuthenticationAndAuthorization},

		LeaderElection: true, LeaderElectionReleaseOnCancel: true,
		LeaderElectionID: cmp.Or(f.lease, leaseFor(addons)), LeaderElectionNamespace: cmp.Or(f.leaseNamespace, namespace),
		LeaseDuration: &f.leaseDuration, RenewDeadline: &f.renewDeadline, RetryPeriod: &f.retryPeriod,
	})
	if err == nil {
		err = cmp.Or(mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("ping", healthz.Ping),
			mgr.Add(&controllers.Manager{Client: client, Planner: &f.planner, Addons: f.leftovers.addTo(addons), Namespace: namespace, Workers: f.workers}))
	}
	if err != nil {
		return fmt.Errorf("start the manager: %w", err)
	}
	logger.Info("Starting Berth", "version", buildVersion(), "addons", f.addons.names, "namespace", namespace, "sweepImage", f.planner.SweepImage)
	return mgr.Start(ctx)
}

func (f *controllerFlags) findSweepImage(ctx context.Context, client *hub.Client, namespace string, logger logr.Logger) error {
	var err error
	if pod := os.Getenv("POD_NAME"); f.planner.SweepImage == "" && pod != "" {
		f.planner.SweepImage, err = client.ImageOf(ctx, namespace, pod)
	}
	// After a passing fault a restart will find the image. Going on would leak every namespace until then.
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return err
	}
	if f.planner.SweepImage == "" {
		logger.Info("No image is known for the cleanup Job, so every namespace will be kept. Set --sweep-image.", "cause", err)
	}
	return nil
}

// ownNamespace is where the manager keeps its lease and looks for ConfigMaps.
func ownNamespace() string {
	mounted, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace") // Outside a cluster there is none.
	return cmp.Or(os.Getenv("POD_NAMESPACE"), strings.TrimSpace(string(mounted)), "open-cluster-management")
}

func leaseFor(addons []controllers.Served) string {
	names := make([]string, len(addons))
	for i, served := range addons {
		names[i] = served.Addon.Name
	}
	if slices.Contains(names, volsync.Name) {
		return volsyncLease
	}
	slices.Sort(names)
	lease := "berth-" + strings.Join(names, "-")
	if len(lease) > validation.DNS1123SubdomainMaxLength {
		return fmt.Sprintf("berth-%x", sha256.Sum256([]byte(lease)))
	}
	return lease
}
