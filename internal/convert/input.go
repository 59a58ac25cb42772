package convert

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// pick finds the two objects among whatever else an addon's deploy folder holds.
func (f *findings) pick(objs []*unstructured.Unstructured) (_ *addonv1alpha1.AddOnTemplate, cma *unstructured.Unstructured, _ error) {
	templates := ofKind(objs, "AddOnTemplate")
	switch {
	case len(templates) == 0:
		return nil, nil, errors.New("the input holds no AddOnTemplate; give the file that has it, or the output of kubectl get addontemplate NAME -o yaml")
	case len(templates) > 1:
		return nil, nil, fmt.Errorf("the input holds %d AddOnTemplates, among them %s and %s; convert one at a time", len(templates), templates[0].GetName(), templates[1].GetName())
	}
	template := &addonv1alpha1.AddOnTemplate{}
	fields := map[string]any{"metadata": map[string]any{"name": templates[0].GetName()}, "spec": templates[0].Object["spec"]}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fields, template, true); err != nil {
		return nil, nil, fmt.Errorf("AddOnTemplate %s cannot be read: %w; correct its spec", templates[0].GetName(), err)
	}
	if template.Name == "" {
		return nil, nil, errors.New("the AddOnTemplate has no metadata.name; add it")
	}
	if template.Spec.AddonName == "" {
		return nil, nil, fmt.Errorf("AddOnTemplate %s has no spec.addonName; add it", template.Name)
	}
	for _, obj := range objs {
		switch {
		case obj == templates[0]:
		case !slices.Contains(ofKind(objs, "ClusterManagementAddOn"), obj):
			f.warn("%s is not converted, and stays on the hub as it is.", manifest.IDOf(obj))
		case obj.GetName() != template.Spec.AddonName:
			return nil, nil, fmt.Errorf("ClusterManagementAddOn %s is not that of AddOnTemplate %s, whose addon is %s; leave it out, or correct the name",
				obj.GetName(), template.Name, template.Spec.AddonName)
		case cma != nil:
			return nil, nil, fmt.Errorf("the input holds ClusterManagementAddOn %s twice; leave one out", obj.GetName())
		default:
			cma = obj
		}
	}
	if cma == nil {
		f.warn("The input holds no ClusterManagementAddOn. Remove the template from the one on the hub, or OCM goes on serving the addon.")
	}
	return template, cma, nil
}

func ofKind(objs []*unstructured.Unstructured, kind string) []*unstructured.Unstructured {
	return slices.DeleteFunc(slices.Clone(objs), func(obj *unstructured.Unstructured) bool {
		return obj.GetKind() != kind || obj.GroupVersionKind().Group != addonv1alpha1.GroupName
	})
}

func (f *findings) manifestsOf(template *addonv1alpha1.AddOnTemplate) (manifests []*unstructured.Unstructured) {
	for i, raw := range template.Spec.AgentSpec.Workload.Manifests {
		obj := &unstructured.Unstructured{}
		// The decoder's error would quote the manifest, which may be a Secret.
		if obj.UnmarshalJSON(raw.Raw) != nil || obj.GetAPIVersion() == "" || obj.GetName() == "" {
			f.fail("spec.agentSpec.workload.manifests[%d] is not an object with apiVersion, kind and metadata.name; correct it", i)
			continue
		}
		manifests = append(manifests, obj)
	}
	if len(template.Spec.AgentSpec.Workload.Manifests) == 0 {
		f.fail("AddOnTemplate %s has nothing under spec.agentSpec.workload.manifests; an addon needs at least one object", template.Name)
	}
	return manifests
}
