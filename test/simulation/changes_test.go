package simulation_test

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	record "github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// The promises in this file are those of a change: its order, its data, and what happens when it fails. These are excused:
//
//   - A key that the agent wrote is lost if its Secret is dropped before the hub has heard of that.
//   - After a restore, the work agent deletes what an earlier work of the same name held and the new one lacks.
//   - After a restore, a completed Job passes for the install hook of its name.

// course is what the promises know of an addon's changes.
type course struct {
	// home is where it last came to rest healthy, and claims and resources say whether it had volume claims or a resource of its own there.
	home              string
	claims, resources bool
	// inherited is true for an installation that another manager made.
	inherited bool
	// number is the release's there, and serial that of the newest state.
	number, serial int
	// migrated is true once an upgrade hook has succeeded since, and risky once anything may have touched data.
	migrated, risky bool
	// input is what people last asked for. ran holds the hook runs that the hub has seen succeed since.
	input string
	ran   []string
	// done holds the hooks that have succeeded since their work was last created.
	done []manifest.ID
	// drained is true when the pre-delete hook has succeeded beside a ready agent. started counts the hooks.
	drained bool
	started int
}

func (s *stored) state() (state record.State) {
	if s != nil && s.seen().Records().State != nil {
		return *s.seen().Records().State
	}
	return state
}

func (s *stored) run() (run record.Run) {
	if s.seen().Records().Run != nil {
		return *s.seen().Records().Run
	}
	return run
}

func (s *stored) holding(kinds ...string) *body {
	if s != nil && s.seen().Role() != work.Look {
		if i := slices.IndexFunc(s.bodies, func(b *body) bool { return slices.Contains(kinds, b.Kind) }); i >= 0 {
			return s.bodies[i]
		}
	}
	return nil
}

// held returns a manifest of one of these kinds from the addon's works, or nil.
func (w *world) held(a int, kinds ...string) *body {
	for _, s := range w.hub.works {
		if b := s.holding(kinds...); b != nil && s.addon == a && s.DeletionTimestamp == nil && s.seen().Role().Payload() {
			return b
		}
	}
	return nil
}

func (c *course) noteInput(input string) {
	if input != c.input {
		c.input, c.ran = input, nil
	}
}

func (w *world) noteHookStarted(hook *object, by *stored) {
	c := &w.ghosts[by.addon].course
	if hook.run, c.started = by.run(), c.started+1; slices.Contains(c.ran, hook.run.ID) {
		w.fail("%s runs again although nobody asked for that", hook.id)
	}
}

func (w *world) noteHookDone(hook *object) {
	c := &w.ghosts[hook.addon].course
	c.done = append(c.done, hook.id)
	c.migrated = c.migrated || strings.HasSuffix(string(hook.run.Event), "-upgrade") && hook.run.Number > c.number
	c.drained = c.drained || hook.run.Event == "pre-delete" && slices.ContainsFunc(w.agents(hook.addon), (*object).ready)
}

// notePolled records what the hub now knows.
func (w *world) notePolled(s *stored) {
	for _, b := range s.bodies {
		obj := w.cluster.get(b.id)
		if obj == nil || s.DeletionTimestamp != nil || !s.seen().Answered {
			continue
		}
		obj.told = obj.told || obj.filled || obj.job.done && obj.run.ID == s.run().ID
		if c := &w.ghosts[s.addon].course; obj.job.done && obj.run.ID == s.run().ID && !slices.Contains(c.ran, obj.run.ID) {
			c.ran = append(c.ran, obj.run.ID)
		}
	}
}

func hookID(a int, namespace, hook string) manifest.ID {
	return manifest.ID{Group: "batch", Kind: "Job", Namespace: namespace, Name: addonNames[a] + "-" + hook}
}

func (w *world) succeeded(a int, namespace, hook string) bool {
	id := hookID(a, namespace, hook)
	return slices.Contains(w.ghosts[a].done, id) || w.cluster.get(id) != nil && w.cluster.get(id).job.done
}

