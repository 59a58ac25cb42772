package work

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
)

// The labels on every work that Berth has written.
const (
	AddonLabel = "berth.dev/addon"
	RoleLabel  = "berth.dev/role"
)

// ReapplyLabel holds Desired.Reapply.
const ReapplyLabel = "berth.dev/reapply"

// Role is what a work is for.
type Role string

// The roles.
const (
	Namespace Role = "namespace"
	Rights    Role = "rights"
	CRDs      Role = "crds"
	Agent     Role = "agent"
	Optional  Role = "optional"
	Spacer    Role = "spacer"
	// Resources holds the resources of the addon's own CRDs, which must go before their operator does.
	Resources Role = "resources"
	// Hook holds one hook.
	Hook Role = "hook"
	// InheritedHook is the pre-delete work of another manager. Berth waits for it, and never writes it.
	InheritedHook Role = "inherited-hook"
	// Look asks what the cluster has, before anything is written there.
	Look Role = "look"
	// Claims reads the owners of volume claims.
	Claims Role = "claims"
	// Backup and Uninstall apply nothing. They remember the last healthy objects, and the delete hooks.
	Backup    Role = "backup"
	Uninstall Role = "uninstall"
)

// Payload reports whether works of this role carry the agent's own objects.
func (r Role) Payload() bool {
	return r == CRDs || r == Agent || r == Optional || r == Resources
}

// Name returns the name of a new work. Addon names have no dots, so names cannot collide.
//
// It is unlike the names that other managers use. After a hub is restored, the managed cluster may
// still remember that such a work owns a namespace, and a new work of that name would prune it.
func Name(addonName string, role Role, qualifier string) string {
	return "berth." + addonName + "." + string(role) + "." + qualifier
}

// Desired is a work as it should be.
type Desired struct {
	Cluster, Name string
	Addon         string
	Role          Role
	Annotations   map[string]string
	// Owner is nil for a work that nothing may collect.
	Owner *metav1.OwnerReference
	Items []Item
	// Reapply makes the work agent apply the work at once whenever it changes, as any change of a label does.
	Reapply string
	// HandedBack marks the objects as no longer the addon's.
	HandedBack bool
}

// Verb is a kind of write.
type Verb string

// The verbs. All but Create fail when the work has changed since it was seen.
const (
	Create Verb = "create"
	// Replace writes the metadata and the spec.
	Replace Verb = "replace"
	// Annotate writes the labels, annotations and owners.
	Annotate Verb = "annotate"
	// Protect writes those and the delete option.
	Protect Verb = "protect"
	Delete  Verb = "delete"
)

// Write is one change to one work. Work holds only what the verb needs.
type Write struct {
	Verb Verb
	Work *workv1.ManifestWork
}

// Remove returns the write that deletes the work.
func Remove(seen *Seen) Write {
	return Write{Verb: Delete, Work: &workv1.ManifestWork{ObjectMeta: seen.ObjectMeta}}
}

// WriteOver returns the write that turns seen, which may be nil, into d. It is false when none is needed.
func (d Desired) WriteOver(seen *Seen) (Write, bool) {
	d.Items = slices.Clone(d.Items)
	for i, item := range d.Items {
		d.Items[i] = item.revoking(seen).stamping(seen)
	}
	sortItems(d.Items, seen)
	digest := d.digest()
	if seen == nil {
		blank := metav1.ObjectMeta{Namespace: d.Cluster, Name: d.Name}
		return Write{Verb: Create, Work: &workv1.ManifestWork{ObjectMeta: d.meta(blank, digest, 1), Spec: d.spec()}}, true
	}
	// A write that turned out to change nothing leaves the generation behind the annotation. That
	// is corrected below, since a hand edit could otherwise catch up with it and go unnoticed.
	written, _ := strconv.ParseInt(seen.Annotations[stored.GenerationKey], 10, 64)
	want := d.meta(seen.ObjectMeta, digest, seen.Generation)
	maps.Copy(want.Labels, reapplyLabels(d.Items, seen))
	if seen.Annotations[stored.DigestKey] != digest || seen.Generation > written {
		want.Annotations[stored.GenerationKey] = strconv.FormatInt(seen.Generation+1, 10)
		return Write{Verb: Replace, Work: &workv1.ManifestWork{ObjectMeta: want, Spec: d.spec()}}, true
	}
	return annotating(want, seen)
}

