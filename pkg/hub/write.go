package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// operation is one step of a JSON patch.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// set writes a field whether or not it exists. Setting the resource version makes it a precondition.
func set(path string, value any) operation {
	return operation{Op: "add", Path: path, Value: value}
}

// Apply carries out one write to a work.
func (c *Cache) Apply(ctx context.Context, write work.Write) error {
	w, api := *write.Work, c.client.api.Works.RESTClient()
	w.TypeMeta = metav1.TypeMeta{APIVersion: workv1.GroupVersion.String(), Kind: "ManifestWork"}
	patch := []operation{
		set("/metadata/resourceVersion", w.ResourceVersion), set("/metadata/labels", w.Labels),
		set("/metadata/annotations", w.Annotations), set("/metadata/ownerReferences", w.OwnerReferences),
	}
	source := c.own
	if feeds := c.addons.all()[w.Labels[addonv1.AddonLabelKey]]; feeds != nil && w.Labels[work.AddonLabel] == "" {
		source = feeds.inherited
	}
	at := func(request *rest.Request) *rest.Request {
		return request.Namespace(w.Namespace).Resource(hubapi.Works.Resource)
	}
	var err error
	switch write.Verb {
	case work.Create:
		err = c.send(ctx, source, at(api.Post()), w)
	case work.Replace:
		err = c.send(ctx, source, at(api.Put()).Name(w.Name), w)
	case work.Annotate:
		err = c.send(ctx, source, at(api.Patch(types.JSONPatchType)).Name(w.Name), patch)
	case work.Protect:
		err = c.send(ctx, source, at(api.Patch(types.JSONPatchType)).Name(w.Name), append(patch, set("/spec/deleteOption", w.Spec.DeleteOption)))
	case work.Delete:
		err = c.client.api.Metadata.Resource(hubapi.Works).Namespace(w.Namespace).Delete(ctx, w.Name,
			metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &w.UID, ResourceVersion: &w.ResourceVersion}})
	}
	if apierrors.IsAlreadyExists(err) {
		c.client.doubts.raise(w.Namespace)
	}
	if err != nil {
		return fmt.Errorf("%s ManifestWork %s/%s: %w", write.Verb, w.Namespace, w.Name, err)
	}
	return nil
}

// send asks for the metadata alone in reply, and notes the version for Current.
func (c *Cache) send(ctx context.Context, source *feed, request *rest.Request, body any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	result := request.Body(encoded).Param("fieldValidation", metav1.FieldValidationIgnore).
		SetHeader("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json").Do(ctx)
	if err := result.Error(); err != nil {
		return err
	}
	reply, _ := result.Raw() // Its error is the one above.
	var written metav1.PartialObjectMetadata
	if err := json.Unmarshal(reply, &written); err != nil {
		return err
	}
	c.written.add(source, &written)
	return nil
}

// SetStatus writes the parts of an MCA's status that Berth derives, unless the MCA has changed.
func (c *Cache) SetStatus(ctx context.Context, mca *addonv1.ManagedClusterAddOn, status *addonv1.ManagedClusterAddOnStatus) error {
	var patch struct {
		Metadata struct {
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
		Status struct {
			Conditions       []metav1.Condition            `json:"conditions"`
			Namespace        *string                       `json:"namespace"`
			HealthCheck      addonv1.HealthCheck           `json:"healthCheck"`
			SupportedConfigs []addonv1.ConfigGroupResource `json:"supportedConfigs"`
			ConfigReferences []addonv1.ConfigReference     `json:"configReferences"`
			RelatedObjects   []addonv1.ObjectReference     `json:"relatedObjects"`
			// Registrations is left out unless it changes, and null when the last one goes.
			Registrations *[]addonv1.RegistrationConfig `json:"registrations,omitempty"`
		} `json:"status"`
	}
	patch.Metadata.ResourceVersion = mca.ResourceVersion
	patch.Status.Conditions, patch.Status.HealthCheck = status.Conditions, status.HealthCheck
	patch.Status.SupportedConfigs, patch.Status.ConfigReferences = status.SupportedConfigs, status.ConfigReferences
	patch.Status.RelatedObjects = status.RelatedObjects
	if status.Namespace != "" {
		patch.Status.Namespace = &status.Namespace
	}
	if !equality.Semantic.DeepEqual(status.Registrations, mca.Status.Registrations) {
		patch.Status.Registrations = &status.Registrations
	}
	request := c.client.api.Addons.AddonV1beta1().RESTClient().Patch(types.MergePatchType).
		Namespace(mca.Namespace).Resource(hubapi.Addons.Resource).Name(mca.Name).SubResource("status")
	if err := c.send(ctx, c.mcasOf(mca.Name), request, patch); err != nil {
		return fmt.Errorf("write the status of ManagedClusterAddOn %s/%s: %w", mca.Namespace, mca.Name, err)
	}
	return nil
}

// SetInstalledIn records the agent's namespace on its MCA, or removes the record when that is "".
// ACM grants update but not patch, so the MCA is read untyped: a field of a newer API must survive.
func (c *Cache) SetInstalledIn(ctx context.Context, mca *addonv1.ManagedClusterAddOn, namespace string) error {
	api := c.client.api.Dynamic.Resource(hubapi.Addons).Namespace(mca.Namespace)
	live, err := api.Get(ctx, mca.Name, metav1.GetOptions{})
	if err == nil {
		annotations := map[string]string{}
		maps.Copy(annotations, live.GetAnnotations())
		if annotations[plan.InstalledInAnnotation] = namespace; namespace == "" {
			delete(annotations, plan.InstalledInAnnotation)
		}
		live.SetAnnotations(annotations)
		live.SetResourceVersion(mca.ResourceVersion)
		live, err = api.Update(ctx, live, metav1.UpdateOptions{})
	}
	if err != nil {
		return fmt.Errorf("annotate ManagedClusterAddOn %s/%s: %w", mca.Namespace, mca.Name, err)
	}
	c.written.add(c.mcasOf(mca.Name), live)
	return nil
}
