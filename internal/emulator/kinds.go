package emulator

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

const (
	configKind  = "AddOnDeploymentConfig"
	mcaKind     = "ManagedClusterAddOn"
	cmaKind     = "ClusterManagementAddOn"
	clusterKind = "ManagedCluster"

	placementKind = "Placement"
	setKind       = "ManagedClusterSet"
	bindingKind   = "ManagedClusterSetBinding"
)

// clusterScoped are the kinds without a namespace.
var clusterScoped = []string{cmaKind, clusterKind, setKind, addon.Kind}

// hubKinds makes an empty object of each kind that bears on an addon.
var hubKinds = map[schema.GroupVersionKind]func() metav1.Object{
	schema.GroupVersion(addonv1alpha1.GroupVersion).WithKind(configKind):           func() metav1.Object { return &addonv1.AddOnDeploymentConfig{} },
	schema.GroupVersion(addonv1.GroupVersion).WithKind(configKind):                 func() metav1.Object { return &addonv1.AddOnDeploymentConfig{} },
	schema.GroupVersion(addonv1alpha1.GroupVersion).WithKind(mcaKind):              func() metav1.Object { return &addonv1alpha1.ManagedClusterAddOn{} },
	schema.GroupVersion(addonv1.GroupVersion).WithKind(mcaKind):                    func() metav1.Object { return &addonv1.ManagedClusterAddOn{} },
	schema.GroupVersion(addonv1alpha1.GroupVersion).WithKind(cmaKind):              func() metav1.Object { return &addonv1alpha1.ClusterManagementAddOn{} },
	schema.GroupVersion(addonv1.GroupVersion).WithKind(cmaKind):                    func() metav1.Object { return &addonv1.ClusterManagementAddOn{} },
	schema.GroupVersion(clusterv1.GroupVersion).WithKind(clusterKind):              func() metav1.Object { return &clusterv1.ManagedCluster{} },
	schema.GroupVersion(clusterv1beta1.GroupVersion).WithKind("PlacementDecision"): func() metav1.Object { return &clusterv1beta1.PlacementDecision{} },
	schema.GroupVersion(clusterv1beta1.GroupVersion).WithKind(placementKind):       func() metav1.Object { return &clusterv1beta1.Placement{} },
	schema.GroupVersion(clusterv1beta2.GroupVersion).WithKind(setKind):             func() metav1.Object { return &clusterv1beta2.ManagedClusterSet{} },
	schema.GroupVersion(clusterv1beta2.GroupVersion).WithKind(bindingKind):         func() metav1.Object { return &clusterv1beta2.ManagedClusterSetBinding{} },
	schema.GroupVersion(workv1.GroupVersion).WithKind("ManifestWork"):              func() metav1.Object { return &workv1.ManifestWork{} },
	v1alpha1.Resource.GroupVersion().WithKind(addon.Kind):                          func() metav1.Object { return &v1alpha1.AddonDefinition{} },
	corev1.SchemeGroupVersion.WithKind("ConfigMap"):                                func() metav1.Object { return &corev1.ConfigMap{} },
	corev1.SchemeGroupVersion.WithKind("Secret"):                                   func() metav1.Object { return &corev1.Secret{} },
}

// typedOf decodes an object of one of hubKinds, and returns the fields that its type does not have.
func typedOf(obj *unstructured.Unstructured) (typed metav1.Object, unknown []error, err error) {
	text, err := json.Marshal(obj.Object)
	if err != nil {
		return nil, nil, err
	}
	typed = hubKinds[obj.GroupVersionKind()]()
	unknown, err = strictjson.UnmarshalStrict(text, typed, strictjson.DisallowUnknownFields)
	return typed, unknown, err
}

// toBeta converts as OCM's webhook does.
func toBeta(obj metav1.Object) (metav1.Object, error) {
	switch in := obj.(type) {
	case *addonv1alpha1.ManagedClusterAddOn:
		out := &addonv1.ManagedClusterAddOn{}
		err := addonv1.Convert_v1alpha1_ManagedClusterAddOn_To_v1beta1_ManagedClusterAddOn(in, out, nil)
		if namespace := in.Spec.InstallNamespace; namespace != "" { //nolint:staticcheck // The old field is what is being converted.
			metav1.SetMetaDataAnnotation(&out.ObjectMeta, addonv1.InstallNamespaceAnnotation, namespace)
		}
		return out, err
	case *addonv1alpha1.ClusterManagementAddOn:
		out := &addonv1.ClusterManagementAddOn{}
		return out, addonv1.Convert_v1alpha1_ClusterManagementAddOn_To_v1beta1_ClusterManagementAddOn(in, out, nil)
	}
	return obj, nil
}

// toAlpha undoes toBeta.
func toAlpha(obj runtime.Object) (runtime.Object, error) {
	switch in := obj.DeepCopyObject().(type) {
	case *addonv1.ManagedClusterAddOn:
		out := &addonv1alpha1.ManagedClusterAddOn{}
		err := addonv1.Convert_v1beta1_ManagedClusterAddOn_To_v1alpha1_ManagedClusterAddOn(in, out, nil)
		out.Spec.InstallNamespace = in.Annotations[addonv1.InstallNamespaceAnnotation] //nolint:staticcheck // The old field is what is being converted.
		delete(out.Annotations, addonv1.InstallNamespaceAnnotation)
		return out, err
	case *addonv1.ClusterManagementAddOn:
		out := &addonv1alpha1.ClusterManagementAddOn{}
		return out, addonv1.Convert_v1beta1_ClusterManagementAddOn_To_v1alpha1_ClusterManagementAddOn(in, out, nil)
	}
	return obj, nil
}

// otherVersion refuses a kind of hubKinds in a version that the hub does not serve. Ignoring it would pass for a change that changes nothing.
func otherVersion(kind schema.GroupVersionKind) error {
	for known := range hubKinds {
		if known.GroupKind() == kind.GroupKind() {
			return fmt.Errorf("%s has no kind %s; use %s", kind.GroupVersion(), kind.Kind, known.GroupVersion())
		}
	}
	return nil
}
