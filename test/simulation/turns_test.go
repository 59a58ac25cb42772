package simulation_test

import (
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
)

// turn is something that a user or a fault does to an addon and a namespace.
type turn struct {
	name   string
	weight int
	do     func(w *world, a int, namespace string)
}

var turns = []turn{
	{"install", 8, (*world).install},
	{"move", 14, (*world).move},
	{"move away", 4, func(w *world, a int, _ string) { w.move(a, namespaces[w.dice.IntN(3)]) }},
	{"install the other addon", 2, func(w *world, a int, namespace string) { w.move(1-a, namespace) }},
	{"uninstall", 9, (*world).uninstall},
	{"reinstall at once", 3, func(w *world, a int, namespace string) { w.deleteMCA(a); w.install(a, namespace) }},
	{"reconfigure", 2, func(w *world, a int, _ string) { w.configure(a, ownConfig, w.hub.configured(a, ownConfig)) }},
	{"delete the config", 1, func(w *world, a int, _ string) { w.hub.configs[a][w.dice.IntN(2)] = plan.Config{} }},
	{"lose the Secret with the values", 1, func(w *world, _ int, _ string) { w.setSecretLost(true) }},
	{"upgrade", 9, (*world).upgrade},
	{"upgrade in stages", 9, func(w *world, a int, _ string) {
		w.switchTo(a, []int{8, 8, 9, 9, 9, 10, 11, 12, 13, 13, 14, 15}[w.dice.IntN(12)])
	}},
	{"choose a broken mirror", 3, (*world).misconfigure},
	{"retry", 2, (*world).retry},
	{"ask to go back", 1, func(w *world, a int, _ string) { w.annotate(a, plan.RollbackAnnotation, strconv.Itoa(w.next())) }},
	{"break the hooks", 1, func(w *world, _ int, _ string) { w.cluster.hooksFail = true }},
	{"delete finished hooks", 2, (*world).deleteFinishedHooks},
	{"take over", 6, (*world).takeOver},
	{"allow moves", 1, func(w *world, a int, _ string) { w.annotate(a, plan.AllowMoveAnnotation, "true") }},
	{"forbid cleanup", 1, func(w *world, a int, _ string) { w.annotate(a, plan.CleanupAnnotation, string(addon.Never)) }},
	{"delete the CMA", 2, func(w *world, a int, _ string) { w.hub.cmas[a] = nil; w.abandon(a) }},
	{"detach", 1, (*world).detach},
	{"strip the works' labels", 2, (*world).stripLabels},
	{"restore the hub", 2, (*world).restore},
	{"change the hub's URL", 1, (*world).changeURL},
	{"sit out the eviction", 1, (*world).sitOutEviction},
	{"install the missing CRD", 1, (*world).installScrapers},
	{"crash", 5, func(w *world, _ int, _ string) { w.restart(); w.manager.down = w.chance(20) }},
	{"go offline", 3, func(w *world, _ int, _ string) { w.setOffline(true) }},
	{"break the aggregated API", 2, func(w *world, _ int, _ string) { w.cluster.apiDown = true }},
	{"break image pulls", 2, func(w *world, _ int, _ string) { w.cluster.noImage = true }},
	{"evict the Job", 2, (*world).evictJobs},
	{"recover", 14, func(w *world, _ int, _ string) { w.heal() }},
	{"wait", 12, (*world).wait},
	{"wait out the sweep", 1, func(w *world, _ int, _ string) { w.now = w.now.Add(plan.DefaultSweepTimeout + 30*time.Second) }},
	{"wait out the deadline", 2, (*world).waitOutDeadline},
	{"create the namespace", 2, (*world).createNamespace},
	{"fill the namespace", 5, (*world).fill},
	{"clear the namespace", 3, (*world).clear},
	{"delete the namespace", 3, (*world).discard},
	{"restore the namespace", 3, (*world).restoreNamespace},
	{"replace the namespace with a copy", 4, (*world).replaceNamespace},
	{"remove the marker", 2, (*world).unmark},
	{"replace the Secret", 6, (*world).replaceCerts},
	{"take the Secret's name", 2, (*world).takeCertsName},
	{"take a name", 9, (*world).takeName},
	{"ship the other addon's role", 4, (*world).shipSharedRole},
	{"consent", 1, func(w *world, a int, _ string) { w.annotate(a, plan.AdoptAnnotation, strconv.FormatBool(w.chance(60))) }},
	{"heed a conflict", 9, func(w *world, a int, _ string) { w.clearTheWay(a) }},
	{"give everyone all rights", 1, func(w *world, _ int, _ string) { w.cluster.permissive = true }},
	{"add a mesh's certificate", 3, (*world).addMeshCertificate},
}

