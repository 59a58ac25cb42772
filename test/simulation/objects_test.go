package simulation_test

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// The promise in this file is that Berth changes or deletes no object that it did not create, unless its owner consents.
// A user's object is precious, so promises_test.go fails if a work deletes one.

// permission is what stood behind putting an object into a work.
type permission struct {
	// since is the world's serial when the cluster was last read for it, or when it was put there if nobody asked.
	since   int
	consent bool
}

func (s *stored) applies(id manifest.ID) bool {
	role := s.seen().Role()
	return (role.Payload() || role == work.Hook) && s.DeletionTimestamp == nil && slices.ContainsFunc(s.bodies, func(b *body) bool { return b.id == id })
}

func (c *client) notePermits(after *stored) {
	g := &c.ghosts[c.addon]
	if g.permits == nil {
		g.permits = map[manifest.ID]permission{}
	}
	for _, b := range after.bodies {
		if !after.applies(b.id) {
			continue
		}
		permit := permission{since: c.next()}
		for _, cached := range c.works {
			if _, asked := cached.seen().Entry(b.id); asked && cached.addon == c.addon && cached.seen().Role() == work.Look {
				permit.since = cached.polled
			}
		}
		for _, a := range []int{1 - c.addon, c.addon} {
			if slices.ContainsFunc(c.works, func(cached *stored) bool { return cached.addon == a && cached.applies(b.id) }) {
				permit = c.ghosts[a].permits[b.id]
			}
		}
		permit.consent = permit.consent || c.consent
		g.permits[b.id] = permit
	}
}

// checkOverwrite runs before the work agent applies a manifest to an object that is there.
func (w *world) checkOverwrite(obj *object, by *stored, b *body) {
	permit := w.ghosts[by.addon].permits[obj.id]
	switch {
	case obj.id.Kind == "Namespace":
		return
	case !obj.foreign:
		w.checkSharing(obj, by, b)
		return
	case by.inherited():
	case obj.born > permit.since:
		w.total["excused: created after the look's last reading"]++
	case obj.newer:
		w.fail("%s is replaced by an older one", obj.id)
	case permit.consent:
		w.total["adopted with consent"]++
	default:
		w.fail("%s is overwritten by %s, although it is a user's", obj.id, by.Name)
	}
	obj.foreign, obj.newer, obj.addon = false, false, by.addon
}

// checkSharing holds that an addon puts no other rules into a role that the other addon applies.
func (w *world) checkSharing(obj *object, by *stored, b *body) {
	if obj.id.Name != "readers" || w.hub.work(by.Name) != by {
		return
	}
	for _, other := range w.hub.works {
		if other.addon == by.addon || !other.applies(obj.id) {
			continue
		}
		theirs := other.bodies[slices.IndexFunc(other.bodies, func(b *body) bool { return b.id == obj.id })]
		switch {
		case slices.Equal(theirs.Rules[0].Resources, b.Rules[0].Resources):
			w.total["shared an object"]++
		case !w.ghosts[0].permits[obj.id].consent && !w.ghosts[1].permits[obj.id].consent:
			w.fail("%s and %s fight over %s", by.Name, other.Name, obj.id)
		}
	}
}

// conflict returns what the addon's status says is in its way, or "".
func (w *world) conflict(a int) string {
	if w.hub.installed(a) {
		if degraded := meta.FindStatusCondition(w.hub.mcas[a].Status.Conditions, "Degraded"); degraded != nil && degraded.Reason == string(plan.ObjectConflict) {
			return degraded.Message
		}
	}
	return ""
}

// checkConflict holds, at rest, that an addon is never in its own way.
func (w *world) checkConflict(a int) {
	for _, obj := range w.cluster.objects {
		switch {
		case obj.foreign && obj.id.Kind == "CustomResourceDefinition" && w.hub.installed(a) && w.ghosts[a].wants(obj.id) && len(w.agents(a)) > 0:
			w.total["used a CRD as it is"]++
		case !strings.Contains(w.conflict(a), obj.id.String()+" "):
		case obj.foreign:
			w.total["in the way: a user's object"]++
		case obj.id.Name == "readers":
			w.total["in the way: another addon's object"]++
		case obj.replaced:
			w.total["excused: a replaced Secret that an earlier installation left is in the way"]++
		default:
			w.fail("%s takes its own %s for someone else's", addonNames[a], obj.id)
		}
	}
}

// clearTheWay is an owner who removes what the status names, or leaves the shared role out.
func (w *world) clearTheWay(a int) (cleared bool) {
	message := w.conflict(a)
	if strings.Contains(message, "belongs to the addon") {
		w.switchTo(a, 0)
		return true
	}
	for _, obj := range slices.Clone(w.cluster.objects) {
		// No status names what is in the way of a delete hook.
		inTheWay := strings.Contains(message, obj.id.String()+" ") || strings.HasSuffix(obj.id.Name, "-drain") && obj.foreign
		if inTheWay && !obj.terminating && len(obj.owners) == 0 {
			w.delete(obj)
			cleared = true
		}
	}
	return cleared
}

func (w *world) clearAllWays() {
	for range 10 {
		if first, second := w.clearTheWay(0), w.clearTheWay(1); !first && !second {
			return
		}
		w.settle()
	}
}

// checkHandBack holds that an addon which is handed back runs on, and is from then on someone else's.
func (w *world) checkHandBack(a int) {
	w.log("== hand %s back", addonNames[a])
	objects := slices.DeleteFunc(slices.Clone(w.cluster.objects), func(obj *object) bool {
		shared := slices.ContainsFunc(obj.owners, func(uid types.UID) bool { return w.agent.owner(uid).addon != a })
		return !w.ghosts[a].wants(obj.id) || obj.id.Kind == "CustomResourceDefinition" || shared
	})
	started := w.ghosts[a].started
	w.annotate(a, plan.AdoptAnnotation, "false")
	w.annotate(a, plan.HandBackAnnotation, "true")
	for range 4 {
		for range w.dice.IntN(12) {
			w.step([actorCount]bool{})
		}
		w.restart()
	}
	w.settle()
	if i := slices.IndexFunc(w.hub.works, func(s *stored) bool { return s.addon == a }); i >= 0 {
		w.fail("%s is left over", w.hub.works[i].Name)
	}
	namespace := w.agents(a)[0].id.Namespace
	for _, obj := range objects {
		if obj.foreign = true; obj.gone || len(obj.owners) > 0 || w.ghosts[a].started > started {
			w.fail("%s did not outlast the hand-back as it was", obj.id)
		}
	}
	w.total["handed back"]++
	w.deleteMCA(a)
	w.settle()
	w.install(a, namespace)
	w.settle()
}
