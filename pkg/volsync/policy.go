package volsync

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/pkg/addon"
)

const policyGroup = "policy.open-cluster-management.io"

// removeSubscription returns the OperatorPolicy that removes an OLM install of VolSync, which would
// otherwise run beside the chart's, and the right that the work agent needs to apply it.
func removeSubscription(cluster string) []addon.Object {
	role := map[string]any{
		"apiVersion": "rbac.authorization.k8s.io/v1",
		"kind":       "ClusterRole",
		"metadata": map[string]any{
			"name":   "open-cluster-management:volsync-operatorpolicy-aggregate-clusterrole",
			"labels": map[string]any{"rbac.authorization.k8s.io/aggregate-to-admin": "true"},
		},
		"rules": []any{map[string]any{
			"apiGroups": []any{policyGroup},
			"resources": []any{"operatorpolicies"},
			"verbs":     []any{"get", "create", "delete", "update"},
		}},
	}
	policy := map[string]any{
		"apiVersion": policyGroup + "/v1beta1",
		"kind":       "OperatorPolicy",
		// The policy controller watches only the namespace that is named after its cluster.
		"metadata": map[string]any{"name": "migrate-volsync-from-operatordeploy", "namespace": cluster},
		"spec": map[string]any{
			"subscription":      map[string]any{"name": olmPackage, "namespace": olmNamespace},
			"complianceType":    "mustnothave",
			"complianceConfig":  map[string]any{},
			"remediationAction": "enforce",
			"severity":          "medium",
			"upgradeApproval":   "Automatic",
			"removalBehavior": map[string]any{
				"subscriptions":          "Delete",
				"clusterServiceVersions": "Delete",
				// Deleting the CRDs would delete every user's replication.
				"customResourceDefinitions": "Keep",
				"operatorGroups":            "Keep",
			},
		},
	}
	return []addon.Object{
		{Unstructured: &unstructured.Unstructured{Object: role}},
		{Unstructured: &unstructured.Unstructured{Object: policy}, Optional: true},
	}
}
