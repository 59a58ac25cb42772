package simulation_test

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	record "github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// finish ends the faults and checks the state of rest; then again after a restart, a restore and the uninstalls.
func (w *world) finish() {
	w.settle()
	for a := range addonNames {
		w.checkWorking(a)
		w.checkConflict(a)
	}
	w.mend()
	w.checkRest()
	if w.chance(40) {
		w.checkOutage(0)
	}
	if w.chance(20) {
		w.checkLostSecret()
		w.checkLostDefinition()
	}

	w.log("== restart at rest")
	w.restart()
	w.drain()
	if w.manager.writes > 0 {
		w.fail("the manager wrote although nothing had changed")
	}
	if w.chance(25) && !w.stuckOnRights(0) && !w.stuckOnRights(1) {
		w.checkRestore()
	}
	if w.chance(15) && w.hub.installed(0) && !w.stuckOnRights(0) {
		w.checkHandBack(0)
		return
	}
	for a := range addonNames {
		w.log("== uninstall %s at rest", addonNames[a])
		w.addMeshCertificate(a, namespaces[w.dice.IntN(len(namespaces))])
		due := w.dueForDeletion(a)
		if w.chance(50) {
			w.replaceCerts(a, "")
		}
		drains := w.hasDeleteHooks(a) && w.hub.installed(a) && !w.stuckOnRights(a)
		w.ghosts[a].drained = false
		w.uninstall(a, "")
		w.settle()
		w.checkRest()
		if drains && !w.ghosts[a].drained {
			w.fail("%s was removed before its pre-delete hook had succeeded", addonNames[a])
		}
		if due != nil && !due.gone {
			w.fail("%s was kept although Berth created it and only the agent used it", due.id)
		}
	}
}

// mend is an owner who corrects what is wrong, and asks for what has failed to be tried again.
func (w *world) mend() {
	w.log("== the owner mends")
	for a := range addonNames {
		if releases()[a][w.manager.releases[a]].faulty {
			w.switchTo(a, []int{0, 9}[w.dice.IntN(2)])
		}
		for which, config := range w.hub.configs[a] {
			if len(config.Spec.Registries) > 0 {
				w.configure(a, which, config.Spec.AgentInstallNamespace)
			}
		}
	}
	w.settle()
	w.clearAllWays()
	for a := range addonNames {
		if mca := w.hub.mcas[a]; mca == nil || meta.IsStatusConditionTrue(mca.Status.Conditions, "Degraded") {
			w.retry(a, "")
			w.heed(a)
		}
	}
	w.settle()
	w.clearAllWays()
	w.followSharedRole()
}

// checkOutage takes the cluster away, unknown to the hub, in the middle of a sound change. Nothing may be given up for that.
func (w *world) checkOutage(a int) {
	if !w.hub.installed(a) || w.stuckOnRights(a) {
		return
	}
	w.log("== an outage in the middle of a change")
	which := w.hub.effective(a)
	w.configure(a, which, w.hub.configured(a, which))
	for range w.dice.IntN(25) {
		w.step([actorCount]bool{})
	}
	w.agent.offline = true
	for range 4 {
		w.drain()
		w.now = w.now.Add(resync)
	}
	w.agent.offline = false
	w.total["an outage in the middle of a change"]++
	w.settle()
	w.checkRest()
}

func (w *world) checkRestore() {
	w.log("== restore the hub at rest")
	before := slices.Clone(w.cluster.objects)
	var spread [addonCount]int
	for _, s := range w.hub.works {
		if s.seen().Role() == work.Agent {
			spread[s.addon]++
		}
	}
	started := w.ghosts[0].started + w.ghosts[1].started
	w.restore(0, "")
	w.settle()
	w.checkRest()
	if w.ghosts[0].started+w.ghosts[1].started > started {
		w.fail("a hook ran again after a restore")
	}
	for _, obj := range before {
		switch {
		case !obj.gone || obj.slipped || obj.parent != nil || obj.isHook():
		case spread[obj.addon] > 1 && !obj.precious() && w.cluster.get(obj.id) != nil:
			w.total["excused: recreated in another work after a restore"]++
		default:
			w.fail("%s was deleted after a restore", obj.id)
		}
	}
}

// dueForDeletion returns the namespace that must go if the addon is uninstalled now, or nil.
func (w *world) dueForDeletion(a int) *object {
	agents := w.agents(a)
	if len(agents) != 1 || !w.hub.installed(a) || w.hub.mcas[a].Annotations[plan.CleanupAnnotation] != "" {
		return nil
	}
	name := agents[0].id.Namespace
	namespace, claim := w.cluster.get(namespaceID(name)), w.hub.work(namespaceWork(a, name))
	inUse := slices.ContainsFunc(w.cluster.in(name), func(obj *object) bool {
		return obj.id.Kind != "Lease" && !obj.meshed && obj.parent != agents[0] && (obj.addon != a || len(obj.owners) == 0 || obj.slipped)
	})
	if inUse || guard.Reserved(name) || guard.RecordOf(claim.seen()).Pinned != (guard.Claim{Marker: namespace.marker, UID: string(namespace.uid)}) {
		return nil
	}
	return namespace
}