func (w *world) heal() {
	if w.manager.down {
		w.restart()
	}
	w.setOffline(false)
	w.setSecretLost(false)
	w.setDefinitionLost("")
	w.cluster.apiDown, w.cluster.noImage, w.cluster.hooksFail = false, false, false
	w.cluster.version++
	// Also of objects that are not terminating yet: an eviction may delete their namespace an hour later.
	for _, obj := range w.cluster.objects {
		obj.finalizer = false
	}
	for a, configs := range w.hub.configs {
		for which, config := range configs {
			if config.AddOnDeploymentConfig == nil {
				w.configure(a, which, "")
			}
		}
	}
}

func (w *world) installScrapers(int, string) {
	if !w.cluster.scrapers {
		w.cluster.scrapers = true
		w.cluster.version++
	}
}

func (w *world) wait(int, string) {
	w.now = w.now.Add([]time.Duration{20 * time.Second, 90 * time.Second, 90 * time.Second, 6 * time.Minute, 11 * time.Minute, 13 * time.Minute}[w.dice.IntN(6)])
}

func (w *world) waitOutDeadline(int, string) {
	w.slowWork = ""
	for _, pause := range []time.Duration{plan.DefaultPatience, 20 * time.Second} {
		w.drain()
		w.now = w.now.Add(pause)
	}
}

func (w *world) setOffline(offline bool) {
	if w.agent.offline == offline {
		return
	}
	if w.agent.offline = offline; w.hub.cluster != nil {
		w.hub.cluster = w.hub.cluster.DeepCopy()
		w.hub.cluster.Status.Conditions = nil
		if offline {
			w.hub.cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionAvailable, Status: metav1.ConditionUnknown}}
		}
	}
}

func (h *hub) configured(a, which int) string {
	if config := h.configs[a][which]; config.AddOnDeploymentConfig != nil {
		return config.Spec.AgentInstallNamespace
	}
	return ""
}

func (w *world) configure(a, which int, namespace string) {
	ref, proxy := referent(a, which), []string{"", "http://proxy.test"}[w.dice.IntN(2)]
	w.hub.configs[a][which] = plan.Config{Hash: "hash of " + namespace + proxy, AddOnDeploymentConfig: &addonv1.AddOnDeploymentConfig{
		ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name, UID: "stored", Generation: int64(w.next())},
		Spec:       addonv1.AddOnDeploymentConfigSpec{AgentInstallNamespace: namespace, ProxyConfig: addonv1.ProxyConfig{HTTPProxy: proxy}},
	}}
}

// misconfigure moves or edits the addon, with a mirror that lacks its image.
func (w *world) misconfigure(a int, namespace string) {
	if w.move(a, namespace); w.hub.installed(a) {
		config := &w.hub.configs[a][w.hub.effective(a)]
		config.Spec.Registries, config.Hash = []addonv1.ImageMirror{{Source: "example.test", Mirror: "broken.test"}}, config.Hash+" broken"
	}
}

// retry does what berth retry does.
func (w *world) retry(a int, _ string) {
	w.annotate(a, plan.RetryAnnotation, strconv.Itoa(w.next()))
	if !w.hub.installed(a) {
		s := plan.Snapshot{Addon: releases()[a][0].addon}
		for _, stored := range w.hub.works {
			s.Works = append(s.Works, stored.seen())
		}
		for _, seen := range s.FailedDeleteHooks() {
			w.deleteWork(w.hub.work(seen.Name))
		}
	}
}

