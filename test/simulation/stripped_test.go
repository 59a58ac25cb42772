package simulation_test

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/pkg/work"
)

// stripLabels takes them from some of Berth's works. Only the manager sees that: the model's checks go on reading them.
func (w *world) stripLabels(int, string) {
	percent := []int{30, 100}[w.dice.IntN(2)]
	for _, s := range w.hub.works {
		if !s.inherited() && w.chance(percent) {
			w.log("%s loses its labels", s.Name)
			w.hub.edit(s, func(s *stored) { s.stripped = true })
		}
	}
}

// served returns the metadata as the API server gives it to the manager.
func (s *stored) served() metav1.ObjectMeta {
	meta := s.ObjectMeta
	if s.stripped {
		meta.Labels = nil
	}
	return meta
}

// watched returns what the watch of Berth's works has, and whether one has dropped out of it.
func watched(delivered []*stored) (works []*stored, lacking bool) {
	works = slices.DeleteFunc(slices.Clone(delivered), func(s *stored) bool { return s.stripped })
	return works, len(works) < len(delivered)
}

// checkStripped follows every write. While the manager cannot see a work, it must not act as if that were gone.
func (c *client) checkStripped(before *stored, write work.Write) {
	if before == nil || !before.stripped {
		if c.blind {
			c.fail("%s %s rests on a snapshot that lacks a stripped work", write.Verb, write.Work.Name)
		}
		return
	}
	for _, label := range []string{work.AddonLabel, work.RoleLabel} {
		if write.Work.Labels[label] != before.Labels[label] {
			c.fail("%s had %s=%s, and is given %q", before.Name, label, before.Labels[label], write.Work.Labels[label])
		}
	}
}
