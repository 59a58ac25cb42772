package placement

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
)

// SameMetadata compares labels and annotations, but for the record that every kubectl apply rewrites.
func SameMetadata(a, b metav1.ObjectMeta) bool {
	written := func(m metav1.ObjectMeta) map[string]string {
		annotations := maps.Clone(m.Annotations)
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		return annotations
	}
	return maps.Equal(a.Labels, b.Labels) && maps.Equal(written(a), written(b))
}

// SameCluster reports whether an edit leaves the cluster as it was. Either may be nil.
func SameCluster(a, b *clusterv1.ManagedCluster) bool {
	return a == b || a != nil && b != nil && SameMetadata(a.ObjectMeta, b.ObjectMeta) && equality.Semantic.DeepEqual(a.Spec, b.Spec)
}

func (e Edit) clusterEdited(name string) bool {
	return !SameCluster(e.Before.Clusters[name], e.After.Clusters[name])
}

func (e Edit) placementEdited() bool {
	was, is := e.Before.Placements[e.Placement], e.After.Placements[e.Placement]
	if was == nil || is == nil {
		return was != is
	}
	// The API server fills in defaults that a file lacks, and they must not look like an edit.
	const disabled = clusterv1beta1.PlacementDisableAnnotation
	return was.Annotations[disabled] != is.Annotations[disabled] || !equality.Semantic.DeepEqual(defaulted(was.Spec), defaulted(is.Spec))
}

// editsDoubted reports whether a cluster changes whose verdict is not known.
func (e Edit) editsDoubted(verdicts map[string]verdict) bool {
	for name, v := range verdicts {
		if v.doubt != "" && e.clusterEdited(name) {
			return true
		}
	}
	return false
}

// anyEdit is for a Placement that cannot be evaluated. With a limit, one cluster can displace any other.
func (e Edit) anyEdit() bool {
	for key := range e.After.Bindings {
		if key.Namespace == e.Placement.Namespace && e.Before.Bindings[key] == nil {
			return true
		}
	}
	sameSet := func(a, b *clusterv1beta2.ManagedClusterSet) bool { return equality.Semantic.DeepEqual(a.Spec, b.Spec) }
	return e.placementEdited() || !maps.EqualFunc(e.Before.Sets, e.After.Sets, sameSet) || !maps.EqualFunc(e.Before.Clusters, e.After.Clusters, SameCluster)
}

// defaulted fills in the CRD's defaults within lists, which kubectl apply replaces whole.
func defaulted(spec clusterv1beta1.PlacementSpec) *clusterv1beta1.PlacementSpec {
	out := spec.DeepCopy()
	for i := range out.Tolerations {
		if out.Tolerations[i].Operator == "" {
			out.Tolerations[i].Operator = clusterv1beta1.TolerationOpEqual
		}
	}
	for _, config := range out.PrioritizerPolicy.Configurations {
		if config.ScoreCoordinate != nil && config.ScoreCoordinate.Type == "" {
			config.ScoreCoordinate.Type = clusterv1beta1.ScoreCoordinateTypeBuiltIn
		}
	}
	return out
}
