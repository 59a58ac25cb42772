package manager

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/source"
)

// The defaults of Options.
const (
	DefaultWorkers       = 8
	DefaultQPS           = 200
	DefaultBurst         = 400
	DefaultCallTimeout   = 30 * time.Second
	DefaultLeaseDuration = 137 * time.Second
	DefaultRenewDeadline = 107 * time.Second
	DefaultRetryPeriod   = 26 * time.Second
)

// Options are a manager's settings. The zero value of each is its default.
type Options struct {
	// Namespace is the manager's own on the hub. The default is OwnNamespace.
	Namespace string
	// Version is your program's, for the log.
	Version string
	// SweepImage is the image of the cleanup Job. The default is that of the manager's Pod, if POD_NAME names it.
	// One that you name must have berth, or a program that calls Init, as its entry point. Without one, every namespace is kept.
	SweepImage string
	// SweepTimeout is how long a cleanup Job may take before its namespace is kept.
	SweepTimeout time.Duration
	// DegradedAfter is how long an addon may be unready, or a wait may last, before it is Degraded.
	DegradedAfter time.Duration
	// CallTimeout is how long an addon's Go function may take before that counts as a hang.
	CallTimeout time.Duration
	// Leftovers are what the platform puts in every namespace. They keep none, for any addon.
	Leftovers []addon.Leftover

	// HubDefinitions also serves the hub's AddonDefinitions, as soon as it has their CRD and the manager has the rights.
	HubDefinitions bool
	// DefinitionCredentialsFor holds the URLs at and below which those are downloaded with the manager's Helm credentials.
	DefinitionCredentialsFor []string

	// Workers is how many clusters are worked on at once.
	Workers int
	// QPS and Burst limit the requests to the hub.
	QPS   float32
	Burst int

	// Lease and Endpoints are for New. With Attach they are the business of the manager attached to.
	Lease     Lease
	Endpoints Endpoints
}

// Lease is the leader election among a manager's replicas.
type Lease struct {
	// Name defaults to berth-ADDONS, and Namespace to the manager's own. After a takeover, use those of the
	// previous manager, so that the two can never run together.
	Name, Namespace string
	// Duration is how long a standby waits for a leader that has died, RenewDeadline how long the leader
	// tries to renew before it exits, and RetryPeriod the time between renewals. A standby tries every few seconds.
	Duration, RenewDeadline, RetryPeriod time.Duration
}

// Endpoints are the addresses that a manager listens on. Each is off when it is empty or "0".
type Endpoints struct {
	// Probes has /healthz and /readyz.
	Probes string
	// Metrics has /metrics, over HTTPS for tokens that may get it.
	Metrics string
	// Pprof has Go's profiler, without authentication.
	Pprof string
}

func (o Options) completed() (Options, error) {
	if o.Workers < 0 || o.QPS < 0 || o.Burst < 0 || o.DegradedAfter < 0 || o.CallTimeout < 0 {
		return o, errors.New("the options Workers, QPS, Burst, DegradedAfter and CallTimeout must not be negative")
	}
	if o.SweepTimeout != 0 && o.SweepTimeout < time.Second {
		return o, errors.New("the option SweepTimeout must be at least a second")
	}
	if o.SweepImage != "" {
		if err := render.ValidateImage(o.SweepImage); err != nil {
			return o, fmt.Errorf("the option SweepImage: %w", err)
		}
	}
	for _, leftover := range o.Leftovers {
		if _, err := addon.ParseLeftover(leftover.Group + "/" + leftover.Kind + "/" + leftover.Name); err != nil {
			return o, fmt.Errorf("the option Leftovers: %w", err)
		}
	}
	if err := o.fetcher().Validate(); err != nil {
		return o, fmt.Errorf("the option DefinitionCredentialsFor: %w", err)
	}
	o.Namespace = cmp.Or(o.Namespace, OwnNamespace())
	o.Workers, o.QPS, o.Burst = cmp.Or(o.Workers, DefaultWorkers), cmp.Or(o.QPS, DefaultQPS), cmp.Or(o.Burst, DefaultBurst)
	return o, nil
}

func (o Options) fetcher() source.Fetcher {
	return source.Fetcher{Restricted: true, CredentialsFor: o.DefinitionCredentialsFor}
}

// OwnNamespace returns POD_NAMESPACE, or else the namespace of the Pod's service account, or else open-cluster-management.
func OwnNamespace() string {
	mounted, _ := os.ReadFile("/var/run/secrets/kubernetes.io/serviceaccount/namespace") // Outside a cluster there is none.
	return cmp.Or(os.Getenv("POD_NAMESPACE"), strings.TrimSpace(string(mounted)), "open-cluster-management")
}
