package simulation_test

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/work"
)

// changeURL restarts the work agent with another URL of the hub, or with the last but one.
// Every work gets a second AppliedManifestWork, and the first waits for its eviction.
func (w *world) changeURL(int, string) {
	next := "hub" + strconv.Itoa(w.next())
	if w.agent.lastHubHash != "" && w.chance(25) {
		next = w.agent.lastHubHash
	}
	w.agent.lastHubHash, w.agent.hubHash = w.agent.hubHash, next
	for _, applied := range w.agent.applied {
		// A record that is current again prunes at once what its work has dropped meanwhile.
		applied.forfeit = applied.forfeit || applied.hubHash == next && len(applied.tracked) > 0
		if applied.sync != nil {
			applied.noteUntracked(applied.sync.objects)
		}
		applied.sync, applied.synced = nil, workSync{}
	}
	// Deleting its work no longer stops a Job. As after a restore, its own checks are all that is left.
	for _, obj := range w.cluster.objects {
		obj.restored = true
	}
}

// outdated reports that no work on the hub stands for the AppliedManifestWork.
func (w *world) outdated(applied *appliedWork) bool {
	return applied.hubHash != w.agent.hubHash || w.hub.work(applied.name) == nil
}

// noteRightsWithdrawn marks the records of another hub URL, for which an uninstall cannot wait. They lack those rights after a reinstall too.
func (w *world) noteRightsWithdrawn(a int) {
	for _, applied := range w.agent.applied {
		applied.stranded = applied.stranded || applied.addon == a && applied.hubHash != w.agent.hubHash
	}
}

func (w *world) awaitsEviction() bool {
	return slices.ContainsFunc(w.agent.applied, w.outdated)
}

func (w *world) sitOutEviction(int, string) {
	if w.awaitsEviction() {
		w.slowWork = ""
		w.heal()
		w.awaitEviction()
	}
}

// awaitEviction checks the warnings once the system has had time to give them, has a user heed them or not, and lets the hour pass.
func (w *world) awaitEviction() {
	// While OCM's addon manager is busy, an addon's annotation and then its status each wait for up to five minutes.
	latest := w.now.Add(11 * time.Minute)
	postponed := func() bool { return w.now.Before(w.hub.busyUntil.Add(5*time.Minute)) && w.now.Before(latest) }
	for before := [2]int{}; before != [2]int{w.hub.version, w.cluster.version} || postponed(); w.drain() {
		before, w.now = [2]int{w.hub.version, w.cluster.version}, w.now.Add(time.Minute)
	}
	var doomed []*object
	for a := range addonNames {
		if w.hub.installed(a) {
			doomed = append(doomed, w.checkWarning(a)...)
		}
	}
	if len(doomed) > 0 && w.chance(70) {
		w.total["a warning of an eviction was heeded"]++
		for _, obj := range doomed {
			w.log("user removes the owners of %s", obj.id)
			obj.owners = nil
		}
		w.cluster.version++
	}
	w.now = w.now.Add(evictAfter)
}

// command returns the one that the addon's status gives against an eviction, or "".
func (w *world) command(a int) (command string) {
	if degraded := meta.FindStatusCondition(w.hub.mcas[a].Status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded); degraded != nil {
		_, command, _ = strings.Cut(degraded.Message, "On the managed cluster, run: ")
	}
	return command
}

func names(command string, obj *object) bool {
	return strings.Contains(command, strings.ToLower(obj.id.GroupKind().String())+" "+obj.id.Name+" ")
}

// heed runs that command. An owner from an earlier URL is never evicted once the hub has that URL again.
func (w *world) heed(a int) {
	for _, obj := range w.cluster.objects {
		if w.hub.installed(a) && names(w.command(a), obj) {
			obj.owners = nil
			w.cluster.version++
		}
	}
}

// checkWarning wants the status to name all that the addon keeps and an eviction will delete, and to be quiet if no such owner is left.
func (w *world) checkWarning(a int) (doomed []*object) {
	command := w.command(a)
	outdated := func(uid types.UID) bool { return w.outdated(w.agent.owner(uid)) }
	for _, obj := range w.cluster.objects {
		if len(obj.owners) == 0 || obj.terminating || !w.keeps(a, obj) || slices.ContainsFunc(obj.owners, func(uid types.UID) bool { return !outdated(uid) }) {
			continue
		}
		if !names(command, obj) {
			w.fail("an eviction will delete %s, and the status of %s does not say so", obj.id, addonNames[a])
		}
		w.total["warned of an eviction: "+obj.id.Kind]++
		doomed = append(doomed, obj)
	}
	if command != "" && !slices.ContainsFunc(w.cluster.objects, func(obj *object) bool { return slices.ContainsFunc(obj.owners, outdated) }) {
		w.fail("the status of %s warns of an eviction, and none is to come", addonNames[a])
	}
	return doomed
}

// keeps reports whether one of the addon's works orphans the object, or it is the namespace that this installation inherited.
// The ClusterRole of a rights work does not count: it holds nothing of anyone's, and the next reapply brings it back.
func (w *world) keeps(a int, obj *object) bool {
	if obj.id.Kind == "Namespace" && obj.inheritedBy == w.hub.mcas[a].UID {
		return true
	}
	return slices.ContainsFunc(w.hub.works, func(s *stored) bool {
		entry, held := s.seen().Entry(obj.id)
		_, strategy := configOf(s, workv1.ResourceIdentifier{Group: obj.id.Group, Resource: plurals[obj.id.Kind], Namespace: obj.id.Namespace, Name: obj.id.Name})
		return s.addon == a && held && entry.Orphaned && strategy != workv1.UpdateStrategyTypeReadOnly &&
			s.seen().Role() != work.Rights && !s.inherited() && s.DeletionTimestamp == nil
	})
}
