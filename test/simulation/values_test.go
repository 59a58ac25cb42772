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

// checkLostSecret edits the config and restarts the manager while the Secret is lost. No object may change until it is back.
func (w *world) checkLostSecret() {
	if !w.hub.installed(0) || w.stuckOnRights(0) {
		return
	}
	w.log("== the Secret with the values is lost")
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
	w.setSecretLost(true)
	w.configure(0, which, w.hub.configured(0, which))
	w.restart()
	for range 3 {
		w.drain()
		w.now = w.now.Add(resync)
	}
	if !slices.Equal(held(), before) {
		w.fail("the addon's objects changed while its Secret was lost")
	}
	if !meta.IsStatusConditionTrue(w.hub.mcas[0].Status.Conditions, "Degraded") {
		w.fail("the addon is not Degraded although its Secret is lost")
	}
	w.total["a lost Secret changed nothing"]++
	w.settle()
	w.checkRest()
}
