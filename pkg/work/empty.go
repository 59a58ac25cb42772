package work

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
)

// contentFields names, for each kind that a chart may ship empty for its agent to fill in, the fields that it fills.
var contentFields = map[schema.GroupKind][]string{
	{Kind: "Secret"}:    {"data", "stringData"},
	{Kind: "ConfigMap"}: {"data", "binaryData"},

	{Group: rbacv1.GroupName, Kind: "Role"}:               {"rules"},
	{Group: rbacv1.GroupName, Kind: "ClusterRole"}:        {"rules", "aggregationRule"},
	{Group: rbacv1.GroupName, Kind: "RoleBinding"}:        {"subjects"},
	{Group: rbacv1.GroupName, Kind: "ClusterRoleBinding"}: {"subjects"},
}

// Fillable reports whether a chart may ship an object of this kind for its agent to fill in.
func Fillable(kind schema.GroupKind) bool {
	return contentFields[kind] != nil
}

// shippedEmpty reports whether the object has nothing but its metadata.
func shippedEmpty(obj *unstructured.Unstructured) bool {
	fields := contentFields[obj.GroupVersionKind().GroupKind()]
	return fields != nil && !slices.ContainsFunc(fields, func(field string) bool { return !isPlaceholder(obj.Object[field]) })
}

// shippedBlank reports whether the object has keys that only wait for the agent's values. They cannot be
// left out, since a TLS Secret is refused without them and a Pod that refers to one does not start.
// Elsewhere a blank value may be a setting, so the definition has to say that the agent writes it.
func shippedBlank(obj addon.Object) bool {
	kind := obj.GroupVersionKind().GroupKind()
	if kind.Group != "" || !Fillable(kind) || shippedEmpty(obj.Unstructured) {
		return false
	}
	for _, field := range contentFields[kind] {
		values, _ := obj.Object[field].(map[string]any)
		for _, value := range values {
			if !isPlaceholder(value) {
				return false
			}
		}
	}
	return obj.Object["type"] == string(corev1.SecretTypeTLS) ||
		slices.ContainsFunc(contentFields[kind], func(field string) bool { return slices.Contains(obj.AgentWrites, "."+field) })
}

// grants is the part of a role or a binding that gives rights.
type grants struct {
	Rules    []struct{} `json:"rules"`
	Subjects []struct{} `json:"subjects"`
}

// mayGrant reports whether the cluster may have rules or subjects that Update wrote for the entry.
func mayGrant(spec *workv1.ManifestWorkSpec, n int, entry Entry) bool {
	if entry.ID.Group != rbacv1.GroupName || slices.ContainsFunc(spec.ManifestConfigs, func(config workv1.ManifestConfigOption) bool {
		return config.UpdateStrategy != nil && config.UpdateStrategy.Type != workv1.UpdateStrategyTypeUpdate && config.ResourceIdentifier == entry.identifier()
	}) {
		return false
	}
	var written grants
	return !entry.Acknowledged || json.Unmarshal(spec.Workload.Manifests[n].Raw, &written) != nil || len(written.Rules)+len(written.Subjects) > 0
}

// revoking keeps an item under Update until the rights that an earlier release gave in it are gone.
// Server-side apply removes only what it wrote itself, and would leave them for good.
func (i Item) revoking(seen *Seen) Item {
	if !i.empty || seen == nil {
		return i
	}
	if entry, _ := seen.Entry(i.ID); entry.granting {
		i.Strategy, i.Digest = nil, sha256.Sum256(i.Digest[:])
	}
	return i
}
