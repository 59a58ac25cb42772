// Package work packs objects into ManifestWorks, and reads what the work agent reports of them.
package work

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Treatment says what the work agent does with a manifest. Its JSON is part of every work's digest.
type Treatment struct {
	// Orphan leaves the object behind when its manifest or work goes.
	Orphan bool `json:"Orphan"`
	// Strategy is nil for Update.
	Strategy *workv1.UpdateStrategy `json:"Strategy"`
	Feedback []workv1.JsonPath      `json:"Feedback"`
	// Conditions are what the work agent works out for itself.
	Conditions []workv1.ConditionRule `json:"Conditions,omitempty"`
}

// Item is an encoded manifest with its treatment. Items are shared between clusters and never modified.
type Item struct {
	ID         manifest.ID
	APIVersion string
	Raw        []byte
	Treatment
	// Role is the kind of work that it belongs in.
	Role Role
	// Digest covers Raw and the treatment.
	Digest [sha256.Size]byte

	// resources holds the plural that the work agent matches rules by, or the candidates for it.
	resources []string
	// empty is true when the agent fills the object in, and the manifest has nothing that would undo that.
	empty bool
	// prescribed is true when the addon's code has chosen the strategy.
	prescribed bool
	// spec is the hash of the spec of an object that has a health, and stamped the item with that as its stamp.
	spec    string
	stamped *Item
}

// NewItem encodes an object. kinds gives its plural.
func NewItem(obj *unstructured.Unstructured, kinds manifest.Kinds, role Role, treatment Treatment) (Item, error) {
	id := manifest.IDOf(obj)
	raw, err := json.Marshal(obj.Object)
	if err != nil {
		return Item{}, fmt.Errorf("encode %s: %w", id, err)
	}
	treatment.Orphan = treatment.Orphan || holdsData(id.GroupKind())
	return Item{ID: id, APIVersion: obj.GetAPIVersion(), Raw: raw, Treatment: treatment, Role: role, resources: plurals(kinds, id.GroupKind())}.sealed(), nil
}

// TypedItem encodes an object of a built-in kind, which must have its apiVersion and kind set.
func TypedItem(obj runtime.Object, role Role, treatment Treatment) (Item, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		return Item{}, fmt.Errorf("encode %T: %w", obj, err)
	}
	delete(fields, "status")
	return NewItem(&unstructured.Unstructured{Object: fields}, manifest.Kinds{}, role, treatment)
}

// sealed fills in what follows from the manifest and its treatment.
func (i Item) sealed() Item {
	i.spec, i.stamped = "", nil
	if asks(i.Feedback, stampFeedback.Name) && !i.CreateOnly() {
		i.spec = headOf(i.Raw).specHash()
		i.stamped = new(i.Stamp(i.spec))
	}
	return i.digested()
}

func (i Item) digested() Item {
	options, _ := json.Marshal(i.Treatment) // It holds only strings and flags.
	i.Digest = sha256.Sum256(slices.Concat(i.Raw, options, []byte(strings.Join(i.resources, ","))))
	return i
}

// Object decodes the item again.
func (i Item) Object() (*unstructured.Unstructured, error) {
	obj := &unstructured.Unstructured{}
	return obj, json.Unmarshal(i.Raw, obj)
}

// edited returns the item with a changed manifest.
func (i Item) edited(edit func(*unstructured.Unstructured)) Item {
	if obj, err := i.Object(); err == nil {
		edit(obj)
		i.Raw, _ = json.Marshal(obj.Object) // It was JSON a moment ago.
	}
	return i
}

// Orphaning returns the item as one that stays on the cluster when it is dropped.
func (i Item) Orphaning() Item {
	if i.Orphan {
		return i
	}
	i.Orphan = true
	return i.sealed()
}

// Frozen returns the item as one that is created if it is missing, and never changed.
func (i Item) Frozen() Item {
	i.Strategy = &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeCreateOnly}
	return i.sealed()
}

// CreateOnly reports whether the work agent leaves an existing object as it is.
func (t Treatment) CreateOnly() bool {
	return t.Strategy != nil && t.Strategy.Type == workv1.UpdateStrategyTypeCreateOnly
}

func (t Treatment) readOnly() bool {
	return t.Strategy != nil && t.Strategy.Type == workv1.UpdateStrategyTypeReadOnly
}

// ignoresFields reports whether the definition says what the agent writes in the object.
func (t Treatment) ignoresFields() bool {
	return t.Strategy != nil && t.Strategy.ServerSideApply != nil && len(t.Strategy.ServerSideApply.IgnoreFields) > 0
}

// plurals lists every likely plural of an unknown kind, because an orphan rule with the wrong one
// matches nothing and the object is deleted.
func plurals(kinds manifest.Kinds, kind schema.GroupKind) []string {
	plural, known := kinds.Resource(kind)
	if known {
		return []string{plural}
	}
	singular := strings.ToLower(kind.Kind)
	others := []string{singular + "s", singular + "es", singular}
	return append([]string{plural}, slices.DeleteFunc(others, func(other string) bool { return other == plural })...)
}

// The kinds that this package treats specially.
var (
	NamespaceKind = schema.GroupKind{Kind: "Namespace"}
	crdKind       = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	secretKind    = schema.GroupKind{Kind: "Secret"}
	claimKind     = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	volumeKind    = schema.GroupKind{Kind: "PersistentVolume"}
)

// holdsData reports whether deleting an object of this kind can take users' data with it.
// No work of Berth's may own one.
func holdsData(kind schema.GroupKind) bool {
	return kind == NamespaceKind || kind == crdKind || kind == claimKind || kind == volumeKind
}

func (i Item) identifiers() []workv1.ResourceIdentifier {
	found := make([]workv1.ResourceIdentifier, len(i.resources))
	for n, resource := range i.resources {
		found[n] = identifier(i.ID, resource)
	}
	if _, known := (manifest.Kinds{}).Namespaced(i.ID.GroupKind()); i.Role == Look && !known && i.ID.Namespace != "" {
		// The kind may have no namespaces, and a probe that no rule names would be written.
		found = append(found, workv1.ResourceIdentifier{Group: i.ID.Group, Resource: i.resources[0], Name: i.ID.Name})
	}
	return found
}

func identifier(id manifest.ID, resource string) workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Group: id.Group, Resource: resource, Namespace: id.Namespace, Name: id.Name}
}

// sortItems puts each kind after those that it needs, as Helm does: work agents before 1.3 apply in manifest
// order. A work that has these very objects keeps its order, or another release of Helm could rewrite a fleet's.
func sortItems(items []Item, seen *Seen) {
	rank := func(item Item) int {
		// As an unsigned number, a kind that Helm does not list comes last.
		return int(uint16(slices.Index(releaseutil.InstallOrder, item.ID.Kind)))
	}
	if seen != nil && len(seen.Entries) == len(items) && !slices.ContainsFunc(items, func(item Item) bool { return seen.index(item.ID) < 0 }) {
		rank = func(item Item) int { return seen.index(item.ID) }
	}
	slices.SortFunc(items, func(a, b Item) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.ID.Kind, b.ID.Kind), cmp.Compare(a.ID.Group, b.ID.Group),
			cmp.Compare(a.ID.Namespace, b.ID.Namespace), cmp.Compare(a.ID.Name, b.ID.Name))
	})
}
