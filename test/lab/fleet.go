package lab

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const detachFinalizer = "cluster.open-cluster-management.io/api-resource-cleanup"

// Register adds an available ManagedCluster and its hub namespace, or replaces the labels of one that exists.
// Only ClusterName has an agent behind it.
func (l *Lab) Register(ctx context.Context, name string, labels map[string]string) error {
	if err := l.Hub.ensure(ctx, namespaceNamed(name)); err != nil {
		return err
	}
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := l.Hub.put(ctx, cluster, func() { cluster.Labels, cluster.Spec.HubAcceptsClient = labels, true }); err != nil {
		return fmt.Errorf("register cluster %s: %w", name, err)
	}
	before := cluster.DeepCopy()
	cluster.Status.Version.Kubernetes = l.Hub.version
	for _, condition := range []string{
		clusterv1.ManagedClusterConditionHubAccepted, clusterv1.ManagedClusterConditionJoined, clusterv1.ManagedClusterConditionAvailable,
	} {
		meta.SetStatusCondition(&cluster.Status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionTrue, Reason: "Registered"})
	}
	return l.Hub.Client.Status().Patch(ctx, cluster, client.MergeFrom(before))
}

// Detach removes a cluster as OCM does: it marks the ManagedCluster as deleting, takes it out of every placement
// decision, deletes its addons and then its works, and lets it go. A finalizer on either blocks it until ctx ends.
// The cluster's hub namespace stays.
func (l *Lab) Detach(ctx context.Context, name string) error {
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	edit := func(change func(client.Object, string) bool) error {
		return l.Hub.put(ctx, cluster, func() { change(cluster, detachFinalizer) })
	}
	for _, step := range []func() error{
		func() error { return l.Hub.Client.Get(ctx, client.ObjectKeyFromObject(cluster), cluster) },
		func() error { return edit(controllerutil.AddFinalizer) },
		func() error { return l.Hub.Client.Delete(ctx, cluster) },
		func() error { return l.unplace(ctx, name) },
		func() error {
			return l.drain(ctx, name, schema.GroupVersion(addonv1alpha1.GroupVersion).WithKind("ManagedClusterAddOn"))
		},
		func() error {
			return l.drain(ctx, name, schema.GroupVersion(workv1.GroupVersion).WithKind("ManifestWork"))
		},
		func() error { return edit(controllerutil.RemoveFinalizer) },
	} {
		if err := step(); err != nil {
			return fmt.Errorf("detach cluster %s: %w", name, err)
		}
	}
	return nil
}

// drain deletes objects of a kind until the namespace has none, also those created meanwhile.
func (l *Lab) drain(ctx context.Context, namespace string, kind schema.GroupVersionKind) error {
	return until(ctx, func(ctx context.Context) error {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := l.Hub.Client.List(ctx, list, client.InNamespace(namespace)); err != nil || len(list.Items) == 0 {
			return err
		}
		for _, object := range list.Items {
			if object.DeletionTimestamp != nil {
				continue
			}
			object.SetGroupVersionKind(kind)
			if err := l.Hub.Client.Delete(ctx, &object); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		return fmt.Errorf("%s %s is still there, with finalizers %v", kind.Kind, list.Items[0].Name, list.Items[0].Finalizers)
	})
}

// Place makes a Placement select exactly these clusters, by writing its decision as OCM's scheduler would.
// The namespace must exist.
func (l *Lab) Place(ctx context.Context, namespace, placement string, clusters ...string) error {
	owner := &clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: placement}}
	if err := l.Hub.put(ctx, owner, func() {}); err != nil {
		return fmt.Errorf("write Placement %s/%s: %w", namespace, placement, err)
	}
	decision := &clusterv1beta1.PlacementDecision{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: placement + "-decision-1"}}
	err := l.Hub.put(ctx, decision, func() {
		decision.Labels = map[string]string{clusterv1beta1.PlacementLabel: placement, clusterv1beta1.DecisionGroupIndexLabel: "0"}
		decision.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, schema.GroupVersion(clusterv1beta1.GroupVersion).WithKind("Placement"))}
	})
	if err != nil {
		return fmt.Errorf("write the decision of Placement %s/%s: %w", namespace, placement, err)
	}
	decision.Status.Decisions = make([]clusterv1beta1.ClusterDecision, len(clusters))
	for i, cluster := range clusters {
		decision.Status.Decisions[i].ClusterName = cluster
	}
	return l.Hub.Client.Status().Update(ctx, decision)
}

func (l *Lab) unplace(ctx context.Context, cluster string) error {
	decisions := &clusterv1beta1.PlacementDecisionList{}
	if err := l.Hub.Client.List(ctx, decisions); err != nil {
		return err
	}
	selects := func(d clusterv1beta1.ClusterDecision) bool { return d.ClusterName == cluster }
	for _, decision := range decisions.Items {
		if !slices.ContainsFunc(decision.Status.Decisions, selects) {
			continue
		}
		decision.Status.Decisions = slices.DeleteFunc(decision.Status.Decisions, selects)
		if err := l.Hub.Client.Status().Update(ctx, &decision); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// put creates or updates an object, as change leaves it.
func (c *Cluster) put(ctx context.Context, object client.Object, change func()) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := controllerutil.CreateOrUpdate(ctx, c.Client, object, func() error { change(); return nil })
		return err
	})
}
