package simulation_test

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	record "github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// The promises in this file are checked at every deletion and every write; those in rest_test.go once
// faults stop. A run counts each of these cases under "excused":
//
//   - An object created between the Job's last scan and its delete is lost.
//   - A work that another manager wrote, and that is deleted or lost before Berth could protect it,
//     takes what it owns. So does what the work agent evicts after a restore or a change of the hub's
//     URL. eviction_test.go says when the status must warn of that.
//   - A copy of a namespace passes for the original if it replaced the original before the hub had
//     any report of the apply that created it.
//   - The work agent forgets an object that it creates or adopts on a later attempt at a generation that
//     it has already answered, if the spec changes before it has recorded that object.
//   - A webhook configuration outlasts a work agent that never got, or lost, the right to delete it
//     because the hub took away the works that grant it, or an eviction came after the uninstall.
//   - After a restore nothing says which of several agent works held an object. One that lands in
//     another may be deleted and created again.
//   - A move may be held after a takeover or a restore, for data, or for a config that names no namespace.
//   - An object is taken for the addon's if it came after the look's last reading, or in the place of one that a work holds.
//   - A Secret that the agent replaced just before it left stays, in a namespace that is kept.

// provenance is what the promises know of an object, and the system does not.
type provenance struct {
	addon int
	// foreign is true when someone other than Berth created it.
	foreign bool
	// steady is true while every plan since its creation has wanted it.
	steady bool
	// reported is true once the hub has heard of an apply that found it.
	reported bool
	// lookalike is a copy of a namespace that was never reported; slipped is an object that the work agent may forget.
	lookalike, slipped bool
	// restored is true for a Job that outlived the hub which ordered it, or that hub's URL.
	restored bool
	// replaced is true from when the agent drops an object's owner until it is next applied; meshed is true for Istio's.
	replaced, meshed bool
	// inheritedBy is the MCA that another manager installed into this namespace.
	inheritedBy types.UID
	// refused is true once the cluster has refused to change it, and told once the hub knows that it is filled or done.
	refused, told bool
	// namesake is true for a user's object that has the name of one of an addon's.
	namesake bool
	// run is that of a hook.
	run record.Run
}

// ghost is what the promises know of an addon.
type ghost struct {
	wanted  []work.Item
	mayHold bool
	// keeps is true once a release has asked for its settings to be kept.
	keeps bool
	// stranded is true once the hub has taken the addon's rights work away.
	stranded bool
	// permits holds what was known when each object was put into the works.
	permits map[manifest.ID]permission

	course
}

func (g ghost) wants(id manifest.ID) bool {
	return slices.ContainsFunc(g.wanted, func(item work.Item) bool { return item.ID == id })
}

func namespaceWork(a int, namespace string) string {
	return work.Name(addonNames[a], work.Namespace, namespace)
}

func (w *world) noteCreated(obj *object, by *stored) {
	obj.addon, obj.foreign, obj.steady = by.addon, by.inherited() && obj.id.Kind == "Namespace", w.ghosts[by.addon].wants(obj.id)
	if obj.isHook() {
		w.noteHookStarted(obj, by)
	}
}

func (w *world) notePlan(a int, s plan.Snapshot) {
	g := &w.ghosts[a]
	if _, running := s.Running(""); !running || !s.Installed() {
		g.home, g.serial, g.number = "", 0, 0
	}
	if !s.Installed() {
		g.wanted = nil
		g.noteInput("an uninstall")
	} else if s.ManagedCluster != nil && s.ManagedCluster.DeletionTimestamp == nil {
		if intent, trouble := planner.Intend(s); trouble == nil {
			g.noteInput(fmt.Sprint(s.MCA.UID, s.MCA.Annotations[plan.RetryAnnotation], intent.To.Namespace, s.Addon.Content.Digest, intent.Config))
			if g.wanted = nil; !intent.GivenUp() {
				g.wanted = slices.DeleteFunc(intent.Items, func(item work.Item) bool { return item.Role == work.Hook })
			}
		}
	}
	for _, obj := range w.cluster.objects {
		obj.steady = obj.steady && (obj.addon != a || g.wants(obj.id))
	}
}

// unwant records that Berth has given up what the addon's owner asked for.
func (w *world) unwant(a int) {
	w.ghosts[a].wanted = nil
	for _, obj := range w.cluster.objects {
		obj.steady = obj.steady && obj.addon != a
	}
}

// noteCollected records that the hub, and not Berth, deleted a work.
func (w *world) noteCollected(s *stored, detached bool) {
	w.ghosts[s.addon].stranded = w.ghosts[s.addon].stranded || s.seen().Role() == work.Rights
	if applied := w.agent.appliedWork(s.Name); applied != nil {
		applied.collected, applied.forfeit = true, applied.forfeit || s.inherited() && (!s.shielded || detached)
		applied.abandoned = detached || s.OwnerReferences[0].Kind == "ClusterManagementAddOn"
		// An object that was on its way to this work is uninstalled, whichever of the two lets go of it last.
		for _, obj := range w.cluster.objects {
			obj.steady = obj.steady && !slices.Contains(obj.owners, applied.uid)
		}
	}
}

