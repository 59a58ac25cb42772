// Package render turns an addon's chart or manifests into the objects for one namespace.
package render

import (
	"time"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

// Input is everything that a render depends on. Equal inputs give equal output, unless the chart
// generates something that Generated does not hold yet.
type Input struct {
	Definition *addon.Definition `json:"-"`
	Content    *addon.Content    `json:"-"`
	Namespace  string
	// Values and then Variables override the definition's values.
	Values    map[string]any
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
}

// Workloads holds the settings of an AddOnDeploymentConfig that work for any chart.
type Workloads struct {
	NodePlacement *addonv1.NodePlacement
	// Registries are tried in order, and the last one that matches wins.
	Registries []addonv1.ImageMirror
	Resources  []addonv1.ContainerResourceRequirements
	Proxy      addonv1.ProxyConfig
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
	// Notices are for the fleet's owner: a setting that did not apply, a description that was dropped.
	Notices []string
	// Warnings are for the addon's author: what relocation left in doubt, skipped hooks.
	Warnings []string
}
