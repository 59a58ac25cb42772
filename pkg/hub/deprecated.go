package hub

import (
	"context"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

// Deprecated: these serve Berth's own commands, whose JSON output is the way to read a hub.
type (
	// Files holds the hub objects of some files.
	Files = emulator.Files
	// Survey is a hub's objects, read once from a server or from files.
	Survey = emulator.Store
	// Query says how much of a hub to read.
	Query = reader.Query
)

// Survey reads the addons, their works and the clusters.
//
// Deprecated: use berth status -o json.
func (c *Client) Survey(ctx context.Context, q Query) (*Survey, []string, error) {
	return reader.Reader{Clients: c.api}.Survey(ctx, q)
}

// SurveyConfiguration adds what planning for the addon needs beyond Survey.
//
// Deprecated: use berth plan -o json.
func (c *Client) SurveyConfiguration(ctx context.Context, s *Survey, a *addon.Addon, namespace string) error {
	r := reader.Reader{Clients: c.api}
	if err := r.SurveyConfiguration(ctx, s); err != nil {
		return err
	}
	return r.SurveyAddon(ctx, s, a, namespace)
}

// ClusterNames lists the hub's clusters.
//
// Deprecated: use OCM's own client.
func (c *Client) ClusterNames(ctx context.Context) ([]string, error) {
	return reader.Reader{Clients: c.api}.ClusterNames(ctx)
}

// Changes signals whenever an addon or a work may have changed, or with clusters a ManagedCluster.
//
// Deprecated: use berth status --watch -o json.
func (c *Client) Changes(ctx context.Context, clusters bool) (<-chan struct{}, error) {
	return reader.Reader{Clients: c.api}.Changes(ctx, clusters)
}

// Confirm reports whether the hub still holds the snapshot's MCA and works, and no others.
//
// Deprecated: controllers.Manager confirms every removal itself.
func (c *Cache) Confirm(ctx context.Context, s plan.Snapshot) (bool, error) {
	live, err := c.Live(ctx, s)
	return err == nil && live.Matches(s), err
}

// AbsentWorks returns those of the named works that the hub does not have.
//
// Deprecated: use FindWorks.
func (c *Client) AbsentWorks(ctx context.Context, cluster string, names []string) ([]string, error) {
	_, absent, err := c.FindWorks(ctx, cluster, names)
	return absent, err
}
