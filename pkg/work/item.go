// Package work packs objects into ManifestWorks, and reads what the work agent reports of them.
package work

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Treatment says what the work agent does with a manifest.
type Treatment struct {
	// Orphan leaves the object behind when its manifest or work goes.
	Orphan bool
	// Strategy is nil for Update.
	Strategy *workv1.UpdateStrategy
	Feedback []workv1.JsonPath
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

// applyOrder lists kinds so that each comes after those that it needs. Work agents before 1.3
// apply in manifest order. "" stands for every other kind.
var applyOrder = []string{
	"Namespace", "CustomResourceDefinition", "PriorityClass", "StorageClass", "PersistentVolume",
	"ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding",
	"NetworkPolicy", "ResourceQuota", "LimitRange", "Secret", "ConfigMap", "PersistentVolumeClaim", "Service",
	"DaemonSet", "Deployment", "StatefulSet", "Pod", "Job", "CronJob", "",
	"APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
}

func rank(kind string) int {
	if n := slices.Index(applyOrder, kind); n >= 0 {
		return n
	}
	return slices.Index(applyOrder, "")
}

func sortItems(items []Item) {
	slices.SortFunc(items, func(a, b Item) int {
		return cmp.Or(rank(a.ID.Kind)-rank(b.ID.Kind), cmp.Compare(a.ID.Kind, b.ID.Kind), cmp.Compare(a.ID.Group, b.ID.Group),
			cmp.Compare(a.ID.Namespace, b.ID.Namespace), cmp.Compare(a.ID.Name, b.ID.Name))
	})
}
