// Package render turns an addon's chart or manifests into the objects for one namespace.
package render

import (
	"time"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Input is everything that a render depends on. Equal inputs give equal output, unless the chart
// generates something that Generated does not hold yet.
type Input struct {
	Definition *addon.Definition `json:"-"`
	Content    *addon.Content    `json:"-"`
	Namespace  string
	// Values, then Layers and then Variables override the definition's values.
	Values    map[string]any
	Layers    []Layer `json:",omitempty"`
	Variables []addon.Variable
	// Workloads is applied to every rendered workload.
	Workloads   Workloads
	KubeVersion string
	OpenShift   bool
	// ClusterName matters only to a chart that reads it, as UsesClusterName tells.
	ClusterName string
	// Generated is the Output.Generated of this cluster's previous render.
	Generated Generated
	// Release is the chart's .Release.Revision. Above 1 it is an upgrade.
	Release int `json:",omitempty"`
	// Existing are Output.Fields as they are now. The generated values in them count before those of Generated.
	Existing []Field `json:",omitempty"`
	// Fresh are the texts, in the values or the manifests, that the addon's Go code makes anew on each call.
	Fresh []string `json:",omitempty"`
	// Renew is the present time, if Output.RenewAt has come.
	Renew time.Time `json:",omitzero"`
	// Answers are the cluster's to Output.Questions. It is nil when nobody has asked the cluster,
	// and the APIs of the chart's crds/ then do not count as served.
	Answers []Answer `json:",omitempty"`
}

// Field is a text of an object that holds a generated value.
type Field struct {
	Object manifest.ID
	// Path is a JSONPath into the object as a cluster stores it, and Text what is there. For a Secret that is base64, under data.
	Path, Text string
	// Held marks a text from the addon's own works, which a render of the same record may have made.
	Held bool `json:",omitempty"`
}

// Question is what a chart asks of its cluster. With a name it is a lookup, and without one it asks for an API, or a kind of it.
type Question = stored.Question

// Answer is what the cluster said.
type Answer = stored.Answer

// Workloads holds the settings of an AddOnDeploymentConfig that work for any chart.
type Workloads struct {
	NodePlacement *addonv1.NodePlacement
	// Registries are tried in order, and the last one that matches wins.
	Registries []addonv1.ImageMirror
	Resources  []addonv1.ContainerResourceRequirements
	Proxy      addonv1.ProxyConfig
	// Template is set only for an addon with the conventions of an AddOnTemplate.
	Template TemplateFacts `json:",omitzero"`
}

// Generated records the certificates, passwords and other random values that a chart made for
// one cluster. It is opaque text, stored on the hub, and empty for a chart that makes none.
type Generated string

// Output is a rendered agent.
type Output struct {
	// Objects are in the source's order. A namespaced one has its namespace and a cluster-scoped
	// one has none. No two have the same ID, and the install Namespace is not among them.
	Objects []addon.Object
	// Hooks are in the order in which Helm runs them. Those of an install or an upgrade are among Objects too.
	Hooks []addon.Hook
	// NamespaceLabels and NamespaceAnnotations are those of the source's own install Namespace.
	NamespaceLabels      map[string]string
	NamespaceAnnotations map[string]string
	// Revision differs whenever an object that is not a hook Job or Pod does, and HooksRevision whenever a hook
	// does. Neither depends on Input.Release.
	Revision, HooksRevision string
	// ReadsRelease is false when nothing else does either.
	ReadsRelease bool
	Generated    Generated
	// Expires is when the first of the generated certificates in Objects does, or zero.
	Expires time.Time
	// RenewAt is when the first of those that can be signed again is due for that, or zero. They do not count for Expires.
	RenewAt time.Time
	// Fields are those of Objects that hold generated values.
	Fields []Field
	// Fresh are those that depend on Input.Fresh.
	Fresh []Field `json:",omitempty"`
	// Questions are those that the chart asked and a cluster can answer, whether or not Input.Answers did.
	Questions []Question
	// Notices are for the fleet's owner: a setting that did not apply, a description that was dropped.
	Notices []string
	// Warnings are for the addon's author: what relocation left in doubt, skipped hooks.
	Warnings []string
}
