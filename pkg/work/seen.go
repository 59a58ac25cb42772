package work

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unique"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Seen is a work on the hub, of whose CRDs it has only the names. It is shared and never modified.
type Seen struct {
	metav1.ObjectMeta
	Entries []Entry
	// Lingering are objects that the spec has dropped and the work agent still reports.
	Lingering []manifest.ID
	// Answered is true when the work agent has tried this generation, whatever came of it.
	Answered bool

	deleteOption *workv1.DeleteOption
	records      stored.Records
}

// Entry is one manifest of a work, with what the work agent says of it.
type Entry struct {
	ID       manifest.ID
	Orphaned bool
	// Acknowledged is true when the work agent has applied the manifest at this generation.
	//
	// An agent that was offline sees only the newest spec. Dropping a Namespace before it has
	// seen the orphan rule would make it delete that Namespace.
	Acknowledged bool
	// AppliedAt is when it did so, by the managed cluster's clock.
	AppliedAt time.Time
	// Failure is why the manifest could not be applied at this generation.
	Failure string
	// Missing is true when the work agent last found no such object. Feedback is then stale.
	Missing bool
	// Present is true when it last read the object, and Unreadable when it could not tell.
	Present, Unreadable bool
	Feedback            Feedback

	resource string
	// types has a letter for each value of Feedback.
	types string
	// granting is true for a role or a binding that may hold what Update wrote in it.
	granting bool
	// body and config are the manifest and its stored.Config as JSON. All clusters share one copy of equal ones.
	body, config, version unique.Handle[string]
	// stamp and spec are the manifest's.
	stamp, spec string
	// checks are what its health depends on besides its kind, and findings the answers to its condition rules.
	checks   checks
	findings []finding
}

// Observe summarises a work. A CRD work that was read as metadata alone still lists its CRDs.
func Observe(w *workv1.ManifestWork) *Seen {
	seen := &Seen{ObjectMeta: w.ObjectMeta, deleteOption: w.Spec.DeleteOption, records: stored.Records{}.Of(w.Annotations)}
	seen.ManagedFields = nil
	applied := meta.FindStatusCondition(w.Status.Conditions, workv1.WorkApplied)
	seen.Answered = applied != nil && applied.ObservedGeneration == w.Generation

	reported := make(map[manifest.ID]*workv1.ManifestCondition, len(w.Status.ResourceStatus.Manifests))
	for i, status := range w.Status.ResourceStatus.Manifests {
		m := status.ResourceMeta
		reported[manifest.ID{Group: m.Group, Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}] = &w.Status.ResourceStatus.Manifests[i]
	}
	heads, vouched := seen.inventory(w.Spec.Workload.Manifests)
	looks := seen.Labels[RoleLabel] == string(Look)
	seen.Entries = make([]Entry, 0, len(heads))
	for i, h := range heads {
		if h.Kind == "" {
			continue
		}
		id := h.id()
		status := reported[id]
		if status == nil && looks {
			// The work agent drops the namespace of a kind that has none.
			status = reported[manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name}]
		}
		entry := seen.entry(id, status)
		entry.version = unique.Make(h.APIVersion)
		if entry.Orphaned = vouched || seen.orphans(entry); looks || !vouched && id.GroupKind() != crdKind {
			entry.granting = mayGrant(&w.Spec, i, entry)
			entry = entry.holding(unmarked(w.Spec.Workload.Manifests[i].Raw, seen.Addon()), h, w.Spec.ManifestConfigs)
		}
		seen.Entries = append(seen.Entries, entry)
		delete(reported, id)
	}
	for id := range reported {
		seen.Lingering = append(seen.Lingering, id)
	}
	return seen
}

// inventory lists the manifests. It is vouched for when it comes from Berth's own note on a CRD
// work, which saves parsing the largest bodies on every event.
func (s *Seen) inventory(manifests []workv1.Manifest) (heads []head, vouched bool) {
	if names := s.Annotations[stored.CRDsKey]; names != "" && (s.untouched() || len(manifests) == 0) {
		for name := range strings.SplitSeq(names, ",") {
			h := head{TypeMeta: metav1.TypeMeta{APIVersion: crdKind.Group + "/v1", Kind: crdKind.Kind}}
			h.Metadata.Name = name
			heads = append(heads, h)
		}
		return heads, true
	}
	for _, m := range manifests {
		heads = append(heads, headOf(m.Raw))
	}
	return heads, false
}

func (h head) id() manifest.ID {
	kind := schema.FromAPIVersionAndKind(h.APIVersion, h.Kind)
	id := manifest.ID{Group: kind.Group, Kind: kind.Kind, Namespace: h.Metadata.Namespace, Name: h.Metadata.Name}
	if namespaced, known := (manifest.Kinds{}).Namespaced(kind.GroupKind()); known && !namespaced {
		id.Namespace = ""
	}
	return id
}

