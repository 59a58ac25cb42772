package simulation_test

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// withLostSecret has the first addon need a Secret that the hub lacks, for as long as that is lost.
func (w *world) withLostSecret(a int, s plan.Snapshot) plan.Snapshot {
	if a != 0 || !w.secretLost {
		return s
	}
	needing, ref := *s.Addon, addon.ValuesReference{Kind: addon.SecretValues, Name: "login"}
	needing.ValuesFrom, s.Sources = []addon.ValuesReference{ref}, resolve.NewSources("berth")
	s.Addon, s.Sources.Read[resolve.PlaceOf(ref)] = &needing, true
	return s
}

func (w *world) setSecretLost(lost bool) {
	if w.secretLost != lost {
		w.secretLost, w.manager.woken[0] = lost, true
	}
}

func (w *world) checkLostSecret() {
	w.checkLost("Secret", func() { w.setSecretLost(true) })
}

// checkLost edits the config and restarts the manager while something that the first addon needs is lost. No object may change until it is back.
func (w *world) checkLost(what string, lose func()) {
	if !w.hub.installed(0) || w.stuckOnRights(0) {
		return
	}
	w.log("== the %s is lost", what)
	held := func() (bodies []string) {
		for _, s := range w.hub.works {
			for _, entry := range s.seen().Entries {
				if s.addon == 0 && s.seen().Role() != work.Look && s.seen().Role() != work.Rights {
					bodies = append(bodies, entry.Body())
				}
			}
		}
		return bodies
	}
	before, which := held(), w.hub.effective(0)
	lose()
	w.configure(0, which, w.hub.configured(0, which))
	w.restart()
	for range 3 {
		w.drain()
		w.now = w.now.Add(resync)
	}
	if !slices.Equal(held(), before) {
		w.fail("the addon's objects changed while its %s was lost", what)
	}
	if !meta.IsStatusConditionTrue(w.hub.mcas[0].Status.Conditions, "Degraded") {
		w.fail("the addon is not Degraded although its %s is lost", what)
	}
	w.total["a lost "+what+" changed nothing"]++
	w.settle()
	w.checkRest()
}
