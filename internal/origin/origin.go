// Package origin says where something that a cluster runs was decided. Origins are stored and compared
// as values; their sentences are made here, for people only.
package origin

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// APIDefault is what the API server stores when agentInstallNamespace is omitted.
	APIDefault = "open-cluster-management-agent-addon"
	// IntentAnnotation on an AddOnDeploymentConfig says whether a stored APIDefault was meant.
	IntentAnnotation = "berth.dev/install-namespace"
)

// Kind is a place where something can be decided.
type Kind string

// The kinds.
const (
	Definition Kind = "Definition"
	Config     Kind = "AddOnDeploymentConfig"
	Addon      Kind = "ManagedClusterAddOn"
	Cluster    Kind = "ManagedCluster"
	ConfigMap  Kind = "ConfigMap"
	Secret     Kind = "Secret"
	// Chart is the chart's own values, and Framework those that Berth gives in place of OCM's addon-framework.
	Chart     Kind = "Chart"
	Framework Kind = "Framework"
	// DeployType is a built-in addon's own choice for the cluster, such as VolSync's OLM mode.
	DeployType Kind = "DeployType"
	// Running is what the cluster has already, and PreviousManager what another manager gave it.
	Running         Kind = "Running"
	PreviousManager Kind = "PreviousManager"
)

// Origin is one such place.
type Origin struct {
	Kind Kind `json:"kind"`
	// Name is that of the object, with its namespace.
	Name string `json:"name,omitempty"`
	// Part is the key, label, variable or overlay of it that set a value.
	Part string `json:"part,omitempty"`

	// Ignored is a namespace in the MCA's spec.installNamespace, which the addon does not honour.
	Ignored string `json:"ignored,omitempty"`
	// Ambiguous names a config that holds APIDefault, when nothing shows whether its author wrote that.
	Ambiguous string `json:"ambiguous,omitempty"`
}

// Of returns the origin that is this object.
func Of(kind Kind, obj metav1.Object) Origin {
	if kind == Cluster {
		return Origin{Kind: kind, Name: obj.GetName()}
	}
	return Origin{Kind: kind, Name: obj.GetNamespace() + "/" + obj.GetName()}
}

// String completes "It comes from ...".
func (o Origin) String() string {
	whole := cmp.Or(map[Kind]string{
		Definition: "the addon's definition", DeployType: "the addon's deploy type", Chart: "the chart", Framework: "Berth, as OCM's addon-framework would",
	}[o.Kind], string(o.Kind)+" "+o.Name)
	if o.Part != "" {
		return o.Part + " of " + whole
	}
	return whole
}

// Why completes "The addon runs in the namespace, ...".
func (o Origin) Why() string {
	why := map[Kind]string{
		Definition: "the addon's default", Config: "chosen by " + o.String(), Addon: "chosen by the ManagedClusterAddOn's spec.installNamespace",
		DeployType: "which its deploy type fixes", Running: "where it already ran", PreviousManager: "where the previous manager installed it",
	}[o.Kind]
	if o.Ignored != "" {
		why += fmt.Sprintf("; this addon ignores spec.installNamespace, so name %s in an AddOnDeploymentConfig", o.Ignored)
	}
	if o.Ambiguous != "" {
		why += fmt.Sprintf("; AddOnDeploymentConfig %s holds only the API's default, so to choose %s annotate it with %s=explicit", o.Ambiguous, APIDefault, IntentAnnotation)
	}
	return why
}

// Chooser says who chose a namespace, briefly enough for a column.
func (o Origin) Chooser() string {
	return map[Kind]string{
		Definition: "default", Config: "config " + o.Name, Addon: "the ManagedClusterAddOn's spec.installNamespace",
		DeployType: "deploy type", Running: "where it already ran", PreviousManager: "previous manager",
	}[o.Kind]
}
