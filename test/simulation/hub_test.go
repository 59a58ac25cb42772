package simulation_test

import (
	"reflect"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// The two configs of an addon: the one that its MCA may name, and its CMA's default.
const (
	ownConfig = iota
	fleetConfig
)

// hasFleetConfig is false for an addon whose CMA names no default.
var hasFleetConfig = [addonCount]bool{true, false}

// hub is the hub's API server. What it stores is replaced and never modified, so caches can share it.
type hub struct {
	version int
	works   []*stored
	mcas    [addonCount]*addonv1.ManagedClusterAddOn
	// lastMCAs are what a watch reports with a deletion.
	lastMCAs [addonCount]*addonv1.ManagedClusterAddOn
	cmas     [addonCount]*addonv1.ClusterManagementAddOn
	configs  [addonCount][2]plan.Config
	cluster  *clusterv1.ManagedCluster
	// busyUntil is when OCM's addon manager ends its pass over the fleet.
	busyUntil time.Time
}

type stored struct {
	workv1.ManifestWork
	addon  int
	bodies []*body
	// born is the world's serial when the work was created.
	born int
	// polled is the world's serial when the work agent last reported what it read.
	polled int
	// shielded is true once Berth has added orphan rules to it.
	shielded bool
	// stripped is true while the manager is not shown its labels.
	stripped bool
	summary  *work.Seen
}

func (s *stored) seen() *work.Seen {
	if s.summary == nil {
		s.summary = work.Observe(&s.ManifestWork)
	}
	return s.summary
}

func (s *stored) inherited() bool {
	return s.Labels[work.AddonLabel] == ""
}

func (s *stored) setSpec(spec workv1.ManifestWorkSpec) {
	before, beforeBodies := s.Spec, s.bodies
	s.Spec, s.bodies = spec, nil
	s.Spec.Workload.Manifests = slices.Clone(spec.Workload.Manifests)
	for i, m := range spec.Workload.Manifests {
		s.bodies = append(s.bodies, parse(m.Raw))
		s.Spec.Workload.Manifests[i].Raw = s.bodies[i].head
	}
	if !slices.Equal(beforeBodies, s.bodies) || !reflect.DeepEqual(before, s.Spec) {
		s.Generation++
	}
}

func (h *hub) stamp(object *metav1.ObjectMeta) {
	h.version++
	object.ResourceVersion = strconv.Itoa(h.version)
}

func (h *hub) work(name string) *stored {
	for _, s := range h.works {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// edit stores a changed copy of a work. A deleted work goes with its last finalizer.
func (h *hub) edit(before *stored, change func(*stored)) {
	after := *before
	after.summary = nil
	change(&after)
	h.stamp(&after.ObjectMeta)
	h.works = slices.Clone(h.works)
	switch i := slices.Index(h.works, before); {
	case after.DeletionTimestamp != nil && len(after.Finalizers) == 0:
		h.works = slices.Delete(h.works, i, i+1)
	case i < 0:
		h.works = append(h.works, &after)
	default:
		h.works[i] = &after
	}
}

func (w *world) createWork(a int, manifestWork *workv1.ManifestWork) {
	w.hub.edit(&stored{addon: a, born: w.next()}, func(s *stored) {
		s.ObjectMeta = manifestWork.ObjectMeta
		s.UID, s.CreationTimestamp = w.uid(), metav1.NewTime(w.now)
		s.setSpec(manifestWork.Spec)
	})
}

func (w *world) deleteWork(s *stored) {
	if s.DeletionTimestamp == nil {
		w.hub.edit(s, func(s *stored) {
			s.DeletionTimestamp = &metav1.Time{Time: w.now}
			s.Generation++
		})
	}
}

// applyWrite reports whether the write's preconditions held.
func (w *world) applyWrite(a int, write work.Write) bool {
	live, want := w.hub.work(write.Work.Name), write.Work
	switch {
	case write.Verb == work.Create && live == nil:
		w.createWork(a, want)
	case write.Verb == work.Create || live == nil || live.ResourceVersion != want.ResourceVersion:
		return false
	case write.Verb == work.Delete:
		w.deleteWork(live)
	default:
		w.hub.edit(live, func(s *stored) {
			s.Labels, s.Annotations, s.OwnerReferences = want.Labels, want.Annotations, want.OwnerReferences
			s.stripped = false
			if write.Verb == work.Replace {
				s.setSpec(want.Spec)
			}
			if write.Verb == work.Protect {
				s.Spec.DeleteOption, s.shielded = want.Spec.DeleteOption, true
				s.Generation++
			}
		})
	}
	return true
}

func (h *hub) editMCA(a int, change func(*addonv1.ManagedClusterAddOn)) {
	if h.mcas[a] == nil {
		return
	}
	mca := h.mcas[a].DeepCopy()
	change(mca)
	h.stamp(&mca.ObjectMeta)
	if h.mcas[a] = mca; mca.DeletionTimestamp != nil && len(mca.Finalizers) == 0 {
		h.mcas[a], h.lastMCAs[a] = nil, mca
	}
}

func (h *hub) installed(a int) bool {
	return h.mcas[a] != nil && h.mcas[a].DeletionTimestamp == nil
}

// deleteMCA takes the finalizer that stands for a propagation policy, or none for Background.
func (w *world) deleteMCA(a int, finalizers ...string) {
	if w.hub.installed(a) {
		w.hub.editMCA(a, func(mca *addonv1.ManagedClusterAddOn) {
			mca.DeletionTimestamp, mca.Finalizers = &metav1.Time{Time: w.now}, finalizers
		})
	}
}

func (h *hub) attached() bool {
	return h.cluster != nil && h.cluster.DeletionTimestamp == nil
}

func (h *hub) abandoned(a int) bool {
	return h.cmas[a] == nil || !h.attached()
}

func (w *world) offerHub() {
	h := &w.hub
	for a, mca := range h.mcas {
		switch {
		case mca == nil:
		case mca.DeletionTimestamp != nil:
			w.offerFinalizeMCA(a, mca)
		case h.cmas[a] == nil || !h.attached():
			w.offer(collectingOnHub, func() { w.deleteMCA(a) })
		case !h.assigned(a):
			w.offer(assigning, func() { w.assign(a) })
		}
	}
	detached := !h.attached() && h.mcas == [addonCount]*addonv1.ManagedClusterAddOn{}
	for _, s := range h.works {
		if s.DeletionTimestamp == nil && (detached || h.ownerless(s)) {
			w.offer(collectingOnHub, func() {
				w.log("hub collects %s", s.Name)
				w.noteCollected(s, detached)
				w.deleteWork(s)
			})
		}
	}
	if detached && h.cluster != nil && len(h.works) == 0 {
		w.offer(collectingOnHub, func() { h.cluster = nil })
	}
}

func (h *hub) ownerless(s *stored) bool {
	mca, cma := h.mcas[s.addon], h.cmas[s.addon]
	return len(s.OwnerReferences) > 0 && !slices.ContainsFunc(s.OwnerReferences, func(ref metav1.OwnerReference) bool {
		return cma != nil && ref.UID == cma.UID || mca != nil && ref.UID == mca.UID && !slices.Contains(mca.Finalizers, metav1.FinalizerDeleteDependents)
	})
}

func (w *world) offerFinalizeMCA(a int, mca *addonv1.ManagedClusterAddOn) {
	for _, s := range w.hub.works {
		if len(s.OwnerReferences) == 0 || s.OwnerReferences[0].UID != mca.UID {
			continue
		}
		if slices.Contains(mca.Finalizers, metav1.FinalizerOrphanDependents) {
			w.offer(collectingOnHub, func() { w.hub.edit(s, func(s *stored) { s.OwnerReferences = nil }) })
			return
		}
		if blocks := s.OwnerReferences[0].BlockOwnerDeletion; blocks != nil && *blocks && !s.inherited() {
			w.fail("%s blocks the deletion of its addon", s.Name)
		}
		if s.DeletionTimestamp == nil || s.inherited() {
			return
		}
	}
	w.offer(collectingOnHub, func() { w.hub.editMCA(a, func(mca *addonv1.ManagedClusterAddOn) { mca.Finalizers = nil }) })
}

func referent(a, which int) addonv1.ConfigReferent {
	return addonv1.ConfigReferent{Namespace: [2]string{clusterName, "fleet"}[which], Name: addonNames[a]}
}

// effective returns which config applies. An MCA's own replaces the default whole.
func (h *hub) effective(a int) int {
	if len(h.mcas[a].Spec.Configs) > 0 {
		return ownConfig
	}
	return fleetConfig
}

func (h *hub) assigned(a int) bool {
	refs, which := h.mcas[a].Status.ConfigReferences, h.effective(a)
	if which == fleetConfig && !hasFleetConfig[a] {
		return len(refs) == 0 && meta.IsStatusConditionTrue(h.mcas[a].Status.Conditions, addonv1.ManagedClusterAddOnConditionConfigured)
	}
	return len(refs) > 0 && refs[0].DesiredConfig.ConfigReferent == referent(a, which) &&
		(which == ownConfig || refs[0].DesiredConfig.SpecHash == h.configs[a][which].Hash)
}

// assign is OCM's addon manager. It leaves the hash of an MCA's own config to Berth.
func (w *world) assign(a int) {
	if w.chance(3) {
		w.hub.busyUntil = w.now.Add(time.Duration(w.dice.IntN(10)) * time.Minute)
	}
	which := w.hub.effective(a)
	desired := &addonv1.ConfigSpecHash{ConfigReferent: referent(a, which)}
	if which == fleetConfig {
		desired.SpecHash = w.hub.configs[a][which].Hash
	}
	w.hub.editMCA(a, func(mca *addonv1.ManagedClusterAddOn) {
		mca.Status.ConfigReferences = []addonv1.ConfigReference{{ConfigGroupResource: plan.ConfigType, DesiredConfig: desired}}
		if which == fleetConfig && !hasFleetConfig[a] {
			mca.Status.ConfigReferences = nil
		}
		meta.SetStatusCondition(&mca.Status.Conditions, metav1.Condition{
			Type: addonv1.ManagedClusterAddOnConditionConfigured, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(w.now),
		})
	})
}
