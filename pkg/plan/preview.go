package plan

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/work"
)

// NamespaceLabels returns the labels that the install namespace gets if Berth creates it.
func (i Intent) NamespaceLabels() map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, i.wish.OwnLabels)
	maps.Copy(labels, i.wish.Labels)
	return labels
}

// NamespaceAnnotations returns the annotations that it gets then, besides the marker.
func (i Intent) NamespaceAnnotations() map[string]string {
	return maps.Clone(i.wish.OwnAnnotations)
}

// Generates reports whether the agent has certificates or passwords that its chart made.
func (a Agent) Generates() bool {
	return a.state.Generated != ""
}

// Borrowing returns a snapshot whose agent, from, has the lender's certificates and passwords. It
// saves a preview from making keys for every cluster. A plan made from it must never be carried out.
func (s Snapshot) Borrowing(from, lender Agent) Snapshot {
	from.state.Generated = lender.state.Generated
	s.Works = slices.Clone(s.Works)
	for _, seen := range s.own(work.Agent) {
		borrower := *seen
		borrower.Annotations = map[string]string{}
		maps.Copy(borrower.Annotations, seen.Annotations)
		borrower.Annotations[stored.GeneratedKey] = lender.state.Generated
		s.Works[slices.Index(s.Works, seen)] = &borrower
	}
	if _, running := s.Running(""); !running {
		s.Works = append(s.Works, &work.Seen{ObjectMeta: metav1.ObjectMeta{
			Labels: map[string]string{work.AddonLabel: s.Addon.Name, work.RoleLabel: string(work.Agent)}, Annotations: from.state.Annotations(),
		}})
	}
	return s
}
