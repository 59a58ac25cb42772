package lab

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/berth-addon/berth/test/lab/standin/addonmanager"
	"github.com/berth-addon/berth/test/lab/standin/webhook"
)

var hubCRDs = []string{
	"addon/v1beta1/clustermanagementaddons", "addon/v1beta1/managedclusteraddons", "addon/v1beta1/addondeploymentconfigs",
	"addon/v1alpha1/addontemplates", "work/v1/manifestworks", "cluster/v1/managedclusters",
	"cluster/v1beta1/placements", "cluster/v1beta1/placementdecisions",
	"cluster/v1beta2/managedclustersets", "cluster/v1beta2/managedclustersetbindings",
}

func (l *Lab) startHub(ctx context.Context) (err error) {
	if l.Hub, err = l.startCluster(ctx, "hub"); err != nil {
		return err
	}
	if err := l.installHubAPI(ctx); err != nil {
		return err
	}
	managers, ctx := errgroup.WithContext(ctx)
	managers.Go(func() error { return l.Hub.startControllers(ctx, "garbagecollector", "namespace", "csrsigning") })
	managers.Go(func() error { return l.startAddonManager(ctx) })
	return managers.Wait()
}

func (l *Lab) installHubAPI(ctx context.Context) error {
	hooks, err := webhook.Start(l.keys.certFile, l.keys.keyFile, l.keys.caPEM, l.Hub.Client)
	if err != nil {
		return err
	}
	l.onStop(hooks.Stop)

	crds, err := readCRDs(ctx, hubCRDs...)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		hooks.Attach(crd)
	}
	if err := l.Hub.installCRDs(ctx, crds); err != nil {
		return err
	}
	// Only the real cluster's works are checked, so that a benchmark does not measure the stand-in.
	return l.Hub.ensure(ctx, namespaceNamed(HubNamespace), hooks.WorkValidation(ClusterName))
}

func (l *Lab) startAddonManager(ctx context.Context) error {
	if l.RealOCM {
		_, err := l.startOCM(ctx, "addon", "manager", "--kubeconfig="+l.Hub.Kubeconfig, "--namespace="+HubNamespace)
		return err
	}
	stop, err := addonmanager.Start(ctx, l.Hub.standIn("addon-manager"))
	if err == nil {
		l.onStop(stop)
	}
	return err
}
