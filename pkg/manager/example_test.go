package manager_test

import (
	"context"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"open-cluster-management.io/addon-framework/pkg/agent"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manager"
)

// hub stands for a config from a kubeconfig. Nothing connects to it before Start.
var hub = &rest.Config{Host: "https://hub.example.test"}

func ExampleFile() {
	m, _ := manager.New(hub, manager.Options{})
	greeter := manager.File("../../manifests/examples/greeter/addon.yaml")
	fmt.Println(greeter.Name(), m.Add(greeter))
	fmt.Println(m.Add(greeter))
	// Output:
	// greeter <nil>
	// two addons have one name, greeter
}

func ExampleDefine() {
	m, _ := manager.New(hub, manager.Options{})
	fmt.Println(m.Add(manager.Define(addon.Definition{
		Name:      "tracer",
		Source:    addon.Source{Chart: "oci://registry.example.test/charts/tracer", Version: "1.2.3"},
		Namespace: addon.Namespaces{Default: "tracing"},
	})))
	// Output: <nil>
}

func ExampleChart() {
	m, _ := manager.New(hub, manager.Options{})
	files := os.DirFS("../../examples/reporter/chart") // In a program, an embed.FS.
	fmt.Println(m.Add(manager.Chart(addon.Definition{Name: "reporter"}, files,
		func(_ context.Context, in manager.Installation) (map[string]any, error) {
			return map[string]any{"region": in.Cluster.Labels["region"]}, nil
		})))
	// Output: <nil>
}

// scanner stands for what the addon-framework's factory builds.
type scanner agent.AgentAddonOptions

func (s scanner) GetAgentAddonOptions() agent.AgentAddonOptions { return agent.AgentAddonOptions(s) }

func (scanner) Manifests(context.Context, *clusterv1.ManagedCluster, *addonv1.ManagedClusterAddOn) ([]runtime.Object, error) {
	return nil, nil
}

func ExampleAgent() {
	m, _ := manager.New(hub, manager.Options{})
	fmt.Println(m.Add(manager.Agent(scanner{AddonName: "scanner", HostedModeEnabled: true})))
	fmt.Println(m.Add(manager.Agent(scanner{AddonName: "scanner"})))
	// Output:
	// addon scanner: HostedModeEnabled is set, and Berth does not support hosted mode; unset it if no cluster uses that
	// <nil>
}

func ExampleAttach() {
	host, _ := ctrl.New(hub, ctrl.Options{})
	m, _ := manager.Attach(host, manager.Options{})
	fmt.Println(m.AddAgent(scanner{AddonName: "scanner"}))
	// host.Start now runs Berth beside the program's own controllers.

	// Output: <nil>
}
