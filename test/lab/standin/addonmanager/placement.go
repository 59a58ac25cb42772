package addonmanager

import (
	"context"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	rollout "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1alpha1"
	decisions "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// placement is a Placement and the clusters that it has decided on.
type placement struct {
	clusterv1beta1.Placement
	decisions decisionList
	clusters  sets.Set[string]
}

// decisionList hands OCM's rollout library the decisions that have been read already.
type decisionList []*clusterv1beta1.PlacementDecision

func (d decisionList) List(labels.Selector, string) ([]*clusterv1beta1.PlacementDecision, error) {
	return d, nil
}

func (m *addonManager) placement(ctx context.Context, ref addonv1beta1.PlacementRef) (*placement, error) {
	p := &placement{clusters: sets.New[string]()}
	if err := m.client.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, &p.Placement); err != nil {
		return nil, err
	}
	var list clusterv1beta1.PlacementDecisionList
	if err := m.client.List(ctx, &list, client.InNamespace(ref.Namespace), client.MatchingLabels{clusterv1beta1.PlacementLabel: ref.Name}); err != nil {
		return nil, err
	}
	for _, decision := range list.Items {
		p.decisions = append(p.decisions, &decision)
		for _, cluster := range decision.Status.Decisions {
			p.clusters.Insert(cluster.ClusterName)
		}
	}
	return p, nil
}

// turn asks OCM's own rollout library which clusters may have the new configuration now.
func (p *placement) turn(strategy clusterv1alpha1.RolloutStrategy, states []rollout.ClusterRolloutStatus) (rollout.RolloutResult, error) {
	if strategy.Type == clusterv1alpha1.Progressive {
		strategy.Progressive = ptr.To(ptr.Deref(strategy.Progressive, clusterv1alpha1.RolloutProgressive{}))
		if strategy.Progressive.MaxConcurrency == (intstr.IntOrString{}) {
			strategy.Progressive.MaxConcurrency = p.Spec.DecisionStrategy.GroupStrategy.ClustersPerDecisionGroup
		}
	}
	groups := decisions.NewPlacementDecisionClustersTracker(&p.Placement, p.decisions, nil)
	if err := groups.Refresh(); err != nil {
		return rollout.RolloutResult{}, err
	}
	handler, err := rollout.NewRolloutHandler[*addon](groups, nil)
	if err != nil {
		return rollout.RolloutResult{}, err
	}
	_, result, err := handler.GetRolloutCluster(strategy, states)
	return result, err
}
