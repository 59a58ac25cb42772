package simulation_test

import (
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// planner outlives restarts and histories, since its only state is a cache of renders.
var planner = &plan.Planner{SweepImage: "example.test/berth:1"}

// manager is the controller's process: its caches, each of which lags on its own, and the pass under way.
type manager struct {
	down     bool
	releases [addonCount]int

	// own and inherited are the hub's works as each of the two watches last delivered them.
	own, inherited []*stored
	mcas, departed [addonCount]*addonv1.ManagedClusterAddOn
	cmas           [addonCount]*addonv1.ClusterManagementAddOn
	configs        [addonCount][2]plan.Config
	cluster        *clusterv1.ManagedCluster

	woken   [addonCount]bool
	recheck [addonCount]time.Time
	since   [addonCount]map[plan.Reason]time.Time
	// requests are what is left of the pass. One that fails ends it.
	requests []func() bool
	// passWrote is true once the pass has written; writes counts all writes.
	passWrote bool
	writes    int
}

// restart starts a process with fresh caches and no memory.
func (w *world) restart() {
	h, m := &w.hub, &w.manager
	if m.passWrote && len(m.requests) > 0 {
		w.total["crash between two writes"]++
	}
	*m = manager{releases: m.releases, own: h.works, inherited: h.works, mcas: h.mcas, cmas: h.cmas, configs: h.configs, cluster: h.cluster}
	m.wakeAll()
}

func (m *manager) wakeAll() {
	for a := range m.woken {
		m.woken[a] = true
	}
}

func (w *world) offerManager() {
	if w.manager.down {
		return
	}
	w.offerWatches()
	m := &w.manager
	if len(m.requests) > 0 {
		w.offer(writing, func() {
			request := m.requests[0]
			if m.requests = m.requests[1:]; !request() {
				// The controller tries again shortly. Waiting for the watch, which must come, saves plans.
				m.requests = nil
			}
		})
		return
	}
	for a, at := range m.recheck {
		if m.woken[a] || !at.IsZero() && !w.now.Before(at) {
			w.offer(planning, func() { w.reconcile(a) })
		}
	}
}

func (w *world) offerWatches() {
	h, m := &w.hub, &w.manager
	if behind(m.own, h.works, false) {
		w.offer(watchingWorks, func() { m.own = h.works; m.wakeAll() })
	}
	if behind(m.inherited, h.works, true) {
		w.offer(watchingWorks, func() { m.inherited = h.works; m.wakeAll() })
	}
	for a := range h.mcas {
		if m.mcas[a] != h.mcas[a] {
			w.offer(watchingAddons, func() { w.deliverMCA(a) })
		}
	}
	if m.cmas != h.cmas {
		w.offer(watchingRest, func() { m.cmas = h.cmas; m.wakeAll() })
	}
	if m.configs != h.configs {
		w.offer(watchingRest, func() { m.configs = h.configs; m.wakeAll() })
	}
	if m.cluster != h.cluster {
		w.offer(watchingRest, func() { m.cluster = h.cluster; m.wakeAll() })
	}
}

func behind(cached, live []*stored, inherited bool) bool {
	lacks := func(these, those []*stored) bool {
		return slices.ContainsFunc(those, func(s *stored) bool { return !slices.Contains(these, s) && s.inherited() == inherited })
	}
	return lacks(cached, live) || lacks(live, cached)
}

func (w *world) deliverMCA(a int) {
	m := &w.manager
	if m.mcas[a], m.departed[a], m.woken[a] = w.hub.mcas[a], nil, true; m.mcas[a] == nil {
		m.departed[a] = w.hub.lastMCAs[a]
	}
}

func (w *world) snapshot(a int) plan.Snapshot {
	m := &w.manager
	s := plan.Snapshot{
		Cluster: clusterName, Addon: releases()[a][m.releases[a]].addon, MCA: m.mcas[a], CMA: m.cmas[a], ManagedCluster: m.cluster,
		Configs: map[addonv1.ConfigReferent]plan.Config{}, Since: m.since[a], Nonce: "nonce-" + strconv.Itoa(w.next()),
	}
	if s.MCA == nil {
		s.MCA = m.departed[a]
	}
	for which, config := range m.configs[a] {
		if config.AddOnDeploymentConfig != nil && s.MCA != nil && slices.Contains(plan.ConfigsOf(s.MCA), referent(a, which)) {
			s.Configs[referent(a, which)] = config
		}
	}
	for _, cached := range m.own {
		if !cached.inherited() {
			s.Works = append(s.Works, cached.seen())
		}
	}
	for _, cached := range m.inherited {
		if cached.inherited() && !slices.ContainsFunc(s.Works, func(seen *work.Seen) bool { return seen.Name == cached.Name }) {
			s.Works = append(s.Works, cached.seen())
		}
	}
	s.AbsentWorks = slices.DeleteFunc(s.NamespaceOwners(), func(name string) bool { return w.hub.work(name) != nil })
	return s
}

// reconcile plans, and queues the requests that the controller would make.
func (w *world) reconcile(a int) {
	m, s := &w.manager, w.snapshot(a)
	next := planner.Plan(s, w.now)
	w.total["plans"]++
	w.notePlan(a, s, next)
	m.woken[a], m.recheck[a], m.since[a], m.passWrote = false, next.RecheckAt, next.Report.Since, false

	steps := slices.DeleteFunc(slices.Clone(next.Steps), func(step plan.Step) bool { return step.Deferrable })
	pressing := len(steps) > 0
	if !pressing {
		steps = next.Steps
	} else if next.Confirm {
		m.requests = append(m.requests, func() bool { return w.confirm(a, s) })
	}
	for _, step := range steps {
		m.requests = append(m.requests, func() bool { return w.write(a, step) })
	}
	if !pressing && (next.InstalledIn != nil || next.Status != nil) {
		m.requests = append(m.requests, func() bool { return w.writeMCA(a, s.MCA, next) })
	}
}

func (w *world) confirm(a int, s plan.Snapshot) bool {
	live := w.hub.mcas[a]
	current := (live == nil && !s.Installed() || live != nil && s.MCA != nil && live.ResourceVersion == s.MCA.ResourceVersion) && len(w.hub.works) == len(s.Works)
	for _, live := range w.hub.works {
		current = current && slices.ContainsFunc(s.Works, func(seen *work.Seen) bool { return seen.UID == live.UID && seen.Generation == live.Generation })
	}
	if !current {
		w.total["write: not confirmed"]++
	}
	return current
}

func (w *world) write(a int, step plan.Step) bool {
	m, before := &w.manager, w.hub.work(step.Work.Name)
	if !w.applyWrite(a, step.Write) {
		w.total["write: conflict"]++
		return false
	}
	m.writes, m.passWrote = m.writes+1, true
	w.total["write: "+string(step.Verb)]++
	w.log("berth: %s %s %s %v", step.Verb, step.Work.Name, step.Work.Annotations["berth.dev/guard"], step.Events)
	for _, event := range step.Events {
		w.total["event: "+string(event.Reason)]++
	}
	if step.Verdict != nil {
		w.total["verdict: "+string(step.Verdict.Reason)]++
	}
	if step.Verb == work.Delete {
		// The controller waits for its caches to show every write but a delete.
		return true
	}
	after := w.hub.work(step.Work.Name)
	if after.inherited() {
		m.inherited = w.hub.works
	} else {
		m.own = w.hub.works
	}
	m.wakeAll()
	w.checkWrite(before, after)
	w.passWrite(step.Verb, before, after)
	return true
}

func (w *world) writeMCA(a int, seen *addonv1.ManagedClusterAddOn, next plan.Plan) bool {
	if live := w.hub.mcas[a]; live == nil || live.ResourceVersion != seen.ResourceVersion {
		w.total["write: conflict"]++
		return false
	}
	w.hub.editMCA(a, func(mca *addonv1.ManagedClusterAddOn) {
		switch {
		case next.InstalledIn == nil:
			mca.Status = *next.Status
		case *next.InstalledIn == "":
			delete(mca.Annotations, plan.InstalledInAnnotation)
		default:
			metav1.SetMetaDataAnnotation(&mca.ObjectMeta, plan.InstalledInAnnotation, *next.InstalledIn)
		}
	})
	w.log("berth: %s is %s (%s), installed in %q", addonNames[a], next.Report.State, next.Report.Reason, w.hub.mcas[a].Annotations[plan.InstalledInAnnotation])
	w.manager.writes++
	w.deliverMCA(a)
	return true
}
