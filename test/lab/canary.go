package lab

import (
	"context"
	"fmt"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
)

// CanaryGroup is the first decision group of PlaceWithCanary.
const CanaryGroup = "canary"

const canaryPlacement = `apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSet
metadata: {name: global}
spec: {clusterSelector: {selectorType: LabelSelector, labelSelector: {}}}
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: {namespace: %[1]s, name: global}
spec: {clusterSet: global}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {namespace: %[1]s, name: %[2]s}
spec:
  predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {env: %[2]s}}}}]
  decisionStrategy:
    groupStrategy:
      decisionGroups: [{groupName: %[3]s, groupClusterSelector: {labelSelector: {matchLabels: {%[3]s: "true"}}}}]`

// PlaceWithCanary makes a Placement of the clusters labelled env=NAME, with those labelled canary=true in a group of their own.
// It writes the decisions as OCM's scheduler would, for clusters that the caller has labelled so.
func (l *Lab) PlaceWithCanary(ctx context.Context, namespace, name, canary string, others ...string) error {
	if _, err := l.Hub.Kubectl(ctx, fmt.Sprintf(canaryPlacement, namespace, name, CanaryGroup), "apply", "-f", "-"); err != nil {
		return err
	}
	for i, group := range []struct {
		name     string
		clusters []string
	}{{CanaryGroup, []string{canary}}, {"", others}} {
		decision := &clusterv1beta1.PlacementDecision{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprintf("%s-decision-%d", name, i+1)}}
		err := l.Hub.put(ctx, decision, func() {
			decision.Labels = map[string]string{
				clusterv1beta1.PlacementLabel: name, clusterv1beta1.DecisionGroupIndexLabel: strconv.Itoa(i), clusterv1beta1.DecisionGroupNameLabel: group.name,
			}
		})
		decision.Status.Decisions = make([]clusterv1beta1.ClusterDecision, len(group.clusters))
		for n, cluster := range group.clusters {
			decision.Status.Decisions[n].ClusterName = cluster
		}
		if err == nil {
			err = l.Hub.Client.Status().Update(ctx, decision)
		}
		if err != nil {
			return fmt.Errorf("write a decision of Placement %s/%s: %w", namespace, name, err)
		}
	}
	return nil
}
