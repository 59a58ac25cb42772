package webhook

import (
	"encoding/json"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"open-cluster-management.io/api/addon/v1alpha1"
	"open-cluster-management.io/api/addon/v1beta1"
)

const (
	convertPath = "/convert"

	addonKind      = "ManagedClusterAddOn"
	managementKind = "ClusterManagementAddOn"

	installNamespaceAnnotation = "addon.open-cluster-management.io/v1alpha1-install-namespace"
)

// converters are keyed by the kind and version that they produce.
var converters = map[schema.GroupVersionKind]func([]byte) (runtime.Object, error){
	schema.GroupVersion(v1beta1.GroupVersion).WithKind(addonKind):       decoding(addonToBeta),
	schema.GroupVersion(v1alpha1.GroupVersion).WithKind(addonKind):      decoding(addonToAlpha),
	schema.GroupVersion(v1beta1.GroupVersion).WithKind(managementKind):  decoding(v1beta1.Convert_v1alpha1_ClusterManagementAddOn_To_v1beta1_ClusterManagementAddOn),
	schema.GroupVersion(v1alpha1.GroupVersion).WithKind(managementKind): decoding(v1beta1.Convert_v1beta1_ClusterManagementAddOn_To_v1alpha1_ClusterManagementAddOn),
}

// Attach points a CRD at this server if OCM converts its kind by webhook, and leaves any other alone.
func (s *Server) Attach(crd *apiextensionsv1.CustomResourceDefinition) {
	if kind := crd.Spec.Names.Kind; kind != addonKind && kind != managementKind {
		return
	}
	crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
		Strategy: apiextensionsv1.WebhookConverter,
		Webhook: &apiextensionsv1.WebhookConversion{
			ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: ptr.To(s.url + convertPath), CABundle: s.caPEM},
			ConversionReviewVersions: []string{"v1"},
		},
	}
}

func convertAll(review *apiextensionsv1.ConversionReview) {
	request := ptr.Deref(review.Request, apiextensionsv1.ConversionRequest{})
	response := &apiextensionsv1.ConversionResponse{UID: request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	review.Request, review.Response = nil, response
	for _, object := range request.Objects {
		converted, err := convert(object.Raw, request.DesiredAPIVersion)
		if err != nil {
			response.Result = metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
			return
		}
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Object: converted})
	}
}

func convert(raw []byte, apiVersion string) (runtime.Object, error) {
	var source metav1.TypeMeta
	if err := json.Unmarshal(raw, &source); err != nil {
		return nil, err
	}
	target := schema.FromAPIVersionAndKind(apiVersion, source.Kind)
	converter, known := converters[target]
	if !known {
		return nil, fmt.Errorf("no conversion to %s", target)
	}
	converted, err := converter(raw)
	if err != nil {
		return nil, err
	}
	converted.GetObjectKind().SetGroupVersionKind(target)
	return converted, nil
}

func decoding[In, Out any, OutPointer interface {
	*Out
	runtime.Object
}](typed func(*In, OutPointer, conversion.Scope) error) func([]byte) (runtime.Object, error) {
	return func(raw []byte) (runtime.Object, error) {
		in, out := new(In), OutPointer(new(Out))
		if err := json.Unmarshal(raw, in); err != nil {
			return nil, err
		}
		return out, typed(in, out, nil)
	}
}

func addonToBeta(in *v1alpha1.ManagedClusterAddOn, out *v1beta1.ManagedClusterAddOn, scope conversion.Scope) error {
	if err := v1beta1.Convert_v1alpha1_ManagedClusterAddOn_To_v1beta1_ManagedClusterAddOn(in, out, scope); err != nil {
		return err
	}
	if namespace := in.Spec.InstallNamespace; namespace != "" { //nolint:staticcheck // The old field is what is being converted.
		metav1.SetMetaDataAnnotation(&out.ObjectMeta, installNamespaceAnnotation, namespace)
	}
	return nil
}

func addonToAlpha(in *v1beta1.ManagedClusterAddOn, out *v1alpha1.ManagedClusterAddOn, scope conversion.Scope) error {
	if err := v1beta1.Convert_v1beta1_ManagedClusterAddOn_To_v1alpha1_ManagedClusterAddOn(in, out, scope); err != nil {
		return err
	}
	out.Spec.InstallNamespace = in.Annotations[installNamespaceAnnotation] //nolint:staticcheck // The old field is what is being converted.
	delete(out.Annotations, installNamespaceAnnotation)
	for i, reference := range out.Status.ConfigReferences {
		// v1alpha1 requires the name a second time, outside desiredConfig.
		if reference.DesiredConfig != nil {
			out.Status.ConfigReferences[i].ConfigReferent = reference.DesiredConfig.ConfigReferent
		}
	}
	return nil
}
