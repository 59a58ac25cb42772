package simulation_test

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	resync     = 5 * time.Minute
	evictAfter = time.Hour

	unknownKind = "the server has no such kind"
	notAllowed  = "the executor may not apply that"
)

// agent is the work agent. While it is offline it does nothing, and afterwards it sees only the last spec.
type agent struct {
	offline bool
	// hubHash stands for the hub's URL, and lastHubHash for the one before.
	hubHash, lastHubHash string
	applied              []*appliedWork
}

// appliedWork is an AppliedManifestWork, and the work agent's queue entries for it.
type appliedWork struct {
	name    string
	hubHash string
	uid     types.UID
	addon   int
	tracked []*object
	// lost is when it was first found outdated.
	lost     time.Time
	deleting bool
	// forfeit and collected are for the promises: see noteCollected.
	forfeit, collected bool
	// uninstalled is true when Berth deleted its work for an uninstall, and abandoned when that went with the CMA or the cluster.
	uninstalled, abandoned bool
	// stranded is true when an uninstall took the rights away while it was of another URL.
	stranded bool

	// sync is an apply that has yet to be pruned and reported.
	sync *workSync
	// synced is the last one that was.
	synced workSync
	// polled and finalized hold what the work and the cluster were when each was last tried.
	polled    observation
	finalized int
}

type workSync struct {
	work    *stored
	at      time.Time
	cluster int
	// objects has nil for each manifest without an object.
	objects []*object
	errors  []string
	failed  bool
}

type observation struct {
	work    *stored
	cluster int
}

// appliedWork returns the work's record under the hub's current URL, or nil.
func (a *agent) appliedWork(name string) *appliedWork {
	for _, applied := range a.applied {
		if applied.name == name && applied.hubHash == a.hubHash {
			return applied
		}
	}
	return nil
}

func (a *agent) owner(uid types.UID) *appliedWork {
	return a.applied[slices.IndexFunc(a.applied, func(applied *appliedWork) bool { return applied.uid == uid })]
}

func (w *world) offerAgent() {
	if w.agent.offline {
		return
	}
	for _, s := range w.hub.works {
		applied := w.agent.appliedWork(s.Name)
		switch {
		case s.Name == w.slowWork:
		case len(s.Finalizers) == 0:
			w.offer(applying, func() { w.notice(s) })
		case applied != nil && (applied.sync != nil || applied.deleting):
		case s.DeletionTimestamp != nil && applied == nil:
			w.offer(pruning, func() { w.hub.edit(s, func(s *stored) { s.Finalizers = nil }) })
		case s.DeletionTimestamp != nil:
			w.offer(pruning, func() { applied.deleting = true })
		case applied == nil || w.due(applied.synced, s):
			w.offer(applying, func() { w.apply(s) })
		}
		if applied != nil && len(s.Status.Conditions) > 0 && applied.polled != (observation{s, w.cluster.version}) && w.pollIsNews(applied, s) {
			w.offer(polling, func() { w.poll(s) })
		}
	}
	for _, applied := range w.agent.applied {
		w.offerApplied(applied)
	}
}

func (w *world) offerApplied(applied *appliedWork) {
	switch {
	case applied.sync != nil:
		w.offer(pruning, func() { w.prune(applied) })
	case applied.deleting:
		if applied.finalized != w.cluster.version+1 {
			w.offer(pruning, func() { w.finalize(applied) })
		}
	case !w.outdated(applied):
		applied.lost = time.Time{}
	case applied.lost.IsZero():
		applied.lost = w.now
	case w.now.Sub(applied.lost) >= evictAfter:
		w.offer(pruning, func() {
			w.total["agent: evicted"]++
			w.log("agent evicts %s", applied.name)
			applied.deleting, applied.forfeit = true, true
		})
	}
}

func (w *world) due(last workSync, s *stored) bool {
	return last.work == nil || last.work.UID != s.UID || last.work.Generation != s.Generation || !maps.Equal(last.work.Labels, s.Labels) ||
		w.now.Sub(last.at) >= resync || last.failed && last.cluster != w.cluster.version
}

