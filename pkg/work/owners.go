package work

import (
	"encoding/json"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// OwnersFeedback asks for the AppliedManifestWorks that own an object, and so can delete it.
//
// Without the RawFeedbackJsonString feature gate only the first comes back. That is enough: the object
// goes with its last owner, and every owner is the first before it is the last.
func OwnersFeedback() workv1.JsonPath {
	return workv1.JsonPath{Name: "owners", Path: `.metadata.ownerReferences[?(@.kind=="AppliedManifestWork")].name`}
}

// feedback adds the owners to what is asked about an object that must outlive its work.
//
// That is no part of the digest, or a new release would rewrite the CRDs of every cluster. An orphan rule
// can first leave an owner behind when the work is written for some other reason.
func (i Item) feedback() []workv1.JsonPath {
	if !i.Orphan || i.readOnly() || slices.Contains(i.Feedback, OwnersFeedback()) {
		return i.Feedback
	}
	if i.Role == CRDs {
		return append(slices.Clip(i.Feedback), OwnersFeedback(), deletionFeedback)
	}
	return append(slices.Clip(i.Feedback), OwnersFeedback())
}

// deletionFeedback shows a CRD that is being deleted, which is Applied and Available like any other.
var deletionFeedback = workv1.JsonPath{Name: "deleted", Path: ".metadata.deletionTimestamp"}

// Deletion returns when someone deleted a CRD, or "". It stays once the CRD has gone.
func (e Entry) Deletion() string {
	return e.Feedback.Text(deletionFeedback.Name)
}

// Owners returns the answer to OwnersFeedback.
func (e Entry) Owners() []string {
	text := e.Feedback.Text(OwnersFeedback().Name)
	if e.Missing || text == "" {
		return nil
	}
	// Several owners come as a JSON list, where the work agent's feature gates allow that.
	var owners []string
	if json.Unmarshal([]byte(text), &owners) != nil {
		return []string{text}
	}
	return owners
}

// MayOwn reports whether the work's current AppliedManifestWork owns the object, or has yet to let go of it.
// If not, an owner that is named after the work is from another hub URL, and waits for its eviction.
func (s *Seen) MayOwn(id manifest.ID) bool {
	entry, held := s.Entry(id)
	switch {
	case held && !entry.Orphaned:
		return true
	case !s.Inherited():
		return slices.ContainsFunc(s.Unprotected(), func(e Entry) bool { return e.ID == id })
	case held:
		return !entry.Acknowledged
	}
	return !s.Answered
}
