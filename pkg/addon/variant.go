package addon

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// Cluster is what the hub knows of a managed cluster.
type Cluster struct {
	Name        string
	KubeVersion string
	// OpenShift is true when the label vendor is OpenShift, in any letter case.
	OpenShift bool
}

// Target is one installation, as a Tailor sees it.
type Target struct {
	Cluster Cluster
	// Annotations are those of the ManagedClusterAddOn.
	Annotations map[string]string
	Config      addonv1.AddOnDeploymentConfigSpec
	ConfigMaps  []*corev1.ConfigMap
}

// Tailor chooses what a cluster gets. It is pure and cheap, since it runs on every pass.
// Its error is shown to the user, and leaves the running agent alone.
type Tailor func(Target) (Variant, error)

// Variant is what one cluster gets.
type Variant struct {
	// Content is rendered into the chosen namespace. When it is nil, Extras are the whole agent.
	Content *Content
	// FixedNamespace is where an agent without Content runs. Berth neither creates nor deletes it.
	FixedNamespace string
	// Values override the definition's.
	Values map[string]any
	// Variables are the config variables that are left to apply, each with the value that it sets.
	Variables []Variable
	// Extras are delivered as they are. Only they may depend on the cluster's name, so that
	// clusters can share a render.
	Extras []Object
	// Configured is true when Content has the config's node placement, mirrors, resources and proxy already.
	Configured bool
	// Notices name the settings that cannot apply, and why.
	Notices []string
}

// Variable is a config variable bound to a chart value.
type Variable struct {
	Name string
	// Path is the dotted path of the value.
	Path  string
	Value string
}

// VariantFor returns what the target gets: the Tailor's choice, or else the addon's content
// with the variables that the definition maps.
func (a *Addon) VariantFor(target Target) (Variant, error) {
	if a.Tailor != nil {
		return a.Tailor(target)
	}
	variant := Variant{Content: a.Content, Extras: a.Extras}
	for _, variable := range target.Config.CustomizedVariables {
		path, mapped := a.Variables[variable.Name]
		if !mapped {
			variant.Notices = append(variant.Notices, fmt.Sprintf(
				"Variable %s is not applied: the definition of %s does not list it under variables.", variable.Name, a.Name))
			continue
		}
		variant.Variables = append(variant.Variables, Variable{Name: variable.Name, Path: path, Value: variable.Value})
	}
	return variant, nil
}
