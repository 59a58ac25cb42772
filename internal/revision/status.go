package revision

import (
	"errors"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

// InvalidError is a mistake in a spec, which no further try can mend.
type InvalidError struct{ error }

// Standing is how far a definition's spec has come.
type Standing struct {
	// Revision has a number if it is stored. If not, Err is why, or nil while the first try lasts.
	Revision
	Err        error
	Generation int64
}

// Status returns the definition's next status.
func (s Standing) Status(before v1alpha1.AddonDefinitionStatus, mcas []*addonv1.ManagedClusterAddOn, now time.Time) v1alpha1.AddonDefinitionStatus {
	status := v1alpha1.AddonDefinitionStatus{Conditions: slices.Clone(before.Conditions), Addon: s.Addon, Revision: s.Number, Version: s.Version, Digest: s.Digest}
	for _, mca := range mcas {
		if desired, applied := Progress(mca); desired.Definition == s.Definition {
			status.Clusters++
			if applied == s.ID {
				status.UpdatedClusters++
			}
		}
	}
	if s.Number == 0 && Observed(before, s.Generation) {
		// They pin the spec if its revision has been lost.
		status.Version, status.Digest = before.Version, before.Digest
		if s.Err == nil && !meta.IsStatusConditionTrue(before.Conditions, v1alpha1.ConditionLoaded) {
			return status
		}
	}
	loaded := s.condition()
	loaded.Type, loaded.ObservedGeneration, loaded.LastTransitionTime = v1alpha1.ConditionLoaded, s.Generation, metav1.NewTime(now)
	meta.SetStatusCondition(&status.Conditions, loaded)
	return status
}

// Observed reports whether the status is about that generation of the spec.
func Observed(status v1alpha1.AddonDefinitionStatus, generation int64) bool {
	loaded := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionLoaded)
	return loaded != nil && loaded.ObservedGeneration == generation
}

func (s Standing) condition() metav1.Condition {
	const longest = 4000
	switch {
	case s.Number > 0:
		return metav1.Condition{Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonLoaded, Message: "The spec and its source are stored on the hub."}
	case s.Err == nil:
		return metav1.Condition{Status: metav1.ConditionUnknown, Reason: v1alpha1.ReasonLoading, Message: "The source is being downloaded."}
	}
	cause := strings.TrimRight(strings.ToValidUTF8(s.Err.Error()[:min(len(s.Err.Error()), longest)], ""), ". \n")
	if s.Invalid() {
		return metav1.Condition{Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonInvalid, Message: "No cluster gets this spec: " + cause + "."}
	}
	return metav1.Condition{Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonSourceUnavailable,
		Message: "No cluster gets this spec yet: " + cause + ". Berth keeps trying."}
}

// Invalid reports whether only an edit can help.
func (s Standing) Invalid() bool {
	_, invalid := errors.AsType[InvalidError](s.Err)
	return invalid
}
