// Reporter is an addon manager that is built on Berth. It gives each cluster an agent that knows the cluster's region.
package main

import (
	"context"
	"embed"
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manager"
)

//go:embed all:chart
var files embed.FS

func values(_ context.Context, in manager.Installation) (map[string]any, error) {
	region := in.Cluster.Labels["region"]
	if region == "" {
		return nil, fmt.Errorf("ManagedCluster %s has no label region; add one", in.Cluster.Name)
	}
	return map[string]any{"region": region}, nil
}

func run(ctx context.Context) error {
	m, err := manager.New(config.GetConfigOrDie(), manager.Options{})
	if err != nil {
		return err
	}
	definition := addon.Definition{Name: "reporter", Source: addon.Source{Chart: "chart"}}
	if err := m.Add(manager.Chart(definition, files, values)); err != nil {
		return err
	}
	return m.Start(ctx)
}

func main() {
	manager.Init()
	log.SetLogger(zap.New())
	if err := run(signals.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
