// Package addon describes an addon: the definition that its author writes, and what is loaded from it.
package addon

import (
	"path"
	"slices"

	"github.com/berth-addon/berth/internal/patch"
	"github.com/berth-addon/berth/pkg/manifest"
)

// The type of a definition file.
const (
	APIVersion = "berth.dev/v1alpha1"
	Kind       = "AddonDefinition"
)

// Definition is the file that turns a chart or a manifest folder into an addon.
type Definition struct {
	APIVersion  string `json:"apiVersion"`
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description,omitempty"`

	Source    Source     `json:"source"`
	Namespace Namespaces `json:"namespace,omitzero"`
	Cleanup   Cleanup    `json:"cleanup,omitzero"`

	// Values override the chart's own.
	Values map[string]any `json:"values,omitempty"`
	// Variables maps the name of a config variable to the dotted path of the value that it sets.
	Variables map[string]string `json:"variables,omitempty"`
	// APIVersions are APIs that the chart may take for granted on every managed cluster.
	APIVersions []string `json:"apiVersions,omitempty"`
	// DropCRDDescriptions trades `kubectl explain` for smaller works.
	DropCRDDescriptions bool   `json:"dropCRDDescriptions,omitempty"`
	Objects             []Rule `json:"objects,omitempty"`
	// Patches change the rendered objects, in order, before the config's settings are applied.
	Patches []Patch `json:"patches,omitempty"`
}

type (
	// Patch is an entry of a kustomization's patches: the text Patch, and an optional Target.
	Patch = patch.Patch
	// PatchTarget selects objects by Group, Version, Kind, Name, Namespace, LabelSelector and AnnotationSelector.
	PatchTarget = patch.Target
)

// Source says where the objects come from. Exactly one of Chart and Manifests is set.
type Source struct {
	// Chart is a folder, a .tgz, an oci:// reference, or a name in Repository.
	Chart string `json:"chart,omitempty"`
	// Repository is the URL of a Helm repository.
	Repository string `json:"repository,omitempty"`
	// Version is that of a remote chart, or a range of versions.
	Version string `json:"version,omitempty"`
	// Digest is the SHA-256 of the chart's archive, or of its OCI manifest.
	Digest string `json:"digest,omitempty"`
	// Manifests is a folder of .yaml, .yml and .json files.
	Manifests string `json:"manifests,omitempty"`
}

// Namespaces says where the agent may run.
type Namespaces struct {
	// WrittenFor is the namespace that the source hard-codes. It is inferred when empty.
	WrittenFor string `json:"writtenFor,omitempty"`
	// Default applies when nobody chose a namespace. A loaded addon always has one.
	Default string `json:"default,omitempty"`
	// Allowed holds glob patterns. Empty allows every namespace.
	Allowed []string `json:"allowed,omitempty"`
	// HonourInstallNamespace lets a ManagedClusterAddOn's v1alpha1 spec.installNamespace choose.
	HonourInstallNamespace bool `json:"honourInstallNamespace,omitempty"`
	// Labels are for the install namespace, such as the Pod security level that the agent needs.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are for the install namespace.
	Annotations map[string]string `json:"annotations,omitempty"`
}

// CleanupPolicy says whether a namespace that the agent has left may be deleted.
type CleanupPolicy string

// The cleanup policies. A loaded addon always has one.
const (
	IfCreatedAndUnused CleanupPolicy = "IfCreatedAndUnused"
	Never              CleanupPolicy = "Never"
)

// Cleanup says what becomes of a namespace that the agent has left.
type Cleanup struct {
	Policy CleanupPolicy `json:"policy,omitempty"`
	// Leftovers are what the agent creates at run time, and so no reason to keep the namespace.
	Leftovers []Leftover `json:"leftovers,omitempty"`
}

// Leftover names objects exactly by type, and by a glob pattern of their name.
type Leftover struct {
	// Group is empty for the core group.
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

// Rule changes how the objects that it matches are treated.
type Rule struct {
	// Group, when set, and Kind match exactly. Name is a glob pattern; empty matches every name.
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	Name  string `json:"name,omitempty"`

	// PinTo is the object's namespace, wherever the agent runs.
	PinTo string `json:"pinTo,omitempty"`
	// CopyTo are namespaces that get a copy as well.
	CopyTo []string `json:"copyTo,omitempty"`
	// Keep leaves the object behind on uninstall.
	Keep bool `json:"keep,omitempty"`
	// Optional marks a kind that a cluster may not have.
	Optional bool `json:"optional,omitempty"`
	// AgentWrites are the JSONPaths of fields that the agent writes itself.
	AgentWrites []string `json:"agentWrites,omitempty"`
}

// Matches reports whether the rule covers the object.
func (r Rule) Matches(id manifest.ID) bool {
	return r.Kind == id.Kind && (r.Group == "" || r.Group == id.Group) && (r.Name == "" || glob(r.Name, id.Name))
}

// Matches reports whether the object is this leftover.
func (l Leftover) Matches(id manifest.ID) bool {
	return l.Group == id.Group && l.Kind == id.Kind && glob(l.Name, id.Name)
}

// Allows reports whether the agent may run in the namespace.
func (n Namespaces) Allows(namespace string) bool {
	return len(n.Allowed) == 0 || namespace == n.Default ||
		slices.ContainsFunc(n.Allowed, func(pattern string) bool { return glob(pattern, namespace) })
}

// glob matches nothing when the pattern is malformed.
func glob(pattern, name string) bool {
	ok, err := path.Match(pattern, name)
	return ok && err == nil
}