func (w *world) agents(a int) []*object {
	return slices.DeleteFunc(slices.Clone(w.cluster.objects), func(obj *object) bool {
		return obj.id.Kind != "Deployment" || obj.addon != a || obj.slipped && !w.ghosts[a].wants(obj.id)
	})
}

func (w *world) checkRest() {
	for a, name := range addonNames {
		switch {
		case w.stuckOnRights(a):
			w.total["excused: the right to delete a webhook was taken away"]++
			continue
		case w.hub.installed(a):
			w.checkInstalled(a)
		case w.hub.mcas[a] != nil:
			w.fail("the deletion of %s hangs", name)
		case len(w.agents(a)) > 0:
			w.fail("%s runs without an addon", w.agents(a)[0].id)
		}
		w.checkLeftovers(a)
	}
	if w.hub.cluster != nil && !w.hub.attached() && !w.stuckOnRights(0) && !w.stuckOnRights(1) {
		w.fail("the cluster's detachment hangs")
	}
}

func (w *world) stuckOnRights(a int) bool {
	return slices.ContainsFunc(w.agent.applied, func(applied *appliedWork) bool {
		// An eviction comes an hour after the uninstall has ended, and with it the rights.
		stranded := w.ghosts[a].stranded || applied.stranded || !applied.lost.IsZero() && !w.hub.installed(a)
		return applied.addon == a && stranded && (applied.deleting || applied.synced.failed) && slices.ContainsFunc(applied.tracked, func(obj *object) bool {
			return obj.id.Kind == "ValidatingWebhookConfiguration" && !obj.gone && !w.agentMayDelete(obj)
		})
	})
}

func (w *world) checkInstalled(a int) {
	mca, agents := w.hub.mcas[a], w.agents(a)
	state, shown := plan.Shown(mca.Status.Conditions)
	if len(agents) != 1 || state != plan.Available {
		w.fail("%s has %d agents and is %s: %v", addonNames[a], len(agents), state, mca.Status.Conditions)
	}
	at, want := agents[0].id.Namespace, cmp.Or(w.hub.configured(a, w.hub.effective(a)), namespaces[a])
	switch {
	case mca.Status.Namespace != at:
		w.fail("%s runs in %s, and its status says %s", addonNames[a], at, mca.Status.Namespace)
	case at == want:
	case (w.ghosts[a].mayHold || strings.Contains(shown.Message, record.HoldConfig.Explain())) && mca.Annotations[plan.AllowMoveAnnotation] == "" && shown.Reason == string(plan.MoveHeld):
		w.total["excused: a held move"]++
	default:
		w.fail("%s runs in %s, and its config says %s", addonNames[a], at, want)
	}
	w.checkLabels(a, at)
	for _, item := range w.ghosts[a].wanted {
		if w.cluster.serves(item.ID.Kind) && w.cluster.get(item.ID) == nil {
			w.fail("%s is missing", item.ID)
		}
	}
	if others := w.agents(1 - a); len(others) > 0 && others[0].id.Namespace == at {
		w.total["shared a namespace"]++
	}
}

func (w *world) checkLeftovers(a int) {
	for _, s := range w.hub.works {
		if s.addon == a && (s.DeletionTimestamp != nil || !w.needed(s)) {
			w.fail("%s is left over", s.Name)
		}
	}
	for _, obj := range w.cluster.objects {
		switch {
		case obj.addon != a || obj.body == nil || obj.precious() || w.ghosts[a].wants(obj.id) || w.ghosts[1-a].wants(obj.id):
		case obj.namesake && len(obj.owners) == 0:
			w.total["left what a failed change had adopted"]++
		case strings.HasPrefix(obj.id.Name, "open-cluster-management:berth:") && (w.hub.installed(a) || w.ghosts[a].stranded):
		case (strings.HasSuffix(obj.id.Name, "-settings") || obj.id.Kind == "Secret") && w.ghosts[a].keeps && len(obj.owners) == 0:
		case obj.holdsData() && len(obj.owners) == 0, obj.isHook() && len(obj.owners) > 0 && w.hub.installed(a):
		case obj.replaced:
			w.total["excused: a Secret that was replaced just before its agent left"]++
		case obj.slipped:
			w.total["excused: an object that the work agent forgot"]++
		default:
			w.fail("%s is left over", obj.id)
		}
	}
}

// needed allows a namespace work for as long as any agent is there: only it knows who created the namespace.
func (w *world) needed(s *stored) bool {
	if s.seen().Role() != work.Namespace {
		return w.hub.installed(s.addon)
	}
	record := guard.RecordOf(s.seen())
	return record.Phase == guard.Holding && slices.ContainsFunc(w.hub.works, func(other *stored) bool { return other.deploysTo(record.Namespace) })
}
