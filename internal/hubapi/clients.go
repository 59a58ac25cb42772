// Package hubapi is what the controller's cache and the commands' reader share: a hub's clients, and
// how they name and select its objects.
package hubapi

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// The hub's resources.
var (
	Works            = schema.GroupVersion(workv1.GroupVersion).WithResource("manifestworks")
	Addons           = schema.GroupVersion(addonv1.GroupVersion).WithResource("managedclusteraddons")
	ManagementAddons = schema.GroupVersion(addonv1.GroupVersion).WithResource("clustermanagementaddons")
	Clusters         = schema.GroupVersion(clusterv1.GroupVersion).WithResource("managedclusters")
	Configs          = schema.GroupVersion(addonv1.GroupVersion).WithResource(plan.ConfigType.Resource)
)

// OwnWorks selects the works that Berth wrote, for any addon: one that another manager serves
// may share a namespace.
const OwnWorks = work.AddonLabel

// InheritedWorks selects the works that another manager wrote for the addons, leaving out
// those of hosted mode, which belong to other clusters.
func InheritedWorks(addons []string) string {
	return fmt.Sprintf("%s in (%s),!%s,!%s", addonv1.AddonLabelKey, strings.Join(addons, ","), work.AddonLabel, addonv1.AddonNamespaceLabelKey)
}

// Clients talk to one hub.
type Clients struct {
	Host     string
	Addons   addonclient.Interface
	Clusters clusterclient.ClusterV1Interface
	Works    workclient.WorkV1Interface
	Core     corev1client.CoreV1Interface
	Dynamic  dynamic.Interface
	Metadata metadata.Interface
	// Kubernetes is for registration and leases.
	Kubernetes kubernetes.Interface
}

// New returns clients whose requests all share the config's rate limit.
func New(config *rest.Config) (*Clients, error) {
	config = rest.CopyConfig(config)
	if config.QPS > 0 {
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, max(1, config.Burst))
	}
	http, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("connect to the hub at %s: %w", config.Host, err)
	}
	c := &Clients{Host: config.Host}
	var errs [7]error
	c.Addons, errs[0] = addonclient.NewForConfigAndClient(config, http)
	c.Clusters, errs[1] = clusterclient.NewForConfigAndClient(config, http)
	c.Works, errs[2] = workclient.NewForConfigAndClient(config, http)
	c.Core, errs[3] = corev1client.NewForConfigAndClient(config, http)
	c.Dynamic, errs[4] = dynamic.NewForConfigAndClient(config, http)
	c.Metadata, errs[5] = metadata.NewForConfigAndClient(config, http)
	c.Kubernetes, errs[6] = kubernetes.NewForConfigAndClient(config, http)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("connect to the hub at %s: %w", config.Host, err)
	}
	return c, nil
}

// Check fails unless the server is a hub that Berth can work with.
func (c *Clients) Check(ctx context.Context) error {
	err := c.Addons.AddonV1beta1().RESTClient().Get().Do(ctx).Error()
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("the server at %s does not serve %s; Berth needs a hub of Open Cluster Management 1.2 or later, which is ACM 2.16, so check the context or upgrade the hub",
			c.Host, addonv1.GroupVersion)
	case err != nil:
		return fmt.Errorf("cannot use the hub at %s: %w", c.Host, err)
	}
	return nil
}
