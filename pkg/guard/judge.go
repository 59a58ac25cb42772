package guard

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Order is what a cleanup Job is told.
type Order struct {
	Namespace string
	Claim     Claim
	Expires   time.Time
	Leftovers []addon.Leftover
	// Filled holds the UIDs of the record's Filled objects.
	Filled []string
	// Job is the Job's name, and that of its RBAC objects.
	Job string
}

// Survey is what the Job found on the managed cluster.
type Survey struct {
	Exists      bool
	Terminating bool
	UID         string
	Annotations map[string]string
	// Owners names the namespace's own owners.
	Owners  []string
	Objects []Resident
	// Unreadable names the types and APIs that could not be listed.
	Unreadable []string
}

// Resident is the metadata of an object in the namespace.
type Resident struct {
	ID                  manifest.ID
	UID                 string
	Labels, Annotations map[string]string
	// Dependent is true when the object has an owner or is being deleted, and so may soon be gone.
	Dependent bool
	// Finalizers are the object's own.
	Finalizers []string
}

// unfinished reports whether the object is a Job or a Pod with a finalizer, as a Job's Pod is until it has
// ended. Deleting the namespace would stop it halfway, or wait for ever for a controller that has gone.
func (r Resident) unfinished() bool {
	kind := r.ID.GroupKind()
	return len(r.Finalizers) > 0 && (kind == schema.GroupKind{Kind: "Pod"} || kind == schema.GroupKind{Group: "batch", Kind: "Job"})
}

// Judge allows deletion only when every piece of evidence is positive. A verdict is provisional
// when a later survey may give another.
func Judge(order Order, seen Survey, now time.Time) (verdict Verdict, provisional bool) {
	foreign, lasting := foreignIn(order, seen)
	switch {
	case !seen.Exists || seen.Terminating:
		return Verdict{Reason: Gone}, false
	case Reserved(order.Namespace):
		return Verdict{Reason: SystemNamespace}, false
	case order.Claim.Marker == "" || seen.Annotations[MarkerAnnotation] != order.Claim.Marker:
		return Verdict{Reason: NotCreatedByAddon}, false
	case order.Claim.UID == "" || seen.UID != order.Claim.UID:
		return Verdict{Reason: Replaced}, false
	case !now.Before(order.Expires):
		// The hub has stopped waiting, and may have installed an agent here again.
		return Verdict{Reason: Expired}, false
	case len(seen.Owners) > 0:
		return Verdict{Reason: InUse, Detail: "it is owned by " + summarise(seen.Owners)}, false
	case len(foreign) > 0:
		return Verdict{Reason: InUse, Detail: summarise(foreign)}, !lasting
	case len(seen.Unreadable) > 0:
		// A type that could not be listed may hold someone's data.
		return Verdict{Reason: SurveyIncomplete, Detail: summarise(seen.Unreadable)}, true
	}
	return Verdict{Delete: true, Reason: Empty}, false
}

// foreignIn names the foreign objects that will last, or if there are none those that may pass.
// The agent's own Pods are among the latter until they are collected, and would mislead.
func foreignIn(order Order, seen Survey) (names []string, lasting bool) {
	var passing []string
	platform := platformOf(seen)
	for _, obj := range seen.Objects {
		name := obj.ID.Kind + " " + obj.ID.Name
		switch {
		case order.expects(obj.ID) && obj.unfinished():
			passing = append(passing, "unfinished "+name)
		case platform.ambient(obj) || order.expects(obj.ID) || order.ownedBefore(obj):
		case obj.Dependent || obj.ID.Group == "" && obj.ID.Kind == "Endpoints":
			passing = append(passing, name)
		default:
			names = append(names, name)
		}
	}
	if lasting = len(names) > 0; !lasting {
		names = passing
	}
	slices.Sort(names)
	return names, lasting
}

// expects reports whether the object is the Job's own, or a leftover that the addon declares.
func (o Order) expects(id manifest.ID) bool {
	if id.Group == "rbac.authorization.k8s.io" && id.Name == o.Job {
		return true
	}
	return slices.ContainsFunc(o.Leftovers, func(leftover addon.Leftover) bool { return leftover.Matches(id) })
}

func summarise(names []string) string {
	const most, longest = 5, 600
	text := strings.Join(names[:min(most, len(names))], ", ")
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}
