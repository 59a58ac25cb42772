package manager

import (
	"cmp"
	"context"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	ctrl "sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/berth-addon/berth/controllers"
)

// newHost returns a controller-runtime manager that elects a leader, serves the endpoints and runs serving.
func (m *Manager) newHost(ctx context.Context, serving *controllers.Manager) (ctrl.Manager, error) {
	leader, err := m.leading(log.FromContext(ctx), m.options.Lease, serving)
	if err != nil {
		return nil, err
	}
	endpoints := m.options.Endpoints
	host, err := ctrl.New(m.config, ctrl.Options{
		Logger: log.FromContext(ctx), HealthProbeBindAddress: endpoints.Probes, PprofBindAddress: endpoints.Pprof,
		Metrics: metrics.Options{BindAddress: cmp.Or(endpoints.Metrics, "0"), SecureServing: true, FilterProvider: filters.WithAuthenticationAndAuthorization},
	})
	if err != nil {
		return nil, err
	}
	return host, cmp.Or(host.AddHealthzCheck("ping", healthz.Ping), host.AddReadyzCheck("ping", healthz.Ping), host.Add(leader))
}
