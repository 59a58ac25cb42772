package reader

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/hubapi"
)

const (
	// chartSelector selects what the manager's chart has created.
	chartSelector = "app.kubernetes.io/name=berth"
	// fieldManager is what the API server makes of Berth's user agent.
	fieldManager = "berth"
	sampleSize   = 100
)

// discover adds Berth's addons to the query's. The survey must have the works and the definitions.
func (r Reader) discover(ctx context.Context, s *emulator.Store, q Query) ([]string, error) {
	charted := metav1.ListOptions{LabelSelector: chartSelector}
	if err := list(ctx, "ClusterManagementAddOns", r.Addons.AddonV1beta1().ClusterManagementAddOns().List, charted, into(s)); err != nil {
		return nil, err
	}
	names := slices.AppendSeq(slices.Clone(q.Addons), maps.Keys(s.CMAs))
	for _, definition := range s.Definitions {
		names = append(names, definition.Addon)
	}
	for _, works := range s.Works {
		for _, w := range works {
			names = append(names, w.Addon())
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	reported, err := r.reportedOn(ctx, q.Cluster, names)
	return slices.Sorted(slices.Values(append(names, reported...))), err
}

// reportedOn finds the other addons whose status Berth has written, such as one whose first install failed before any work.
// It samples each name, since a hub may have a dozen other addons on every cluster.
func (r Reader) reportedOn(ctx context.Context, cluster string, known []string) (found []string, _ error) {
	seen := slices.Clone(known)
	for {
		var others []fields.Selector
		for _, name := range seen {
			others = append(others, fields.OneTermNotEqualSelector("metadata.name", name))
		}
		options := metav1.ListOptions{FieldSelector: fields.AndSelectors(others...).String(), Limit: sampleSize}
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		sample, err := r.Metadata.Resource(hubapi.Addons).Namespace(cluster).List(pageCtx, options)
		cancel()
		if err != nil {
			return nil, fmt.Errorf("list ManagedClusterAddOns: %w", err)
		}
		for _, mca := range sample.Items {
			if !slices.Contains(seen, mca.Name) {
				seen = append(seen, mca.Name)
			}
			if !slices.Contains(found, mca.Name) && slices.ContainsFunc(mca.ManagedFields, berthsStatus) {
				found = append(found, mca.Name)
			}
		}
		if sample.Continue == "" || len(sample.Items) == 0 {
			return found, nil
		}
	}
}

func berthsStatus(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == fieldManager && entry.Subresource == "status"
}
