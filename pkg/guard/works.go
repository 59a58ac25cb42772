package guard

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// Work returns the namespace work that holds the record. In every phase it orphans the Namespace,
// so that nothing but the cleanup Job can delete it.
func (r Record) Work(cluster, addonName string) (work.Desired, error) {
	namespace := &corev1.Namespace{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: work.NamespaceKind.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: r.Namespace},
	}
	treatment := work.Treatment{Orphan: true, Feedback: r.feedback()}
	switch r.Phase {
	case Claiming:
		// CreateOnly writes nothing on a namespace that exists, so the marker proves creation.
		namespace.Annotations = map[string]string{MarkerAnnotation: r.Marker}
		treatment.Strategy = &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly}
	case Holding:
		// Without force, a label that a user set to another value is reported and not overwritten.
		treatment.Strategy = work.ServerSide(addonName, false)
		namespace.Labels, namespace.Annotations = r.metadata()
	case Releasing:
		treatment.Strategy = work.ServerSide(addonName, false)
	case Sweeping, Cancelling:
		// Any other strategy would create the namespace again once the Job has deleted it.
		treatment.Strategy = &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}
	}
	item, err := work.TypedItem(namespace, work.Namespace, treatment)
	if err != nil {
		return work.Desired{}, err
	}
	items := []work.Item{item}
	if r.Phase.Dangerous() {
		job, err := r.jobItems()
		if err != nil {
			return work.Desired{}, err
		}
		items = append(items, job...)
	}
	return work.Desired{
		Cluster: cluster, Name: work.Name(addonName, work.Namespace, r.Namespace), Addon: addonName, Role: work.Namespace,
		Annotations: map[string]string{stored.NamespaceKey: stored.Text(stored.Namespace(r))}, Items: items,
	}, nil
}
