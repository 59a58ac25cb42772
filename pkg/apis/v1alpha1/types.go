// Package v1alpha1 holds the AddonDefinition as an object of the hub.
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

var (
	// Resource is that of AddonDefinitions. They are cluster-scoped.
	Resource = schema.GroupVersionResource{Group: "berth.dev", Version: "v1alpha1", Resource: "addondefinitions"}
	// ConfigType is how a ClusterManagementAddOn or a ManagedClusterAddOn names that resource.
	ConfigType = addonv1.ConfigGroupResource{Group: Resource.Group, Resource: Resource.Resource}
)

// AddonDefinition turns a chart or some manifests into an addon. It is a config of OCM's, so each placement or cluster can have its own.
type AddonDefinition struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   AddonDefinitionSpec   `json:"spec"`
	Status AddonDefinitionStatus `json:"status,omitzero"`
}

// AddonDefinitionSpec has the keys of a definition file, apart from apiVersion and kind. Name defaults to the object's.
type AddonDefinitionSpec struct {
	addon.Definition
	// Inline is the key source.inline: manifests, as a YAML stream.
	Inline string
}

// AddonDefinitionStatus says what the manager has made of the spec.
type AddonDefinitionStatus struct {
	// Conditions has Loaded, which says whether clusters can run the spec, or why not.
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Addon is the name of the addon.
	Addon string `json:"addon,omitempty"`
	// Revision is the number of the spec among the addon's revisions. It is absent until the spec has loaded.
	Revision int64 `json:"revision,omitempty"`
	// Version is the chart's, to which source.version was resolved.
	Version string `json:"version,omitempty"`
	// Digest is the SHA-256 of the chart's archive, or of the inline manifests.
	Digest string `json:"digest,omitempty"`
	// ManagerNamespace is where the manager keeps the revisions.
	ManagerNamespace string `json:"managerNamespace,omitempty"`
	// Clusters is how many clusters are assigned any revision of this definition.
	Clusters int64 `json:"clusters"`
	// UpdatedClusters is how many of those run the current one.
	UpdatedClusters int64 `json:"updatedClusters"`
}

// ConditionLoaded is True once the spec's revision is stored.
const ConditionLoaded = "Loaded"

// The reasons of ConditionLoaded.
const (
	ReasonLoaded            = "Loaded"
	ReasonLoading           = "Loading"
	ReasonInvalid           = "Invalid"
	ReasonSourceUnavailable = "SourceUnavailable"
)

// New returns the object of that name.
func New(name string, spec AddonDefinitionSpec) *AddonDefinition {
	return &AddonDefinition{
		TypeMeta: metav1.TypeMeta{APIVersion: addon.APIVersion, Kind: addon.Kind}, ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec,
	}
}

// Config returns the entry that assigns a definition, in a placement's or a ManagedClusterAddOn's configs.
func Config(name string) addonv1.AddOnConfig {
	return addonv1.AddOnConfig{ConfigGroupResource: ConfigType, ConfigReferent: addonv1.ConfigReferent{Name: name}}
}
