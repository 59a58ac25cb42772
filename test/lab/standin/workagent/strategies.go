package workagent

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	workv1 "open-cluster-management.io/api/work/v1"
)

// apply carries out a manifest's update strategy and notes the object's UID.
func (a *agent) apply(ctx context.Context, m *manifest) error {
	var strategy func(context.Context, *manifest) (*unstructured.Unstructured, error)
	switch m.strategy.Type {
	case workv1.UpdateStrategyTypeReadOnly:
		// Not even an orphan rule is carried out, so an owner reference from before stays.
		return nil
	case workv1.UpdateStrategyTypeCreateOnly:
		strategy = a.createOnly
	case workv1.UpdateStrategyTypeServerSideApply:
		strategy = a.serverSideApply
	default:
		strategy = a.update
	}
	live, err := strategy(ctx, m)
	if err == nil {
		m.uid = live.GetUID()
	}
	return err
}

// api trusts the manifest's namespace, so a cluster-scoped object that carries one is not found and cannot be created.
func (a *agent) api(m *manifest) dynamic.ResourceInterface {
	return a.objects.Resource(resourceOf(m.meta)).Namespace(m.object.GetNamespace())
}

func (a *agent) createOnly(ctx context.Context, m *manifest) (*unstructured.Unstructured, error) {
	live, err := a.api(m).Get(ctx, m.meta.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return a.create(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	return live, a.adopt(ctx, m, live)
}

func (a *agent) create(ctx context.Context, m *manifest) (*unstructured.Unstructured, error) {
	object := m.object.DeepCopy()
	object.SetOwnerReferences(m.owners(nil))
	return a.api(m).Create(ctx, object, metav1.CreateOptions{})
}

// adopt makes the work an owner of the live object, or ceases to if the manifest is orphaned.
func (a *agent) adopt(ctx context.Context, m *manifest, live *unstructured.Unstructured) error {
	api := a.metadata.Resource(resourceOf(m.meta)).Namespace(m.meta.Namespace)
	return patchOwners(ctx, api, live, m.owners(live.GetOwnerReferences()))
}
