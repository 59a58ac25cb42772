// Package hub reads the hub into snapshots and carries out plans on it.
package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/plan"
)

var (
	workResource   = schema.GroupVersion(workv1.GroupVersion).WithResource("manifestworks")
	mcaResource    = schema.GroupVersion(addonv1.GroupVersion).WithResource("managedclusteraddons")
	configResource = schema.GroupVersion(addonv1.GroupVersion).WithResource(plan.ConfigType.Resource)
)

// Key names one addon on one cluster.
type Key struct {
	Cluster, Addon string
}

func (k Key) String() string {
	return k.Cluster + "/" + k.Addon
}

// Client talks to a hub, past every cache.
type Client struct {
	host     string
	addons   addonclient.Interface
	clusters clusterclient.ClusterV1Interface
	works    workclient.WorkV1Interface
	core     corev1client.CoreV1Interface
	dynamic  dynamic.Interface
	metadata metadata.Interface
}

// NewClient returns a client whose requests all share the config's rate limit.
func NewClient(config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	if config.QPS > 0 {
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, max(1, config.Burst))
	}
	http, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("connect to the hub at %s: %w", config.Host, err)
	}
	c := &Client{host: config.Host}
	var errs [6]error
	c.addons, errs[0] = addonclient.NewForConfigAndClient(config, http)
	c.clusters, errs[1] = clusterclient.NewForConfigAndClient(config, http)
	c.works, errs[2] = workclient.NewForConfigAndClient(config, http)
	c.core, errs[3] = corev1client.NewForConfigAndClient(config, http)
	c.dynamic, errs[4] = dynamic.NewForConfigAndClient(config, http)
	c.metadata, errs[5] = metadata.NewForConfigAndClient(config, http)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, fmt.Errorf("connect to the hub at %s: %w", config.Host, err)
	}
	return c, nil
}

// Check fails unless the server is a hub that Berth can work with.
func (c *Client) Check(ctx context.Context) error {
	err := c.addons.AddonV1beta1().RESTClient().Get().Do(ctx).Error()
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("the server at %s does not serve %s; Berth needs a hub of Open Cluster Management 1.2 or later, so check the context or upgrade the hub",
			c.host, addonv1.GroupVersion)
	case err != nil:
		return fmt.Errorf("cannot use the hub at %s: %w", c.host, err)
	}
	return nil
}

// ImageOf returns the image in which a manager's Pod runs the controller.
func (c *Client) ImageOf(ctx context.Context, namespace, name string) (string, error) {
	pod, err := c.core.Pods(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("read the manager's own Pod: %w", err)
	}
	// A sidecar may have been injected ahead of it.
	for _, container := range pod.Spec.Containers {
		if slices.Contains(slices.Concat(container.Command, container.Args), "controller") {
			return container.Image, nil
		}
	}
	return pod.Spec.Containers[0].Image, nil
}