// checkChange runs at every write but a delete.
func (w *world) checkChange(by *client, before, after *stored) {
	c := &w.ghosts[after.addon].course
	c.risky = c.risky || after.holding("PersistentVolumeClaim", "StatefulSet", "Thing") != nil || strings.HasSuffix(string(after.run().Event), "-upgrade")
	switch role := after.seen().Role(); {
	case after.inherited():
	case role == work.Hook && before == nil:
		w.checkHook(by, after)
	case role == work.Agent:
		c.inherited = before != nil && before.inherited() || c.inherited && (before != nil || after.state().Progress.Serial > 1)
		w.checkOrder(before, after)
		w.checkHeld(by, before, after)
		w.checkCourse(before, after)
	case role == work.Namespace && by.installed && guard.RecordOf(after.seen()).Phase == guard.Sweeping && guard.RecordOf(after.seen()).Namespace == c.home:
		w.fail("namespace %s is cleaned up although the agent has been healthy nowhere else", c.home)
	}
}

func (w *world) checkHook(by *client, hook *stored) {
	a, id := hook.addon, hook.bodies[0].id
	switch event := hook.run().Event; {
	case strings.HasSuffix(string(event), "-delete") && (by.installed || w.hub.installed(a) && w.hub.mcas[a].UID == by.overlooked):
		w.fail("the %s hook %s runs, although the addon is installed", event, id)
	case strings.HasSuffix(string(event), "-delete") && (by.abandoned || w.ghosts[a].inherited):
		w.fail("the %s hook %s runs, although nobody has asked for that", event, id)
	case event == "post-delete" && w.held(a, "Deployment") != nil:
		w.fail("%s runs before the agent is removed", id)
	case strings.HasSuffix(id.Name, "-second") && !w.succeeded(a, id.Namespace, "first"):
		w.fail("%s runs before the lighter hook has succeeded", id)
	case strings.HasSuffix(id.Name, "-last") && (w.held(a, "Deployment") == nil || w.held(a, "Deployment").broken()):
		w.fail("%s runs before the agent is healthy", id)
	}
	w.ghosts[a].done = slices.DeleteFunc(w.ghosts[a].done, func(other manifest.ID) bool { return other == id })
}

// checkOrder holds an agent behind its hooks, and OCM's rollout behind a working agent.
func (w *world) checkOrder(before, after *stored) {
	a, agent, change := after.addon, after.holding("Deployment"), after.state().Progress.Change
	hash := after.Annotations[workv1.ManifestConfigSpecHashAnnotationKey]
	if agent == nil {
		return
	}
	if agent.broken() && hash != "" && (before == nil || before.Annotations[workv1.ManifestConfigSpecHashAnnotationKey] != hash) {
		w.fail("OCM's rollout may go on, although %s cannot start", agent.id)
	}
	if old := before.holding("Deployment"); old != nil && old.id == agent.id && old.image() == agent.image() ||
		!change.In(record.Deploying) || change.Kind == record.Refresh || before.state().Progress.Change.In(record.Deploying) && before.state().Progress.Change.Input == change.Input {
		return
	}
	first := w.cluster.get(hookID(a, agent.id.Namespace, "first"))
	switch tag := agent.image()[strings.LastIndex(agent.image(), ":")+1:]; {
	case tag == "unprepared" && first != nil && first.job.done && first.restored:
		w.total["excused: a Job from before a restore passed for a hook"]++
	case tag == "unprepared":
		w.fail("%s is deployed although its hook has failed", agent.id)
	case tag == "hooked" && !w.succeeded(a, agent.id.Namespace, "second"):
		w.fail("%s is deployed before its hooks have succeeded", agent.id)
	}
}

