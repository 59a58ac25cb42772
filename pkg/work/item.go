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
}

// Item is an encoded manifest with its treatment. Items are shared between clusters and never modified.
type Item struct {
	ID  manifest.ID
	Raw []byte
	Treatment
	// Role is the kind of work that it belongs in.
	Role Role
	// Digest covers Raw and the treatment.
	Digest [sha256.Size]byte

	// resources holds the plural that the work agent matches rules by, or the candidates for it.
	resources []string
	// empty is true when the agent fills the object in, and the manifest has nothing that would undo that.
	empty bool
}

// NewItem encodes an object. kinds gives its plural.
func NewItem(obj *unstructured.Unstructured, kinds manifest.Kinds, role Role, treatment Treatment) (Item, error) {
	id := manifest.IDOf(obj)
	raw, err := json.Marshal(obj.Object)
	if err != nil {
		return Item{}, fmt.Errorf("encode %s: %w", id, err)
	}
	treatment.Orphan = treatment.Orphan || holdsData(id.GroupKind())
	item := Item{ID: id, Raw: raw, Treatment: treatment, Role: role, resources: plurals(kinds, id.GroupKind())}
	options, err := json.Marshal(treatment)
	if err != nil {
		return Item{}, fmt.Errorf("encode the treatment of %s: %w", id, err)
	}
	item.Digest = sha256.Sum256(slices.Concat(raw, options, []byte(strings.Join(item.resources, ","))))
	return item, nil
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
