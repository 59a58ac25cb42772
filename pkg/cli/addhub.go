package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/berth-addon/berth/internal/enrol"
	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/internal/placement"
	"github.com/berth-addon/berth/internal/reader"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/manifest"
)

// existingObjects reads those that the request would write.
func existingObjects(ctx context.Context, client reader.Reader, r enrol.Request) (found enrol.Objects, err error) {
	if _, err = client.Metadata.Resource(v1alpha1.Resource).List(ctx, metav1.ListOptions{Limit: 1}); apierrors.IsNotFound(err) {
		return found, fmt.Errorf("the hub at %s has no AddonDefinitions; install the manager's chart with hubDefinitions.enabled=true", client.Host)
	}
	if found.Definition, err = find(ctx, client.Dynamic.Resource(v1alpha1.Resource), r.Name); err != nil {
		return found, err
	}
	if found.Management, err = find(ctx, client.Dynamic.Resource(hubapi.ManagementAddons), r.Name); err != nil {
		return found, err
	}
	if namespace := r.ConfigNamespace(found.Management); namespace != "" {
		found.Config, err = find(ctx, client.Dynamic.Resource(hubapi.Configs).Namespace(namespace), r.Name)
	}
	if err != nil || found.Management != nil {
		return found, err
	}
	strays, err := client.Metadata.Resource(hubapi.Addons).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + r.Name, Limit: 1})
	if err == nil && len(strays.Items) > 0 {
		// OCM would delete those that no placement selects.
		err = fmt.Errorf("cluster %s already has a ManagedClusterAddOn %s, so nothing is changed; wait if it is being removed, or choose another name", strays.Items[0].Namespace, r.Name)
	}
	return found, err
}

// find returns nil for an object that does not exist.
func find(ctx context.Context, resource dynamic.ResourceInterface, name string) (*unstructured.Unstructured, error) {
	obj, err := resource.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return obj, err
}

// checkPlacements refuses a missing one, for which OCM would hold up the addon on all the others too.
func checkPlacements(cmd *cobra.Command, client reader.Reader, r enrol.Request, objects enrol.Objects) error {
	for _, ref := range r.Concerned(objects.Management) {
		obj, err := find(cmd.Context(), client.Dynamic.Resource(reader.Placements).Namespace(ref.Namespace), ref.Name)
		if err != nil {
			return err
		}
		if obj == nil {
			return fmt.Errorf("the hub has no Placement %s/%s, so nothing is changed; create it, or list them with: kubectl get placements -A", ref.Namespace, ref.Name)
		}
		var p clusterv1beta1.Placement
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &p); err != nil {
			return fmt.Errorf("read %s: %w", manifest.IDOf(obj), err)
		}
		if err := r.Rollout.CheckCanary(&p); err != nil {
			return err
		}
		if taints := placement.Offline(&p); len(taints) > 0 {
			warn(cmd, fmt.Sprintf("A cluster that goes offline leaves Placement %s/%s, and OCM then uninstalls %s from it. To prevent that, add tolerations of %s.",
				ref.Namespace, ref.Name, r.Name, strings.Join(taints, " and ")))
		}
	}
	return nil
}
