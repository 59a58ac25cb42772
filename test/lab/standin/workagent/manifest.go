package workagent

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
)

// manifest is one object of a work, how to apply it, and how that went.
type manifest struct {
	object   *unstructured.Unstructured
	meta     workv1.ManifestResourceMeta
	strategy workv1.UpdateStrategy
	owner    metav1.OwnerReference
	orphaned bool

	uid types.UID
	err error
}

// applyStages lists the kinds that go first. All others follow, in the work's order.
var applyStages = [][]string{
	{"Namespace", "CustomResourceDefinition", "PriorityClass", "StorageClass", "PersistentVolume"},
	{"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"},
	{"ServiceAccount", "NetworkPolicy", "ResourceQuota", "LimitRange", "PodDisruptionBudget"},
	{"Secret", "ConfigMap", "PersistentVolumeClaim"},
	{"Service"},
	{"Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController", "Pod", "Job", "CronJob", "HorizontalPodAutoscaler"},
	{"APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"},
}

func inApplyOrder(manifests []*manifest) []*manifest {
	stage := func(m *manifest) int {
		for i, kinds := range applyStages {
			if slices.Contains(kinds, m.meta.Kind) {
				return i
			}
		}
		return len(applyStages)
	}
	return slices.SortedStableFunc(slices.Values(manifests), func(a, b *manifest) int { return cmp.Compare(stage(a), stage(b)) })
}

func (a *agent) parse(work *workv1.ManifestWork, record *workv1.AppliedManifestWork) []*manifest {
	var manifests []*manifest
	for i, raw := range work.Spec.Workload.Manifests {
		m := &manifest{object: &unstructured.Unstructured{}, owner: ownerFor(record)}
		if m.err = m.object.UnmarshalJSON(raw.Raw); m.err == nil {
			m.object.SetUID("")
			m.meta, m.err = a.identify(m.object)
		}
		m.meta.Ordinal = int32(i)
		m.orphaned = orphans(work.Spec.DeleteOption, identifier(m.meta))
		if strategy := configFor(work, m.meta).UpdateStrategy; strategy != nil {
			m.strategy = *strategy
		}
		manifests = append(manifests, m)
	}
	return manifests
}

// identify leaves the resource empty when the cluster does not know the kind.
func (a *agent) identify(object *unstructured.Unstructured) (workv1.ManifestResourceMeta, error) {
	kind := object.GroupVersionKind()
	resource := workv1.ManifestResourceMeta{
		Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Namespace: object.GetNamespace(), Name: object.GetName(),
	}
	mapping, err := a.managed.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return resource, fmt.Errorf("the server doesn't have a resource type %q", kind.Kind)
	}
	resource.Resource = mapping.Resource.Resource
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		resource.Namespace = ""
	}
	return resource, nil
}

func identifier(m workv1.ManifestResourceMeta) workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Group: m.Group, Resource: m.Resource, Namespace: m.Namespace, Name: m.Name}
}

func resourceOf(m workv1.ManifestResourceMeta) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: m.Group, Version: m.Version, Resource: m.Resource}
}

// orphans compares rules exactly. Unlike manifest configs, they have no wildcards.
func orphans(option *workv1.DeleteOption, id workv1.ResourceIdentifier) bool {
	switch {
	case option == nil || option.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground:
		return false
	case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan:
		return true
	default:
		return option.SelectivelyOrphan != nil && slices.Contains(option.SelectivelyOrphan.OrphaningRules, workv1.OrphaningRule(id))
	}
}

// configFor takes the strategy, the feedback rules and the condition rules each from the first matching config that has them.
func configFor(work *workv1.ManifestWork, m workv1.ManifestResourceMeta) workv1.ManifestConfigOption {
	var found workv1.ManifestConfigOption
	for _, config := range work.Spec.ManifestConfigs {
		id := config.ResourceIdentifier
		if id.Group != m.Group || id.Resource != m.Resource || !matches(id.Namespace, m.Namespace) || !matches(id.Name, m.Name) {
			continue
		}
		found.UpdateStrategy = cmp.Or(found.UpdateStrategy, config.UpdateStrategy)
		if len(found.FeedbackRules) == 0 {
			found.FeedbackRules = config.FeedbackRules
		}
		if len(found.ConditionRules) == 0 {
			found.ConditionRules = config.ConditionRules
		}
	}
	return found
}

func matches(pattern, name string) bool {
	matched, err := path.Match(pattern, name)
	return err == nil && matched
}
