package simulation_test

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strconv"
	"time"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/execute"
	"github.com/berth-addon/berth/internal/neighbour"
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
	apart   [addonCount]bool
	recheck [addonCount]time.Time
	memory  [addonCount]execute.Memory
	// resume and stop are those of the pass under way.
	resume func() (struct{}, bool)
	stop   func()
	// passWrote is true once the pass has written; writes counts all writes.
	passWrote bool
	writes    int
}

// restart starts a process with fresh caches and no memory.
func (w *world) restart() {
	h, m := &w.hub, &w.manager
	if m.passWrote && m.resume != nil {
		w.total["crash between two writes"]++
	}
	m.kill()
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
	if m.resume != nil {
		w.offer(writing, m.proceed)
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
		w.offer(watchingWorks, func() { w.deliverWorks(&m.own) })
	}
	if behind(m.inherited, h.works, true) {
		w.offer(watchingWorks, func() { w.deliverWorks(&m.inherited) })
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
		Configs: map[addonv1.ConfigReferent]plan.Config{}, Nonce: "nonce-" + strconv.Itoa(w.next()),
	}
	if s.MCA == nil {
		s.MCA = m.departed[a]
	}
	for which, config := range m.configs[a] {
		if config.AddOnDeploymentConfig != nil && s.MCA != nil && slices.Contains(plan.ConfigsOf(s.MCA), referent(a, which)) {
			s.Configs[referent(a, which)] = config
		}
	}
	s.Works, s.MayLackWorks = m.works()
	return w.withLostDefinition(a, w.withLostSecret(a, s))
}

func (m *manager) works() (works []*work.Seen, lacking bool) {
	own, lacking := watched(m.own)
	for _, cached := range own {
		if !cached.inherited() {
			works = append(works, cached.seen())
		}
	}
	for _, cached := range m.inherited {
		if cached.inherited() && !slices.ContainsFunc(works, func(seen *work.Seen) bool { return seen.Name == cached.Name }) {
			works = append(works, cached.seen())
		}
	}
	return works, lacking
}

// reconcile starts the real executor, which runs up to its first request to the hub.
func (w *world) reconcile(a int) {
	m, s := &w.manager, w.snapshot(a)
	m.woken[a], m.apart[a], m.recheck[a], m.passWrote = false, false, time.Time{}, false
	w.total["plans"]++
	w.notePlan(a, s)
	cached := slices.DeleteFunc(slices.Concat(m.own, m.inherited), func(cached *stored) bool { return !slices.Contains(s.Works, cached.seen()) })
	m.resume, m.stop = iter.Pull(func(yield func(struct{}) bool) {
		c := &client{world: w, addon: a, installed: s.Installed(), turn: func() bool { return yield(struct{}{}) }}
		c.abandoned, c.blind = w.hub.abandoned(a), s.MayLackWorks
		c.allowed = s.Installed() && s.MCA.Annotations[plan.AllowMoveAnnotation] != ""
		c.consent, c.works = s.MCA != nil && s.MCA.Annotations[plan.AdoptAnnotation] == "true", cached
		if w.hub.installed(a) && !s.Installed() {
			c.overlooked = w.hub.mcas[a].UID
		}
		done, err := execute.Executor{Planner: planner, Hub: c, Now: func() time.Time { return w.now }}.Pass(context.Background(), s, m.memory[a])
		w.noteResult(a, done, err)
		// After an error the controller tries again shortly. Waiting for the watch, which must come, saves plans.
		m.memory[a], m.recheck[a], m.apart[a] = done.Memory, done.RecheckAt, err == nil && neighbour.Apart(s, done.Plan)
	})
	m.proceed()
}

// proceed lets the pass make its next request.
func (m *manager) proceed() {
	if _, more := m.resume(); !more {
		m.kill()
	}
}

// kill ends the pass under way, if there is one.
func (m *manager) kill() {
	if m.stop != nil {
		m.stop()
	}
	m.resume, m.stop = nil, nil
}

func (w *world) noteResult(a int, done execute.Result, err error) {
	for _, step := range done.Done {
		if step.Verdict != nil {
			w.total["verdict: "+string(step.Verdict.Reason)]++
		}
	}
	if done.Reported {
		w.log("berth: %s is %s (%s)", addonNames[a], done.Plan.Report.State, done.Plan.Report.Reason)
	}
	if done.Postponed {
		w.total["write: postponed"]++
	}
	if err != nil && !errors.Is(err, execute.ErrStale) && !errors.Is(err, context.Canceled) {
		w.fail("the pass failed: %v", err)
	}
}