// Relabel returns the write that gives seen, which Berth wrote, the metadata of d, and leaves its manifests as they are.
func (d Desired) Relabel(seen *Seen) (Write, bool) {
	written, _ := strconv.ParseInt(seen.Annotations[stored.GenerationKey], 10, 64)
	want := d.meta(seen.ObjectMeta, seen.Annotations[stored.DigestKey], written)
	for key, value := range seen.Labels {
		if strings.HasPrefix(key, reappliedPrefix) {
			want.Labels[key] = value
		}
	}
	return annotating(want, seen)
}

func annotating(want metav1.ObjectMeta, seen *Seen) (Write, bool) {
	same := maps.Equal(want.Labels, seen.Labels) && maps.Equal(want.Annotations, seen.Annotations) &&
		slices.EqualFunc(want.OwnerReferences, seen.OwnerReferences, sameOwner)
	return Write{Verb: Annotate, Work: &workv1.ManifestWork{ObjectMeta: want}}, !same
}

func sameOwner(a, b metav1.OwnerReference) bool {
	return a.UID == b.UID && ptr.Equal(a.BlockOwnerDeletion, b.BlockOwnerDeletion)
}

func (d Desired) digest() string {
	sum := sha256.New()
	for i := range d.Items {
		sum.Write(d.Items[i].Digest[:])
	}
	if d.HandedBack {
		sum.Write([]byte("handed back"))
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// meta lays Berth's labels, annotations and owner over base, and keeps everyone else's.
func (d Desired) meta(base metav1.ObjectMeta, digest string, generation int64) metav1.ObjectMeta {
	base.Labels, base.Annotations = othersKeys(base.Labels), othersKeys(base.Annotations)
	setLabels(base.Labels, d.Addon, d.Role)
	if d.Reapply != "" {
		base.Labels[ReapplyLabel] = d.Reapply
	}
	maps.Copy(base.Annotations, d.Annotations)
	base.Annotations[stored.DigestKey], base.Annotations[stored.GenerationKey] = digest, strconv.FormatInt(generation, 10)
	if d.Role == CRDs {
		names := make([]string, len(d.Items))
		for i := range d.Items {
			names[i] = d.Items[i].ID.Name
		}
		base.Annotations[stored.CRDsKey] = strings.Join(names, ",")
	}
	base.OwnerReferences = nil
	if d.Owner != nil {
		base.OwnerReferences = []metav1.OwnerReference{*d.Owner}
	}
	return base
}

func setLabels(labels map[string]string, addon string, role Role) {
	labels[AddonLabel], labels[RoleLabel] = addon, string(role)
	if role == Agent || role == Spacer {
		// OCM's rollouts wait for every work with this label, so only these carry it.
		labels[addonv1.AddonLabelKey] = addon
	}
}

func othersKeys(all map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range all {
		if !strings.HasPrefix(key, stored.Prefix) && key != addonv1.AddonLabelKey && key != workv1.ManifestConfigSpecHashAnnotationKey {
			kept[key] = value
		}
	}
	return kept
}

func (d Desired) spec() workv1.ManifestWorkSpec {
	var spec workv1.ManifestWorkSpec
	var orphans []workv1.OrphaningRule
	for _, item := range d.Items {
		spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: d.marked(item)}})
		for _, id := range item.identifiers() {
			if item.Orphan {
				orphans = append(orphans, workv1.OrphaningRule(id))
			}
			config := workv1.ManifestConfigOption{ResourceIdentifier: id, UpdateStrategy: item.Strategy, ConditionRules: item.Conditions}
			if paths := item.feedback(); len(paths) > 0 {
				config.FeedbackRules = []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: paths}}
			}
			if config.UpdateStrategy != nil || config.FeedbackRules != nil || config.ConditionRules != nil {
				spec.ManifestConfigs = append(spec.ManifestConfigs, config)
			}
		}
	}
	if spec.DeleteOption = orphaning(orphans); d.Role == Look {
		spec.Executor = nobody()
	}
	return spec
}

func orphaning(rules []workv1.OrphaningRule) *workv1.DeleteOption {
	if len(rules) == 0 {
		return nil
	}
	return &workv1.DeleteOption{
		PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
		SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: rules},
	}
}
