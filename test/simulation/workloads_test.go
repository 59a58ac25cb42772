package simulation_test

import (
	"slices"
	"strings"

	"github.com/berth-addon/berth/pkg/manifest"
)

// This file has the managed cluster's controllers: those of Deployments, StatefulSets and hook Jobs, and the addon's operator.

// rollout is a Deployment's generation and status.
type rollout struct {
	generation, observed int
	// stuck is true when the observed template gives no ready Pod.
	stuck bool
}

func (o *object) ready() bool {
	return o.pod != nil && !o.pod.gone
}

// current reports whether a Deployment runs its manifest.
func (o *object) current() bool {
	return o.ready() && o.observed == o.generation && !o.stuck
}

func (b *body) image() string {
	if containers := b.Spec.Template.Spec.Containers; len(containers) > 0 {
		return containers[0].Image
	}
	return ""
}

func (b *body) broken() bool {
	return strings.Contains(b.image(), "broken")
}

func (o *object) isHook() bool {
	return o.id.Kind == "Job" && !strings.HasPrefix(o.id.Name, "berth-sweep-")
}

func (w *world) offerWorkload(obj *object) {
	switch kind := obj.id.Kind; {
	case kind == "Thing" && obj.terminating:
		w.offer(operating, func() { obj.finalizer = false; w.delete(obj) })
	case obj.body == nil || !w.cluster.active(obj.id.Namespace):
	case kind == "Deployment" && (obj.observed < obj.generation || !obj.ready() && !obj.stuck):
		w.offer(operating, func() { w.roll(obj) })
	case kind == "StatefulSet" && obj.observed < obj.generation:
		w.offer(operating, func() { w.claim(obj) })
	case obj.isHook() && !obj.job.done && obj.job.failure == "" && !w.cluster.noImage:
		w.offer(operating, func() { w.endHook(obj) })
	}
}

// roll starts a new Pod, which takes a Lease that nothing will collect and makes its key. The old Pod stays if it cannot.
func (w *world) roll(agent *object) {
	w.cluster.version++
	if agent.observed, agent.stuck = agent.generation, agent.body.broken(); agent.stuck {
		w.log("  %s cannot start", agent.id)
		w.passed = moment{agentStuck, agent.addon, agent.id.Namespace}
		return
	}
	if agent.ready() {
		w.delete(agent.pod)
	}
	namespace := agent.id.Namespace
	agent.pod = w.create(&object{id: manifest.ID{Kind: "Pod", Namespace: namespace, Name: string(w.uid())}, parent: agent})
	if lease := (manifest.ID{Group: "coordination.k8s.io", Kind: "Lease", Namespace: namespace, Name: agent.id.Name + "-leader"}); w.cluster.get(lease) == nil {
		w.create(&object{id: lease})
	}
	if key := w.cluster.get(manifest.ID{Kind: "Secret", Namespace: namespace, Name: agent.id.Name + "-key"}); key != nil {
		key.filled = true
	}
}

// claim makes a StatefulSet's claim, which goes with it if its policy says so.
func (w *world) claim(set *object) {
	w.cluster.version++
	set.observed = set.generation
	id := manifest.ID{Kind: "PersistentVolumeClaim", Namespace: set.id.Namespace, Name: "data-" + set.id.Name + "-0"}
	if w.cluster.get(id) == nil {
		w.create(&object{id: id, provenance: provenance{addon: set.addon}})
	}
	if set.body.Spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted == "Delete" {
		w.fail("%s would take %s with it", set.id, id)
	}
}

func (w *world) endHook(hook *object) {
	if hook.body.broken() || w.cluster.hooksFail {
		w.total["hook: failed"]++
		w.failJob(hook, "BackoffLimitExceeded")
		return
	}
	w.log("%s completes", hook.id)
	w.total["hook: "+hook.id.Name[strings.Index(hook.id.Name, "-")+1:]]++
	hook.job.done = true
	w.cluster.version++
	w.noteHookDone(hook)
}

// immutable reports whether the API server refuses to change the object in place.
func immutable(obj *object, b *body) bool {
	return obj.body != nil && (b.Kind == "Deployment" && string(obj.body.Spec.Selector) != string(b.Spec.Selector) ||
		obj.isHook() && obj.body.template != b.template)
}

// deleteFinishedHooks is a user who tidies up.
func (w *world) deleteFinishedHooks(int, string) {
	for _, obj := range slices.Clone(w.cluster.objects) {
		if obj.isHook() && obj.told {
			w.delete(obj)
		}
	}
}