func (w *world) noteRestore() {
	for a := range w.ghosts {
		w.ghosts[a].mayHold, w.ghosts[a].stranded, w.ghosts[a].wanted, w.ghosts[a].home = true, true, nil, ""
	}
	for _, obj := range w.cluster.objects {
		obj.steady, obj.restored = false, true
	}
	for _, applied := range w.agent.applied {
		applied.noteUntracked(slices.DeleteFunc(slices.Clone(w.cluster.objects), func(obj *object) bool { return !slices.Contains(obj.owners, applied.uid) }))
	}
}

func (a *appliedWork) noteUntracked(objects []*object) {
	for _, obj := range objects {
		if obj != nil && !slices.Contains(a.tracked, obj) {
			obj.slipped = true
		}
	}
}

func (o *object) precious() bool {
	return o.foreign || slices.Contains([]string{"Namespace", "CustomResourceDefinition", "PersistentVolumeClaim"}, o.id.Kind) ||
		o.body != nil && o.body.Metadata.Annotations[keepKey] == "keep"
}

func (w *world) checkAgentDeletes(by *appliedWork, obj *object) {
	w.checkDataDeleted(by, obj)
	switch {
	case obj.refused:
		w.total["replaced an object that could not be changed"]++
	case by.forfeit && obj.precious():
		w.total["excused: deleted with a work that was not protected in time"]++
	case obj.precious():
		w.fail("%s was deleted with its manifest in %s", obj.id, by.name)
	case obj.steady && !by.collected && !by.forfeit:
		w.fail("%s was deleted by %s although it was wanted throughout", obj.id, by.name)
	}
}

func (w *world) checkPermit(order *guard.Order) {
	if !w.now.Before(order.Expires) {
		w.fail("an expired Job set out to delete namespace %s", order.Namespace)
	}
}

func (w *world) checkJobDeletes(job *object, p *permit) {
	name := p.namespace.id.Name
	switch {
	case p.namespace.lookalike:
		w.total["excused: a copy made before the claim was reported"]++
	case p.namespace.foreign:
		w.fail("namespace %s was deleted although Berth did not create it", name)
	case p.namespace.marker == "":
		w.fail("namespace %s was deleted although it has no marker", name)
	case strings.HasPrefix(name, "openshift"):
		w.fail("namespace %s was deleted although it is the platform's", name)
	}
	for _, obj := range w.cluster.in(name) {
		switch {
		case obj.id.Kind == "Lease" || obj.id.Name == job.id.Name:
		case obj.meshed:
			w.total["job: deleted with a mesh's certificate"]++
		case obj.replaced && !obj.precious():
			w.total["job: deleted with a replaced Secret"]++
		case obj.born > p.serial:
			w.total["excused: created after the last scan"]++
		default:
			w.fail("namespace %s was deleted with %s in it", name, obj.id)
		}
	}
	for _, s := range w.hub.works {
		if s.DeletionTimestamp == nil && s.seen().Role() == work.Agent && s.deploysTo(name) && !job.restored && !w.hub.ownerless(s) {
			w.fail("namespace %s was deleted while %s deploys to it", name, s.Name)
		}
	}
}

func (s *stored) deploysTo(namespace string) bool {
	return s.agentNamespace() == namespace
}

func (s *stored) agentNamespace() string {
	for _, b := range s.bodies {
		if b.Kind == "Deployment" && s.seen().Role() != work.Look {
			return b.id.Namespace
		}
	}
	return ""
}

// checkRemoval holds that a cache which is behind uninstalls nothing.
func (w *world) checkRemoval(overlooked types.UID, before *stored, write work.Write) {
	if write.Verb == work.Delete && overlooked != "" && w.hub.installed(before.addon) && w.hub.mcas[before.addon].UID == overlooked {
		w.fail("%s was deleted for an uninstall, although the addon was back before the pass began", before.Name)
	}
}

// checkWrite holds an agent to a namespace that no Job may delete, and a move to a destination that has
// been usable since it was claimed.
func (w *world) checkWrite(before, after *stored) {
	to := after.agentNamespace()
	for _, role := range w.cluster.objects {
		if to != "" && !role.restored && role.allows("delete", "namespaces", to) && (before == nil || !before.deploysTo(to)) {
			w.fail("the agent was sent to namespace %s while a Job may delete it", to)
		}
	}
	if before == nil || to == "" || before.agentNamespace() == "" || before.deploysTo(to) || w.cluster.active(to) {
		return
	}
	if claim := w.hub.work(namespaceWork(after.addon, to)); claim != nil && w.cluster.lastActive[to] < claim.born {
		w.fail("the agent left namespace %s for %s, which is not usable", before.agentNamespace(), to)
	}
}
