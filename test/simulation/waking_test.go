package simulation_test

import (
	"reflect"
	"slices"

	"github.com/berth-addon/berth/internal/neighbour"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// deliverWorks brings one of the manager's two caches of works up to date, and wakes the addons that the controller would.
func (w *world) deliverWorks(cache *[]*stored) {
	m, cached := &w.manager, *cache
	earlier, _ := m.works()
	*cache = w.hub.works
	var woken [addonCount]bool
	for _, changed := range slices.Concat(cached, *cache) {
		if slices.Contains(cached, changed) && slices.Contains(*cache, changed) {
			continue
		}
		reach := neighbour.ReachOf(shown(cached, changed.Name), shown(*cache, changed.Name))
		for a := range woken {
			woken[a] = woken[a] || reach.Wakes(m.apart[a]) || a == changed.addon
			if reach == neighbour.Sharers && !woken[a] {
				w.total["an addon was spared another's new spec"]++
			}
		}
	}
	for a := range woken {
		if woken[a] {
			m.woken[a] = true
		} else if !m.woken[a] {
			w.checkUnconcerned(a, earlier)
		}
	}
}

// shown returns the work as a watch has it, or nil.
func shown(works []*stored, name string) *work.Seen {
	if i := slices.IndexFunc(works, func(s *stored) bool { return s.Name == name && !s.stripped }); i >= 0 {
		return works[i].seen()
	}
	return nil
}

// checkUnconcerned holds an addon that was not woken to the plan that it had from the earlier works.
func (w *world) checkUnconcerned(a int, earlier []*work.Seen) {
	s := w.snapshot(a)
	s.Since = w.manager.memory[a].Report.Since
	outcome := func() plan.Plan {
		p := planner.Plan(s, w.now)
		p.Intent = nil
		return p
	}
	now := outcome()
	s.Works = earlier
	if before := outcome(); !reflect.DeepEqual(before, now) {
		w.fail("%s was not woken, although its plan went from %+v to %+v", addonNames[a], before, now)
	}
	w.total["an addon was rightly not woken"]++
}