func (w *world) annotate(a int, key, value string) {
	w.hub.editMCA(a, func(mca *addonv1.ManagedClusterAddOn) { metav1.SetMetaDataAnnotation(&mca.ObjectMeta, key, value) })
}

func (w *world) install(a int, namespace string) {
	h := &w.hub
	if h.cluster == nil {
		h.cluster = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: clusterName}}
	}
	if h.mcas[a] != nil || !h.attached() {
		return
	}
	if h.cmas[a] == nil {
		h.cmas[a] = &addonv1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: addonNames[a], UID: w.uid()}}
		if hasFleetConfig[a] {
			h.cmas[a].Spec.DefaultConfigs = []addonv1.AddOnConfig{{ConfigGroupResource: plan.ConfigType, ConfigReferent: referent(a, fleetConfig)}}
		}
	}
	h.mcas[a] = &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: clusterName, Name: addonNames[a], UID: w.uid()}}
	w.move(a, namespace)
}

// move names the namespace in the MCA's own config or the fleet's, or withdraws the choice.
func (w *world) move(a int, namespace string) {
	if w.hub.mcas[a] == nil {
		w.install(a, namespace)
		return
	}
	which := w.dice.IntN(2)
	if namespace == namespaces[a] && w.chance(50) {
		namespace = ""
	}
	if namespace != "" && !hasFleetConfig[a] {
		which = ownConfig
	}
	w.configure(a, which, namespace)
	w.hub.editMCA(a, func(mca *addonv1.ManagedClusterAddOn) {
		if mca.Spec.Configs = nil; which == ownConfig {
			mca.Spec.Configs = []addonv1.AddOnConfig{{ConfigGroupResource: plan.ConfigType, ConfigReferent: referent(a, which)}}
		}
	})
}

func (w *world) uninstall(a int, namespace string) {
	if w.hasDeleteHooks(a) && w.chance(40) {
		w.aim = moment{deleteHooksDue, a, namespace}
	}
	w.deleteMCA(a, [][]string{nil, {metav1.FinalizerDeleteDependents}, {metav1.FinalizerOrphanDependents}}[w.dice.IntN(3)]...)
}

func (w *world) upgrade(a int, _ string) {
	next := []int{0, 0, 1, 1, 2, 2, 3, 4, 4, 5, 6, 6, 7}[w.dice.IntN(13)]
	if releases()[a][w.manager.releases[a]].name == "large" && w.chance(70) {
		next = 5
	}
	w.switchTo(a, next)
}

func (w *world) switchTo(a, next int) {
	w.log("to the release %q", releases()[a][next].name)
	w.manager.releases[a] = next
	w.ghosts[a].mayHold = w.ghosts[a].mayHold || releases()[a][next].data
	w.ghosts[a].keeps = w.ghosts[a].keeps || strings.Contains(releases()[a][next].name, "keep")
	w.restart()
}

// takeOver has another manager install the addon, and then starts Berth in its place.
func (w *world) takeOver(a int, namespace string) {
	busy := slices.ContainsFunc(w.hub.works, func(s *stored) bool { return s.addon == a || s.Name == namespaceWork(s.addon, namespace) }) ||
		slices.ContainsFunc(w.agent.applied, func(applied *appliedWork) bool { return applied.addon == a })
	if busy || w.hub.mcas[a] != nil || w.agent.offline {
		return
	}
	if w.install(a, namespaces[w.dice.IntN(3)]); w.hub.mcas[a] == nil {
		return
	}
	name := "addon-" + addonNames[a] + "-deploy-0"
	w.createWork(a, &workv1.ManifestWork{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: clusterName, Name: name, Labels: map[string]string{addonv1.AddonLabelKey: addonNames[a]},
			OwnerReferences: []metav1.OwnerReference{{UID: w.hub.mcas[a].UID, BlockOwnerDeletion: new(true)}},
		},
		Spec: workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: predecessorManifests(a, namespace)}},
	})
	w.ghosts[a].mayHold, w.ghosts[a].wanted = true, nil
	w.notice(w.hub.work(name))
	w.apply(w.hub.work(name))
	w.prune(w.agent.appliedWork(name))
	if inherited := w.cluster.get(namespaceID(namespace)); inherited != nil {
		inherited.inheritedBy = w.hub.mcas[a].UID
	}
	if w.chance(35) {
		w.log("the hub's URL has just changed")
		w.changeURL(a, namespace)
		w.aim = moment{inheritedTwice, a, namespace}
	}
	w.restart()
}

