// Package addon describes an addon: the definition that its author writes, and what is loaded from it.
package addon

import (
	"cmp"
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
//
// These types are its only description: Parse and the JSON Schema follow from them. A field is
// required unless its json tag lets it be omitted, its comment is what an editor shows, and the
// tags is, enum and keys name the rules of internal/textrule.
type Definition struct {
	// APIVersion is the version of this format.
	APIVersion string `json:"apiVersion" enum:"berth.dev/v1alpha1"`
	// Kind is the type of this file.
	Kind string `json:"kind" enum:"AddonDefinition"`
	// Name is that of the ClusterManagementAddOn and its ManagedClusterAddOns.
	Name string `json:"name" is:"dnsLabel"`
	// ReleaseName is the chart's .Release.Name. If absent, that is the addon's name.
	ReleaseName string `json:"releaseName,omitempty" is:"releaseName"`
	// DisplayName is the name that a console shows.
	DisplayName string `json:"displayName,omitempty"`
	// Description is the text that a console shows.
	Description string `json:"description,omitempty"`

	// Source says where the objects come from. Relative paths start at the definition's folder.
	Source Source `json:"source"`
	// Namespace says where the addon may run.
	Namespace Namespaces `json:"namespace,omitzero"`
	// Cleanup says what becomes of a namespace that the addon has left.
	Cleanup Cleanup `json:"cleanup,omitzero"`
	// Rollout says how long a change may take on a cluster, and what happens when it fails.
	Rollout Rollout `json:"rollout,omitzero"`
	// Registration gives the agent credentials for the hub.
	Registration *Registration `json:"registration,omitempty"`
	// Health is Workloads, the default, or Lease if the agent must also renew a Lease of the addon's name in its namespace.
	Health Health `json:"health,omitempty" enum:"Workloads,Lease"`
	// Conventions is AddOnTemplate for a chart from berth convert, whose Pods get a config's settings as OCM's template controller gives them.
	Conventions Conventions `json:"conventions,omitempty" enum:"AddOnTemplate"`
	// DependsOn names the addons that must be Available on a cluster before this one is installed there.
	DependsOn []string `json:"dependsOn,omitempty" is:"objectName"`

	// Values override the chart's own.
	Values map[string]any `json:"values,omitempty"`
	// Overlays override those on the clusters that they select, in order.
	Overlays []Overlay `json:"overlays,omitempty"`
	// Facts set values to a cluster's name, labels and claims, over the overlays.
	Facts []Fact `json:"facts,omitempty"`
	// ValuesFrom reads values from ConfigMaps and Secrets on the hub, in order, over the facts.
	ValuesFrom []ValuesReference `json:"valuesFrom,omitempty"`
	// Variables maps the name of a config variable to the path of the value that it sets, over all others.
	Variables map[string]string `json:"variables,omitempty" keys:"variable" is:"valuePath"`
	// APIVersions are APIs that the chart may take for granted on every managed cluster.
	APIVersions []string `json:"apiVersions,omitempty" is:"api"`
	// LookupSecrets are the Secrets outside the install namespace that the chart may look up, each as NAMESPACE/NAME.
	LookupSecrets []string `json:"lookupSecrets,omitempty" is:"namespacedName"`
	// DropCRDDescriptions trades `kubectl explain` for smaller works.
	DropCRDDescriptions bool `json:"dropCRDDescriptions,omitempty"`
	// Objects are rules for single objects. All that match apply.
	Objects []Rule `json:"objects,omitempty"`
	// Patches change the rendered objects, in order, before the config's settings are applied.
	Patches []Patch `json:"patches,omitempty"`
}

// Release returns the name of the Helm release.
func (d Definition) Release() string {
	return cmp.Or(d.ReleaseName, d.Name)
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
	Chart string `json:"chart,omitempty" jsonschema:"oneof_required=chart"`
	// Repository is the URL of a Helm repository.
	Repository string `json:"repository,omitempty"`
	// Version is that of a remote chart, or a range of versions.
	Version string `json:"version,omitempty"`
	// Digest is the SHA-256 of the chart's archive, or of its OCI manifest.
	Digest string `json:"digest,omitempty" is:"digest"`
	// Manifests is a folder of .yaml, .yml and .json files.
	Manifests string `json:"manifests,omitempty" jsonschema:"oneof_required=manifests"`
}

// Namespaces says where the addon may run.
type Namespaces struct {
	// WrittenFor is the namespace that the source hard-codes. It is inferred when empty.
	WrittenFor string `json:"writtenFor,omitempty" is:"dnsLabel"`
	// Default applies when nobody chose a namespace. Empty means the one that a manifest folder was written for, or else the addon's name.
	Default string `json:"default,omitempty" is:"dnsLabel"`
	// Allowed holds glob patterns of what may be chosen besides the default. Empty allows every namespace.
	Allowed []string `json:"allowed,omitempty" is:"namespaceGlob"`
	// HonourInstallNamespace lets a ManagedClusterAddOn's v1alpha1 spec.installNamespace choose.
	HonourInstallNamespace bool `json:"honourInstallNamespace,omitempty"`
	// Labels are for the install namespace, such as the Pod security level that the addon needs.
	Labels map[string]string `json:"labels,omitempty" keys:"labelKey,notBerths,notNameLabel" is:"labelValue"`
	// Annotations are for the install namespace.
	Annotations map[string]string `json:"annotations,omitempty" keys:"annotationKey,notBerths,notNameLabel"`
}

// CleanupPolicy says whether a namespace that the addon has left may be deleted.
type CleanupPolicy string

// The cleanup policies. A loaded addon always has one.
const (
	IfCreatedAndUnused CleanupPolicy = "IfCreatedAndUnused"
	Never              CleanupPolicy = "Never"
)

// Cleanup says what becomes of a namespace that the addon has left.
type Cleanup struct {
	// Policy says whether it may be deleted. The default is IfCreatedAndUnused.
	Policy CleanupPolicy `json:"policy,omitempty" enum:"IfCreatedAndUnused,Never"`
	// Leftovers are what the addon creates at run time, and so no reason to keep the namespace.
	Leftovers []Leftover `json:"leftovers,omitempty"`
}

// Leftover names objects exactly by type, and by a glob pattern of their name.
type Leftover struct {
	// Group is the API group, and empty for the core group.
	Group string `json:"group,omitempty" is:"group"`
	// Kind is never PersistentVolumeClaim.
	Kind string `json:"kind" is:"kind,noClaim"`
	// Name is a name, or a glob pattern that has more than wildcards.
	Name string `json:"name" is:"glob,narrowGlob"`
}

// Rule changes how the objects that it matches are treated.
type Rule struct {
	// Group is the API group. Empty matches every group.
	Group string `json:"group,omitempty" is:"group"`
	// Kind matches exactly.
	Kind string `json:"kind" is:"kind"`
	// Name is a name or a glob pattern. Empty matches every name.
	Name string `json:"name,omitempty" is:"glob"`

	// PinTo is the object's namespace, wherever the addon runs.
	PinTo string `json:"pinTo,omitempty" is:"dnsLabel"`
	// CopyTo are namespaces that get a copy as well.
	CopyTo []string `json:"copyTo,omitempty" is:"dnsLabel"`
	// Keep leaves the object behind on uninstall.
	Keep bool `json:"keep,omitempty"`
	// Optional marks a kind that a cluster may not have.
	Optional bool `json:"optional,omitempty"`
	// AgentWrites are the JSONPaths of fields that the addon writes itself.
	AgentWrites []string `json:"agentWrites,omitempty" is:"jsonPath"`
	// Disposable says that the object holds and owns no data that matters, so a move or an upgrade need not wait for it. A volume claim is kept all the same.
	Disposable bool `json:"disposable,omitempty"`
	// Healthy is a check that the object must pass before the addon counts as healthy.
	Healthy HealthCheck `json:"healthy,omitzero"`
}

// Matches reports whether the rule covers the object.
func (r Rule) Matches(id manifest.ID) bool {
	return r.Kind == id.Kind && (r.Group == "" || r.Group == id.Group) && (r.Name == "" || glob(r.Name, id.Name))
}

// Allows reports whether the addon may run in the namespace.
func (n Namespaces) Allows(namespace string) bool {
	return len(n.Allowed) == 0 || namespace == n.Default ||
		slices.ContainsFunc(n.Allowed, func(pattern string) bool { return glob(pattern, namespace) })
}

// glob matches nothing when the pattern is malformed.
func glob(pattern, name string) bool {
	ok, err := path.Match(pattern, name)
	return ok && err == nil
}

// Disposable reports whether a rule says that the object holds no data that matters.
func (d *Definition) Disposable(id manifest.ID) bool {
	return slices.ContainsFunc(d.Objects, func(rule Rule) bool { return rule.Disposable && rule.Matches(id) })
}

// Conventions says whose way of applying a config an addon follows. Empty means Berth's.
type Conventions string

// AddOnTemplate is the way of OCM's template controller.
const AddOnTemplate Conventions = "AddOnTemplate"
