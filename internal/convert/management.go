package convert

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
)

const (
	templatesResource = "addontemplates"
	configsResource   = "addondeploymentconfigs"
)

// withoutTemplate returns the ClusterManagementAddOn that makes OCM let go of the addon, in the version that it was written in.
func (f *findings) withoutTemplate(given *unstructured.Unstructured, template string) *unstructured.Unstructured {
	cma := &unstructured.Unstructured{Object: map[string]any{"apiVersion": given.GetAPIVersion(), "kind": given.GetKind()}}
	annotations := given.GetAnnotations()
	delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")
	if annotations[addonv1alpha1.AddonLifecycleAnnotationKey] == addonv1alpha1.AddonLifecycleSelfManageAnnotationValue {
		f.fail("ClusterManagementAddOn %s has the annotation %s=self, with which OCM assigns no config; remove it", given.GetName(), addonv1alpha1.AddonLifecycleAnnotationKey)
	}
	cma.SetName(given.GetName())
	cma.SetLabels(given.GetLabels())
	if len(annotations) > 0 {
		cma.SetAnnotations(annotations)
	}
	spec := mapAt(given.DeepCopy().Object, "spec")
	f.dropTemplate(spec, "supportedConfigs", template)
	f.dropTemplate(spec, "defaultConfigs", template)
	for _, placement := range mapsAt(mapAt(spec, "installStrategy"), "placements") {
		f.dropTemplate(placement, "configs", template)
	}
	if cma.Object["spec"] = spec; spec == nil {
		cma.Object["spec"] = map[string]any{}
	}
	return cma
}

// dropTemplate leaves an empty list, since a merge patch would keep the hub's if the key were absent.
func (f *findings) dropTemplate(parent map[string]any, key, template string) {
	if parent[key] == nil {
		return
	}
	kept := []any{}
	for _, config := range mapsAt(parent, key) {
		name, resource := config["name"], config["resource"]
		if key == "supportedConfigs" {
			name = mapAt(config, "defaultConfig")["name"]
		}
		switch {
		case config["group"] != addonv1alpha1.GroupName || resource != templatesResource && resource != configsResource:
			f.fail("the ClusterManagementAddOn has %v of group %q under %s, which the converted addon would not read; remove that entry", resource, config["group"], key)
		case resource == configsResource:
			kept = append(kept, config)
		case name != nil && name != template:
			f.fail("the ClusterManagementAddOn gives some clusters AddOnTemplate %v, and they would get %s instead; have it name only that one", name, template)
		}
	}
	parent[key] = kept
}