// abandon often leaves the addon gone and its works not yet collected.
func (w *world) abandon(a int) {
	if w.aim = (moment{race: abandoned}); w.chance(60) {
		w.deleteMCA(a)
	}
}

func (w *world) detach(a int, _ string) {
	if w.abandon(a); w.hub.attached() {
		w.hub.cluster = w.hub.cluster.DeepCopy()
		w.hub.cluster.DeletionTimestamp = &metav1.Time{Time: w.now}
	}
}

// restore replaces the hub with a backup: MCAs without status or UIDs, new CMAs, and no works.
func (w *world) restore(int, string) {
	h := &w.hub
	w.noteRestore()
	h.works = nil
	for a, cma := range h.cmas {
		if cma != nil {
			h.cmas[a] = cma.DeepCopy()
			h.cmas[a].UID = w.uid()
		}
		h.editMCA(a, func(mca *addonv1.ManagedClusterAddOn) {
			mca.UID, mca.Status, mca.Finalizers = w.uid(), addonv1.ManagedClusterAddOnStatus{}, nil
		})
	}
	w.restart()
}

func (w *world) evictJobs(int, string) {
	for _, obj := range w.cluster.objects {
		if obj.id.Kind == "Job" && obj.job.verdict == "" && !obj.job.done {
			w.failJob(obj, "BackoffLimitExceeded")
		}
	}
}

func (w *world) createNamespace(_ int, name string) {
	if w.cluster.get(namespaceID(name)) == nil {
		w.create(&object{id: namespaceID(name), provenance: provenance{foreign: true}})
	}
}

// fill adds an object with the agent's labels. It is never named like one of the agent's own.
func (w *world) fill(a int, namespace string) {
	id := manifest.ID{Kind: "Secret", Namespace: namespace, Name: "data-" + strconv.Itoa(w.next())}
	if w.chance(50) {
		id.Group, id.Kind = aggregatedGroup, "Archive"
		w.cluster.apiDown = w.cluster.apiDown || w.chance(30)
	}
	if w.cluster.active(namespace) {
		w.create(&object{id: id, finalizer: w.chance(30), provenance: provenance{foreign: true, addon: a}})
	}
}

func (w *world) clear(_ int, namespace string) {
	for _, obj := range w.cluster.in(namespace) {
		if len(obj.owners) == 0 && obj.parent == nil {
			obj.finalizer = false
			w.delete(obj)
		}
	}
}

func (w *world) discard(_ int, name string) {
	if w.cluster.active(name) {
		namespace := w.cluster.get(namespaceID(name))
		w.cluster.copies = append(w.cluster.copies, namespace)
		w.delete(namespace)
	}
}

// restoreNamespace creates the namespace from the user's last copy, marker included.
func (w *world) restoreNamespace(_ int, name string) {
	for _, original := range slices.Backward(w.cluster.copies) {
		if original.id.Name == name && w.cluster.get(original.id) == nil {
			w.total["namespace restored from a copy"]++
			w.create(&object{id: original.id, marker: original.marker, provenance: provenance{foreign: true, lookalike: original.lookalike || !original.foreign && !original.reported}})
		}
	}
}

func (w *world) replaceNamespace(a int, name string) {
	w.discard(a, name)
	if namespace := w.cluster.get(namespaceID(name)); namespace != nil {
		w.empty(namespace)
	}
	w.restoreNamespace(a, name)
}

func (w *world) unmark(_ int, name string) {
	if namespace := w.cluster.get(namespaceID(name)); namespace != nil {
		namespace.marker = ""
		w.cluster.version++
	}
}
