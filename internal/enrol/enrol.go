// Package enrol works out the hub objects that put a chart on a fleet, and how a later request changes them.
package enrol

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/manifest"
)

// The kinds besides the definition's.
const (
	ConfigKind     = "AddOnDeploymentConfig"
	ManagementKind = "ClusterManagementAddOn"
)

// The annotation that marks what berth add has created. It names the addon.
const madeAnnotation = "berth.dev/added-for"

// Request is what someone asks for. A zero field leaves what the hub has.
type Request struct {
	Name                       string
	Chart, Repository, Version string
	// Values replace the definition's, and Set then edits them.
	Values map[string]any
	Set    func(values map[string]any) error
	// Facts replace those of the same path.
	Facts []addon.Fact
	// Timeout is the definition's rollout.timeout.
	Timeout   string
	Namespace string
	// Placements are added to those that the addon has. Rollout is for these, or for all if there are none.
	Placements []addonv1.PlacementRef
	Rollout    Rollout
}

// Objects are an addon's on the hub. Each is nil when it does not exist.
type Objects struct {
	Definition, Config, Management *unstructured.Unstructured
}

// Write is one object before and after. Before is nil for a new one.
type Write struct {
	Before, After *unstructured.Unstructured
}

// Changes reports whether there is anything to write.
func (w Write) Changes() bool {
	return w.Before == nil || !equality.Semantic.DeepEqual(w.Before.Object, w.After.Object)
}

// IncompleteError is the flag that a new addon needs.
type IncompleteError string

func (e IncompleteError) Error() string { return "a new addon needs " + string(e) }

// Made reports whether berth add created the object.
func Made(obj *unstructured.Unstructured) bool {
	return obj.GetAnnotations()[madeAnnotation] == obj.GetName()
}

// Apply returns the objects as the request leaves them. It refuses to touch what someone else has made.
func (r Request) Apply(existing Objects) (Objects, error) {
	for _, obj := range existing.List() {
		switch {
		case !Made(obj):
			return Objects{}, fmt.Errorf("%s was not made by berth add, so nothing is changed; edit it where it came from, or choose another name", manifest.IDOf(obj))
		case obj.GetDeletionTimestamp() != nil:
			return Objects{}, fmt.Errorf("%s is being deleted, so nothing is changed; try again when it has gone", manifest.IDOf(obj))
		}
	}
	if existing.Management == nil && len(r.Placements) == 0 {
		return Objects{}, IncompleteError("--placement")
	}
	definition, err := r.definition(existing.Definition)
	if err != nil {
		return Objects{}, err
	}
	config, err := r.config(existing)
	if err != nil {
		return Objects{}, err
	}
	management, err := r.management(existing.Management, config)
	if err != nil {
		return Objects{}, err
	}
	return Objects{Definition: definition, Config: config, Management: management}, nil
}

// List leaves out those that do not exist.
func (o Objects) List() []*unstructured.Unstructured {
	return slices.DeleteFunc([]*unstructured.Unstructured{o.Definition, o.Config, o.Management}, func(obj *unstructured.Unstructured) bool { return obj == nil })
}

// Writes returns them in a safe order, and marks the new ones.
func Writes(before, after Objects) []Write {
	writes := []Write{{before.Config, after.Config}, {before.Definition, after.Definition}}
	management := Write{before.Management, after.Management}
	if before.Management == nil {
		// OCM installs as soon as this exists.
		writes = append(writes, management)
	} else {
		// A new canary must be in place before the version that it is to stop.
		writes = append([]Write{management}, writes...)
	}
	writes = slices.DeleteFunc(writes, func(w Write) bool { return w.After == nil })
	for _, w := range writes {
		if w.Before == nil {
			annotate(w.After, madeAnnotation, w.After.GetName())
		}
	}
	return writes
}

// ConfigNamespace is where the addon's config is or goes: where the ClusterManagementAddOn says, or else with the first Placement.
func (r Request) ConfigNamespace(management *unstructured.Unstructured) string {
	spec, _ := specOf(management) // Apply reports that error.
	for _, config := range spec.DefaultConfigs {
		if config.ConfigGroupResource == configType && config.Name == r.Name {
			return config.Namespace
		}
	}
	if management != nil || len(r.Placements) == 0 {
		return ""
	}
	return r.Placements[0].Namespace
}

func (r Request) config(existing Objects) (*unstructured.Unstructured, error) {
	namespace := r.ConfigNamespace(existing.Management)
	switch {
	case namespace == "" && r.Namespace != "":
		return nil, fmt.Errorf("%s %s no longer has the config that berth add made, so nothing is changed; set the namespace in the config that it has", ManagementKind, r.Name)
	case namespace == "" || existing.Config != nil && r.Namespace == "":
		return existing.Config, nil
	case existing.Config == nil && existing.Management != nil && r.Namespace == "":
		// A guess could move the addon.
		return nil, fmt.Errorf("%s %s/%s is missing; give --namespace, with the one that the addon runs in, to create it again", ConfigKind, namespace, r.Name)
	}
	config := cmp.Or(existing.Config, newObject(addonv1.GroupVersion.String(), ConfigKind, namespace, r.Name)).DeepCopy()
	// Without this, a namespace that equals the API's default would not count as chosen.
	annotate(config, installns.IntentAnnotation, "explicit")
	return config, unstructured.SetNestedField(config.Object, cmp.Or(r.Namespace, r.Name), "spec", "agentInstallNamespace")
}

// NewDefinition returns an AddonDefinition without a spec.
func NewDefinition(name string) *unstructured.Unstructured {
	return newObject(addon.APIVersion, addon.Kind, "", name)
}

func newObject(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	obj.SetNamespace(namespace)
	obj.SetName(name)
	return obj
}

func annotate(obj *unstructured.Unstructured, key, value string) {
	annotations := obj.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	obj.SetAnnotations(annotations)
}
