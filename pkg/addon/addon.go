package addon

import (
	chart "helm.sh/helm/v4/pkg/chart/v2"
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