func (w *world) notice(s *stored) {
	w.hub.edit(s, func(s *stored) { s.Finalizers = []string{workv1.ManifestWorkFinalizer} })
}

func (w *world) apply(s *stored) {
	applied := w.agent.appliedWork(s.Name)
	if applied == nil {
		applied = &appliedWork{name: s.Name, hubHash: w.agent.hubHash, uid: w.uid(), addon: s.addon}
		w.agent.applied = append(w.agent.applied, applied)
	}
	w.log("agent applies %s at generation %d", s.Name, s.Generation)
	sync := &workSync{work: s, at: w.now}
	for _, b := range s.bodies {
		before := w.cluster.get(b.id)
		owned := before != nil && slices.Contains(before.owners, applied.uid)
		failure := w.applyManifest(applied, s, b)
		obj := w.cluster.get(b.id)
		sync.objects, sync.errors, sync.failed = append(sync.objects, obj), append(sync.errors, failure), sync.failed || failure != "" && failure != notAllowed
		if s.seen().Answered && !owned && s.seen().Role() != work.Look {
			applied.noteUntracked([]*object{obj})
		}
	}
	sync.cluster, applied.sync = w.cluster.version, sync
}

func identify(b *body) workv1.ResourceIdentifier {
	return workv1.ResourceIdentifier{Group: b.id.Group, Resource: plurals[b.Kind], Namespace: b.id.Namespace, Name: b.id.Name}
}

func configOf(s *stored, id workv1.ResourceIdentifier) (config workv1.ManifestConfigOption, strategy workv1.UpdateStrategyType) {
	for _, config := range s.Spec.ManifestConfigs {
		if config.ResourceIdentifier == id {
			if config.UpdateStrategy != nil {
				strategy = config.UpdateStrategy.Type
			}
			return config, strategy
		}
	}
	return config, strategy
}

// applyManifest returns why it failed, or "".
func (w *world) applyManifest(applied *appliedWork, s *stored, b *body) string {
	_, strategy := configOf(s, identify(b))
	obj := w.cluster.get(b.id)
	switch {
	case !w.cluster.serves(b.Kind) || b.Kind == "Thing" && w.cluster.get(manifest.ID{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: "things." + b.id.Group}) == nil:
		return unknownKind
	case s.Spec.Executor != nil && !w.cluster.permissive:
		return notAllowed
	case strategy == workv1.UpdateStrategyTypeReadOnly:
		return "" // It leaves an owner reference where it is, whatever the rules say.
	case s.seen().Role() == work.Look:
		w.fail("the look writes %s", b.id)
	case s.complete():
		return ""
	case obj != nil:
		w.checkOverwrite(obj, s, b)
	}
	switch {
	case obj == nil && b.id.Namespace != "" && !w.cluster.active(b.id.Namespace):
		return "the namespace is missing or being deleted"
	case obj == nil:
		obj = w.create(&object{id: b.id, body: b, finalizer: b.Kind == "Thing", marker: b.Metadata.Annotations[guard.MarkerAnnotation]})
		w.noteCreated(obj, s)
		w.stampWriter(obj, s, b)
		w.passCreation(obj, s)
	case strategy != workv1.UpdateStrategyTypeCreateOnly && immutable(obj, b):
		obj.refused = true
		return "field is immutable"
	case strategy != workv1.UpdateStrategyTypeCreateOnly:
		if obj.body != nil && obj.body.template != b.template {
			obj.generation++
			w.passUpdate(obj, s)
		}
		if marker := b.Metadata.Annotations[guard.MarkerAnnotation]; marker != "" {
			obj.marker = marker
		}
		if len(b.Rules)+len(obj.rules())+len(b.image()) > 0 && obj.body != b && b.id.Name != "readers" {
			w.cluster.version++
		}
		obj.body = b
		w.stampWriter(obj, s, b)
	}
	obj.replaced = false
	option := s.Spec.DeleteOption
	w.cluster.setOwner(obj, applied.uid, option == nil || !slices.Contains(option.SelectivelyOrphan.OrphaningRules, workv1.OrphaningRule(identify(b))))
	return ""
}