func (s *Seen) entry(id manifest.ID, status *workv1.ManifestCondition) Entry {
	entry := Entry{ID: id}
	if status == nil {
		return entry
	}
	entry.resource, entry.types = status.ResourceMeta.Resource, typesOf(status.StatusFeedbacks.Values)
	entry.Feedback, entry.findings = feedbackOf(status.StatusFeedbacks.Values), findingsOf(status.Conditions)
	entry.Missing = meta.IsStatusConditionFalse(status.Conditions, workv1.ManifestAvailable)
	entry.Present = meta.IsStatusConditionTrue(status.Conditions, workv1.ManifestAvailable)
	entry.Unreadable = meta.IsStatusConditionPresentAndEqual(status.Conditions, workv1.ManifestAvailable, metav1.ConditionUnknown)
	applied := meta.FindStatusCondition(status.Conditions, workv1.ManifestApplied)
	// Older agents stamp the generation on the work alone, in the same write.
	if applied == nil || applied.ObservedGeneration != s.Generation && (applied.ObservedGeneration != 0 || !s.Answered) {
		return entry
	}
	if applied.Status == metav1.ConditionTrue {
		entry.Acknowledged, entry.AppliedAt = true, applied.LastTransitionTime.Time
	} else {
		entry.Failure = cmp.Or(strings.TrimPrefix(applied.Message, "Failed to apply manifest: "), "no reason given")
	}
	return entry
}

// Plural returns the resource of the object's kind, once the work agent has told it.
func (e Entry) Plural() string {
	return e.resource
}

// Unknown reports whether the cluster does not serve the entry's kind.
func (e Entry) Unknown() bool {
	return e.Failure != "" && e.resource == ""
}

// identifier is how an orphan rule must name the entry.
func (e Entry) identifier() workv1.ResourceIdentifier {
	if e.resource != "" {
		return identifier(e.ID, e.resource)
	}
	guess, _ := manifest.Kinds{}.Resource(e.ID.GroupKind())
	return identifier(e.ID, guess)
}

func (s *Seen) orphans(e Entry) bool {
	option := s.deleteOption
	if option == nil || option.PropagationPolicy != workv1.DeletePropagationPolicyTypeSelectivelyOrphan || option.SelectivelyOrphan == nil {
		return option != nil && option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan
	}
	want := workv1.OrphaningRule(e.identifier())
	_, known := manifest.Kinds{}.Resource(e.ID.GroupKind())
	return slices.ContainsFunc(option.SelectivelyOrphan.OrphaningRules, func(rule workv1.OrphaningRule) bool {
		if !known && e.resource == "" {
			rule.Resource = want.Resource // Only the work agent can tell this kind's plural.
		}
		return rule == want
	})
}

// Records returns what Berth has stored on the work. Observe has parsed it.
func (s *Seen) Records() stored.Records {
	return s.records.Of(s.Annotations)
}

// untouched reports whether nobody has changed the spec since Berth wrote it.
func (s *Seen) untouched() bool {
	return s.Annotations[stored.GenerationKey] == strconv.FormatInt(s.Generation, 10)
}

// Addon returns the name of the addon that the work belongs to.
func (s *Seen) Addon() string {
	return cmp.Or(s.Labels[AddonLabel], s.Labels[addonv1.AddonLabelKey])
}

// Inherited reports whether another manager wrote the work, and Berth has not reshaped it yet.
func (s *Seen) Inherited() bool {
	return s.Labels[AddonLabel] == ""
}

// Role returns what the work is for. That of an inherited work follows from what it holds.
func (s *Seen) Role() Role {
	switch {
	case !s.Inherited():
		return Role(s.Labels[RoleLabel])
	case s.Name == "addon-"+s.Addon()+"-pre-delete":
		return InheritedHook
	case len(s.Entries) > 0 && !slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.ID.GroupKind() != crdKind }):
		return CRDs
	}
	return Agent
}

// Terminating reports whether the work has been deleted and waits for the work agent.
func (s *Seen) Terminating() bool {
	return s.DeletionTimestamp != nil
}

// Noticed reports whether the work agent may have acted on the work. It adds its finalizer first.
func (s *Seen) Noticed() bool {
	return s.Answered || len(s.Finalizers) > 0
}

// Entry returns the manifest with this ID.
func (s *Seen) Entry(id manifest.ID) (Entry, bool) {
	if i := s.index(id); i >= 0 {
		return s.Entries[i], true
	}
	return Entry{}, false
}

func (s *Seen) index(id manifest.ID) int {
	for i := range s.Entries {
		if s.Entries[i].ID == id {
			return i
		}
	}
	return -1
}

// Uses reports whether the work has, or may still have, an object in the namespace.
func (s *Seen) Uses(namespace string) bool {
	return slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.ID.Namespace == namespace }) ||
		slices.ContainsFunc(s.Lingering, func(id manifest.ID) bool { return id.Namespace == namespace })
}

// OwnedBy reports whether the object with this UID owns the work.
func (s *Seen) OwnedBy(uid types.UID) bool {
	return slices.ContainsFunc(s.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.UID == uid })
}
