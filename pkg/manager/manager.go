// Package manager runs Berth in a Go program: make a Manager with New or Attach, Add addons, and Start it.
package manager

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	ctrl "sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/berth-addon/berth/controllers"
	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/goaddon"
	"github.com/berth-addon/berth/pkg/hub"
	"github.com/berth-addon/berth/pkg/plan"
)

// ErrDuplicate is what Add wraps when an addon's name is taken.
var ErrDuplicate = errors.New("two addons have one name")

// Manager serves addons on a hub.
type Manager struct {
	config  *rest.Config
	options Options
	// host is the controller-runtime manager that Attach was given.
	host ctrl.Manager
	code goaddon.Runner

	mu      sync.Mutex
	addons  []Addon
	started bool
}

// New returns a manager for the hub that the config names. It does not connect before Start.
func New(config *rest.Config, options Options) (*Manager, error) {
	options, err := options.completed()
	if err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = hubWarnings{}
	return &Manager{config: config, options: options}, nil
}

// Attach returns a manager that runs whenever host does and leads. Add the addons before host starts.
func Attach(host ctrl.Manager, options Options) (*Manager, error) {
	if options.Lease != (Lease{}) || options.Endpoints != (Endpoints{}) {
		return nil, errors.New("the options Lease and Endpoints have no effect with Attach; set them on the controller-runtime manager")
	}
	m, err := New(host.GetConfig(), options)
	if err != nil {
		return nil, err
	}
	m.host = host
	return m, host.Add(ctrl.RunnableFunc(func(ctx context.Context) error {
		ctx = log.IntoContext(ctx, host.GetLogger().WithName("berth"))
		serving, err := m.prepare(ctx)
		if err != nil {
			return err
		}
		leader, err := m.leading(log.FromContext(ctx), attachedLease, serving)
		if err != nil {
			return err
		}
		return leader.Start(ctx)
	}))
}

// Add registers an addon, or says what is wrong with it.
func (m *Manager) Add(a Addon) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case a.err != nil:
		return a.err
	case a.local == nil:
		return errors.New("the addon is empty; make it with one of this package's functions")
	case m.started:
		return fmt.Errorf("addon %s would not be served, since the manager has started; add it before", a.local.Name)
	case slices.ContainsFunc(m.addons, func(b Addon) bool { return b.local.Name == a.local.Name }):
		return fmt.Errorf("%w, %s", ErrDuplicate, a.local.Name)
	}
	m.addons = append(m.addons, a)
	return nil
}

// Start runs until the context ends, and logs to the context's logger. After Attach, it starts the host.
func (m *Manager) Start(ctx context.Context) error {
	if m.host != nil {
		return m.host.Start(ctx)
	}
	if _, err := logr.FromContext(ctx); err != nil {
		// Only the first call counts. A program that comes from the addon-framework has made none.
		log.SetLogger(klog.Background())
	}
	serving, err := m.prepare(ctx)
	if err != nil {
		return err
	}
	host, err := m.newHost(ctx, serving)
	if err != nil {
		return fmt.Errorf("start the manager: %w", err)
	}
	return host.Start(ctx)
}

// prepare checks the hub and loads the addons.
func (m *Manager) prepare(ctx context.Context) (*controllers.Manager, error) {
	m.mu.Lock()
	again := m.started
	m.started = true
	m.mu.Unlock()
	if again {
		return nil, errors.New("a manager starts only once; make a new one")
	}
	// The lease is renewed through a client of its own, so that a busy fleet cannot starve it.
	limited := rest.CopyConfig(m.config)
	limited.QPS, limited.Burst, limited.RateLimiter, limited.DisableCompression = m.options.QPS, m.options.Burst, nil, true
	client, err := hub.NewClient(limited)
	if err == nil {
		err = client.Check(ctx)
	}
	if err != nil {
		return nil, err
	}
	serving := &controllers.Manager{Client: client, Namespace: m.options.Namespace, Workers: m.options.Workers,
		Planner: &plan.Planner{SweepTimeout: m.options.SweepTimeout, Patience: m.options.DegradedAfter}}
	var names []string
	for _, a := range m.addons {
		serving.Addons, names = append(serving.Addons, a.served(m.options.Leftovers)), append(names, a.Name())
	}
	log.FromContext(ctx).Info("Starting Berth", "version", m.options.Version, "addons", names, "namespace", m.options.Namespace)
	if m.options.HubDefinitions {
		serving.Definitions = &controllers.Definitions{Fetcher: m.options.fetcher(), Leftovers: m.options.Leftovers}
	}
	m.code.Planner = serving.Planner
	if serving.Code, err = m.runner(limited); err != nil {
		return nil, err
	}
	if m.options.SweepImage == "" && ownProgram != "" {
		// The Job runs in this very image, which may have another entry point or none.
		serving.Planner.SweepCommand = ownProgram
	}
	serving.Planner.SweepImage, err = m.sweepImage(ctx, client)
	return serving, err
}

func (m *Manager) sweepImage(ctx context.Context, client *hub.Client) (image string, err error) {
	image = m.options.SweepImage
	if pod := os.Getenv("POD_NAME"); image == "" && pod != "" {
		image, err = client.ImageOf(ctx, m.options.Namespace, pod)
	}
	// After a passing fault a restart will find the image. Going on would leak every namespace until then.
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		return "", err
	}
	if image == "" {
		log.FromContext(ctx).Info("No image is known for the cleanup Job, so every namespace will be kept. Set --sweep-image.", "cause", err)
	} else {
		log.FromContext(ctx).Info("Found the image of the cleanup Job", "sweepImage", image)
	}
	return image, nil
}

// hubWarnings logs them as client-go would, but for the secrets that an admission rule may quote.
type hubWarnings struct{}

func (hubWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	log.FromContext(ctx).Info("Warning: " + execute.Quote(ctx, text))
}