// prune ends a sync as the work agent does: it deletes what the work has dropped, reports to the hub,
// and only if that succeeds remembers what it applied.
func (w *world) prune(applied *appliedWork) {
	sync := applied.sync
	applied.sync = nil
	tracked := slices.DeleteFunc(slices.Clone(sync.objects), func(obj *object) bool { return obj == nil })
	// While one kind is unknown, nothing is pruned and nothing remembered.
	known := !slices.Contains(sync.errors, unknownKind)
	complete := known
	dropped := slices.DeleteFunc(slices.Clone(applied.tracked), func(old *object) bool {
		return slices.ContainsFunc(tracked, func(obj *object) bool { return obj.id == old.id })
	})
	if known {
		complete = w.release(applied, dropped)
		sync.failed = sync.failed || !complete
	}
	if !w.report(sync) {
		w.total["agent: lost a report"]++
		w.log("agent's report on %s conflicts", applied.name)
		applied.synced = workSync{}
		return
	}
	w.log("agent prunes and reports %s", applied.name)
	if sync.work.seen().Role() == work.Look {
		applied.synced = *sync
		return
	}
	if applied.synced = *sync; complete {
		applied.tracked = tracked
	} else if known {
		applied.noteUntracked(tracked)
	}
	for _, obj := range tracked {
		obj.reported, obj.slipped = true, obj.slipped && !complete
	}
}

// release deletes the objects that only this work owns, and reports whether it had the right to.
func (w *world) release(applied *appliedWork, objects []*object) bool {
	allowed := true
	for _, obj := range objects {
		switch {
		case obj.gone || obj.terminating || !slices.Contains(obj.owners, applied.uid):
		case len(obj.owners) > 1:
			w.total["agent: handed an object over"]++
			w.cluster.setOwner(obj, applied.uid, false)
		case obj.id.Kind == "ValidatingWebhookConfiguration" && !w.agentMayDelete(obj):
			allowed = false
		default:
			w.checkAgentDeletes(applied, obj)
			w.delete(obj)
		}
		// The work waits for a finalizer.
		allowed = allowed && (obj.gone || !obj.terminating || obj.id.Kind != "Thing")
	}
	return allowed
}

func (w *world) agentMayDelete(obj *object) bool {
	return slices.ContainsFunc(w.cluster.objects, func(role *object) bool {
		return role.id.Kind == "ClusterRole" && role.body.Metadata.Labels["open-cluster-management.io/aggregate-to-work"] == "true" &&
			role.allows("delete", plurals[obj.id.Kind], obj.id.Name)
	})
}

// finalize deletes an AppliedManifestWork. Kubernetes then collects what it owned but did not track.
func (w *world) finalize(applied *appliedWork) {
	w.log("agent finalizes %s", applied.name)
	// Berth cannot keep a right for a record that it does not see, and leaves that one's webhook to Kubernetes.
	if !w.release(applied, applied.tracked) && applied.hubHash == w.agent.hubHash {
		applied.finalized = w.cluster.version + 1
		return
	}
	for _, obj := range slices.Clone(w.cluster.objects) {
		if slices.Contains(obj.owners, applied.uid) && !obj.terminating && len(obj.owners) == 1 {
			w.checkAgentDeletes(applied, obj)
			w.delete(obj)
		}
		w.cluster.setOwner(obj, applied.uid, false)
	}
	w.agent.applied = slices.DeleteFunc(w.agent.applied, func(other *appliedWork) bool { return other == applied })
	w.cluster.version++
}

func conditionStatus(value bool) metav1.ConditionStatus {
	if value {
		return metav1.ConditionTrue
	}
	return metav1.ConditionFalse
}