// checkHeld holds that no move starts, unless it is allowed, while the hub knows of data that it would leave.
func (w *world) checkHeld(by *client, before, after *stored) {
	from := before.state()
	if by.allowed || from.Progress.Change != nil || from.Namespace == "" || from.Namespace == after.state().Namespace {
		return
	}
	for _, entry := range before.seen().Entries {
		if obj := w.cluster.get(entry.ID); obj != nil && obj.holdsData() && entry.MayHoldSecret() {
			w.fail("%s moves without %s, although nobody has allowed that", addonNames[after.addon], obj.id)
		}
	}
}

// checkCourse holds that Berth goes back by itself only where no data may have been migrated.
func (w *world) checkCourse(before, after *stored) {
	g, state := &w.ghosts[after.addon], after.state()
	switch change := state.Progress.Change; {
	case change == nil && state.Release.Healthy && before.state().Progress.Change != nil && state.Progress.Serial > g.serial:
		g.home, g.number, g.migrated = state.Namespace, state.Release.Number, false
		g.resources = w.held(after.addon, "Thing") != nil
		g.claims, g.risky = state.Claims, w.held(after.addon, "PersistentVolumeClaim", "StatefulSet", "Thing") != nil
	case !change.In(record.RollingBack) || before == nil || before.state().Progress.Change.In(record.RollingBack) || state.Progress.Serial <= g.serial:
	case change.Failure.Problem == "" || change.Failure.Problem == record.Requested:
		w.total["went back on request"]++
	case g.migrated && g.home != "":
		w.fail("%s goes back although an upgrade hook has succeeded", addonNames[after.addon])
	case (g.claims || g.resources && w.held(after.addon, "Thing") != nil) && g.home == before.state().Namespace:
		w.fail("%s goes back although the new version has had its claims", addonNames[after.addon])
	default:
		w.total["went back: "+string(change.Kind)]++
	}
	if g.serial = max(g.serial, state.Progress.Serial); state.Progress.Change.In(record.RollingBack) {
		w.unwant(after.addon)
	}
}

func (o *object) holdsData() bool {
	return o.id.Kind == "Thing" || strings.HasSuffix(o.id.Name, "-key")
}

// checkDataDeleted holds that only an uninstall deletes data, and an operator only after its resources.
func (w *world) checkDataDeleted(by *appliedWork, obj *object) {
	switch {
	case by.forfeit || by.abandoned:
	case obj.id.Kind == "Deployment" && (by.uninstalled || by.collected):
		for _, thing := range w.cluster.objects {
			if thing.id.Kind == "Thing" && thing.addon == obj.addon && !thing.restored && !thing.slipped &&
				slices.ContainsFunc(thing.owners, func(uid types.UID) bool { return w.agent.owner(uid).uninstalled || w.agent.owner(uid).collected }) {
				w.fail("%s was deleted before %s, whose finalizer it must clear", obj.id, thing.id)
			}
		}
	case !obj.holdsData() || by.uninstalled || by.collected || obj.id.Kind == "Secret" && !obj.filled:
	case obj.restored:
		w.total["excused: data that a restored work lacked"]++
	case obj.id.Kind == "Secret" && !obj.told:
		w.total["excused: a key that the hub had not heard of"]++
	default:
		w.fail("%s was deleted with its data, and nobody has uninstalled anything", obj.id)
	}
}

// checkWorking holds, once faults have stopped, that an addon which was healthy has a working agent or a reason.
func (w *world) checkWorking(a int) {
	g := w.ghosts[a]
	if !w.hub.installed(a) || g.home == "" || w.stuckOnRights(a) {
		return
	}
	conditions := w.hub.mcas[a].Status.Conditions
	degraded := meta.FindStatusCondition(conditions, "Degraded")
	switch {
	case slices.ContainsFunc(w.agents(a), (*object).current):
	case degraded.Reason == string(plan.ObjectConflict) && g.risky:
	case g.risky && degraded.Status == "True" && strings.Contains(degraded.Message, "does not go back"):
		w.total["stayed, since data may have been migrated"]++
	default:
		w.fail("%s has traded a working agent for a broken one: %v", addonNames[a], conditions)
	}
}
