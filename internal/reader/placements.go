package reader

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"

	"github.com/berth-addon/berth/internal/emulator"
)

// The resources from which OCM decides where an addon goes.
var (
	Placements = schema.GroupVersion(clusterv1beta1.GroupVersion).WithResource("placements")
	Sets       = schema.GroupVersion(clusterv1beta2.GroupVersion).WithResource("managedclustersets")
	Bindings   = schema.GroupVersion(clusterv1beta2.GroupVersion).WithResource("managedclustersetbindings")
	decisions  = schema.GroupVersion(clusterv1beta1.GroupVersion).WithResource("placementdecisions")
)

// SurveyDecisions adds the PlacementDecisions, if it may read them.
func (r Reader) SurveyDecisions(ctx context.Context, s *emulator.Store) error {
	clear(s.Placed)
	_, err := r.surveyOptional(ctx, s, decisions)
	return err
}

// SurveyPlacements adds what it takes to evaluate Placements. Where it may not, the fleet says what it doubts.
func (r Reader) SurveyPlacements(ctx context.Context, s *emulator.Store, q Query) error {
	if q.Cluster != "" {
		// Under numberOfClusters, whether one cluster is selected depends on the others.
		if err := list(ctx, "ManagedClusters", r.Clusters.ManagedClusters().List, metav1.ListOptions{}, into(s)); err != nil {
			return err
		}
	}
	s.Placing.Complete = true
	for _, resource := range []schema.GroupVersionResource{Placements, Sets, Bindings} {
		read, err := r.surveyOptional(ctx, s, resource)
		if err != nil {
			return err
		}
		s.Placing.Complete = s.Placing.Complete && read
	}
	return nil
}

func (r Reader) surveyOptional(ctx context.Context, s *emulator.Store, resource schema.GroupVersionResource) (read bool, _ error) {
	err := list(ctx, resource.Resource, r.Dynamic.Resource(resource).List, metav1.ListOptions{}, s.AddUnstructured)
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}
