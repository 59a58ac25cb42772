package addon

import (
	chart "helm.sh/helm/v4/pkg/chart/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
)

// Addon is a definition with its source loaded. It is shared between goroutines and never modified.
type Addon struct {
	Definition
	// Content is what Source pointed to.
	Content *Content
	// Tailor adapts a built-in addon to each cluster. It is nil for others.
	Tailor Tailor
	// Registrar takes the place of the definition's Registration for an addon in Go. It is nil for others.
	Registrar *Registrar
	// InstallLabel names a cluster label that installs the addon when it is "true".
	InstallLabel string
	// ConfigMapSelector is a label selector for the ConfigMaps that Tailor reads, in the manager's namespace.
	ConfigMapSelector string
	// Extras are delivered as they are, beside the content, if there is no Tailor.
	Extras []Object
	// Fresh are the texts, in its values or manifests, that its Go code makes anew on each call, the longest first.
	Fresh []string
	// SetsAvailable is true for an addon whose own code writes the condition Available.
	SetsAvailable bool
	// ConfigKinds are the types of config that it takes besides AddOnDeploymentConfigs.
	ConfigKinds []addonv1.ConfigGroupResource
	// StandIn is true when the real definition is not known. What this one leaves out then says nothing of the installation.
	StandIn bool
}

// Content is a loaded chart or manifest folder.
type Content struct {
	Chart     *chart.Chart
	Manifests []*unstructured.Unstructured
	// Digest differs whenever the content does.
	Digest string
	// Unasked is true for a built-in chart whose questions about APIs follow from the cluster's vendor label, and are not put to the cluster.
	Unasked bool
	// Options are those of an addon in Go code. Digest covers them.
	Options []ObjectOption
}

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

// Object is one of the agent's objects, with how it is to be treated.
type Object struct {
	*unstructured.Unstructured
	// Keep leaves the object behind when it is dropped or uninstalled.
	Keep bool
	// Optional marks a kind that the cluster may not have.
	Optional bool
	// Once marks a hook that is created and then left alone.
	Once bool
	// UpgradeOnly marks a hook that a first install leaves out.
	UpgradeOnly bool
	// AgentWrites are the JSONPaths of fields that the agent writes itself.
	AgentWrites []string
	// Transient marks a hook that is deleted once it has served. Late marks one that stays, and that only post- hooks have.
	Transient, Late bool
	Healthy         HealthCheck
	// Option is nil unless the addon's code has one for the object.
	Option *ObjectOption
}
