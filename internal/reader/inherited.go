package reader

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/fleet"
	"github.com/berth-addon/berth/pkg/work"
)

// maxSamples bounds the requests for a manager that names its works differently on each cluster.
const maxSamples = 8

// surveyInherited reads another manager's works, without fetching its CRDs once per cluster.
//
// Nothing in their metadata marks the works that hold CRDs, but a manager names them alike on every
// cluster. So one work of each name is read, and where it holds only CRDs it stands for the rest.
func (r Reader) surveyInherited(ctx context.Context, s *emulator.Store, q Query, addonName string) error {
	options := metav1.ListOptions{LabelSelector: hubapi.InheritedWorks([]string{addonName})}
	heads := map[string][]metav1.ObjectMeta{}
	err := list(ctx, "ManifestWorks", r.Metadata.Resource(hubapi.Works).Namespace(q.Cluster).List, cached(options), func(head *metav1.PartialObjectMetadata) error {
		heads[head.Namespace] = append(heads[head.Namespace], head.ObjectMeta)
		return nil
	})
	if err != nil || len(heads) == 0 {
		return err
	}
	samples, err := r.sampleCRDWorks(ctx, heads)
	if err != nil {
		return err
	}
	var skipped []fields.Selector
	for name := range samples {
		skipped = append(skipped, fields.OneTermNotEqualSelector("metadata.name", name))
	}
	options.FieldSelector = fields.AndSelectors(skipped...).String()
	if err := r.surveyWorks(ctx, s, q, options); err != nil {
		return err
	}

	// Where the other works hold no workload, the skipped one must, as when an operator comes from OLM.
	var complete []fields.Selector
	for cluster, works := range heads {
		if standIn(s, addonName, cluster, works, samples) {
			complete = append(complete, fields.OneTermNotEqualSelector("metadata.namespace", cluster))
		}
	}
	if len(samples) == 0 || len(complete) == len(heads) {
		return nil
	}
	options.FieldSelector = fields.AndSelectors(complete...).String()
	return r.surveyWorks(ctx, s, q, options)
}

// sampleCRDWorks returns, by name, the works that hold only CRDs on the cluster with the most works.
func (r Reader) sampleCRDWorks(ctx context.Context, heads map[string][]metav1.ObjectMeta) (map[string]*work.Seen, error) {
	var fullest []metav1.ObjectMeta
	for cluster, works := range heads {
		if len(works) > len(fullest) || len(works) == len(fullest) && cluster < fullest[0].Namespace {
			fullest = works
		}
	}
	samples := map[string]*work.Seen{}
	for _, head := range fullest[:min(len(fullest), maxSamples)] {
		w, err := r.Works.ManifestWorks(head.Namespace).Get(ctx, head.Name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("read ManifestWork %s/%s: %w", head.Namespace, head.Name, err)
		}
		w.Status = workv1.ManifestWorkStatus{} // It is true of that cluster alone.
		if seen := work.Observe(w); seen.Role() == work.CRDs {
			samples[head.Name] = seen
		}
	}
	return samples, nil
}

// standIn adds the samples in place of a cluster's skipped works, and reports whether it could.
func standIn(s *emulator.Store, addonName, cluster string, heads []metav1.ObjectMeta, samples map[string]*work.Seen) bool {
	if !slices.ContainsFunc(s.Works[cluster], func(w fleet.Work) bool {
		return w.Addon() == addonName && slices.ContainsFunc(w.Entries, work.Entry.IsWorkload)
	}) {
		return false
	}
	for _, head := range heads {
		known := slices.ContainsFunc(s.Works[cluster], func(w fleet.Work) bool { return w.Name == head.Name })
		if sample := samples[head.Name]; sample != nil && !known {
			seen := *sample
			seen.ObjectMeta, seen.ManagedFields = head, nil
			s.Works[cluster] = append(s.Works[cluster], fleet.Work{Seen: &seen})
		}
	}
	return true
}
