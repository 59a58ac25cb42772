// Package hub is the controller's view of a hub: caches that give snapshots, and the writes of a plan.
package hub

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/berth-addon/berth/internal/hubapi"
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
	api    *hubapi.Clients
	doubts *doubts
}

// NewClient returns a client whose requests all share the config's rate limit.
func NewClient(config *rest.Config) (*Client, error) {
	api, err := hubapi.New(config)
	if err != nil {
		return nil, err
	}
	return &Client{api: api, doubts: &doubts{}}, nil
}

// Check fails unless the server is a hub that Berth can work with.
func (c *Client) Check(ctx context.Context) error {
	return c.api.Check(ctx)
}

// ImageOf returns the image in which a manager's Pod runs the controller.
func (c *Client) ImageOf(ctx context.Context, namespace, name string) (string, error) {
	pod, err := c.api.Core.Pods(namespace).Get(ctx, name, metav1.GetOptions{})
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
