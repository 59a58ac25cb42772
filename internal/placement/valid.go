package placement

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

var prioritizers = []string{"Balance", "Steady", "ResourceAllocatableCPU", "ResourceAllocatableMemory"}

// misconfigured finds what the API server accepts and the placement controller does not.
func misconfigured(p *clusterv1beta1.Placement) error {
	for _, selector := range selectorsOf(p) {
		if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
			return err
		}
	}
	for _, t := range p.Spec.Tolerations {
		if exists := t.Operator == clusterv1beta1.TolerationOpExists; exists && t.Value != "" || !exists && t.Key == "" {
			return errors.New("a toleration needs a key, or the operator Exists and no value")
		}
	}
	for _, config := range p.Spec.PrioritizerPolicy.Configurations {
		if c := config.ScoreCoordinate; c != nil && c.Type != clusterv1beta1.ScoreCoordinateTypeAddOn && !slices.Contains(prioritizers, c.BuiltIn) {
			return fmt.Errorf("there is no prioritizer %q", c.BuiltIn)
		}
	}
	return nil
}

func selectorsOf(p *clusterv1beta1.Placement) (selectors []*metav1.LabelSelector) {
	for _, predicate := range p.Spec.Predicates {
		selectors = append(selectors, &predicate.RequiredClusterSelector.LabelSelector, claimSelector(predicate.RequiredClusterSelector.ClaimSelector))
	}
	for _, group := range p.Spec.DecisionStrategy.GroupStrategy.DecisionGroups {
		selectors = append(selectors, &group.ClusterSelector.LabelSelector, claimSelector(group.ClusterSelector.ClaimSelector))
	}
	return selectors
}
