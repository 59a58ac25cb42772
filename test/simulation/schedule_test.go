package simulation_test

import (
	"slices"
	"strings"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/work"
)

// moment is a point at which a race can start. Left to chance, few turns would land on one.
type moment struct {
	*race
	addon     int
	namespace string
}

// race says how often to stop at a kind of moment, who may then fall behind, and which turns to favour.
type race struct {
	percent int
	slow    []actor
	turns   []string
}

var (
	sweepTurns = []string{
		"move", "move", "move", "install the other addon", "fill the namespace", "fill the namespace", "replace the namespace with a copy", "remove the marker",
		"wait", "wait out the sweep", "wait out the sweep", "break the aggregated API", "break the aggregated API", "evict the Job", "forbid cleanup",
	}
	namespaceCreated = &race{25, []actor{polling, polling, pruning, planning}, []string{"replace the namespace with a copy", "delete the namespace", "delete the namespace", "uninstall", "wait"}}
	claimedAgain     = &race{60, []actor{applying, polling}, []string{"restore the namespace", "restore the namespace", "create the namespace", "wait", "uninstall"}}
	sweepOrdered     = &race{40, []actor{applying, applying, sweeping}, sweepTurns}
	jobCreated       = &race{70, []actor{sweeping, sweeping, pruning}, sweepTurns}
	scanned          = &race{20, []actor{deleting}, []string{"move", "move", "install the other addon", "fill the namespace", "replace the namespace with a copy"}}
	agentChanged     = &race{20, []actor{applying, pruning, watchingWorks}, []string{"move away", "upgrade", "uninstall", "reinstall at once", "crash", "detach", "delete the CMA"}}
	agentArrived     = &race{35, []actor{pruning}, []string{"move away", "move away", "upgrade"}}
	agentUpdated     = &race{40, []actor{operating}, []string{"wait", "wait", "crash"}}
	hookStarted      = &race{30, []actor{operating, polling, planning}, []string{"crash", "crash", "move away", "upgrade in stages", "uninstall", "reinstall at once", "go offline", "wait", "break the hooks"}}
	agentStuck       = &race{60, []actor{planning, applying, sweeping}, []string{"wait out the deadline", "wait out the deadline", "wait out the deadline", "crash", "go offline", "ask to go back"}}
	deleteHooksKept  = &race{60, []actor{watchingRest, watchingRest, watchingAddons}, []string{"detach", "delete the CMA", "uninstall", "uninstall", "reinstall at once"}}
	deleteHooksDue   = &race{slow: []actor{planning, watchingAddons}, turns: []string{"install"}}
	resourceApplied  = &race{40, []actor{collectingOnHub}, []string{"choose a broken mirror"}}
	lookAnswered     = &race{12, []actor{planning, applying, polling}, []string{"take a name", "take a name", "ship the other addon's role", "move away", "upgrade", "crash", "go offline"}}
	nameTaken        = &race{slow: []actor{polling, applying}, turns: []string{"install", "upgrade", "upgrade in stages", "move", "move", "reinstall at once", "consent", "restore the hub"}}
	roleShared       = &race{slow: []actor{applying, polling}, turns: []string{"ship the other addon's role", "ship the other addon's role", "uninstall", "reinstall at once", "restore the hub"}}
	certsReplaced    = &race{slow: []actor{applying, polling, planning}, turns: []string{"uninstall", "uninstall", "move away", "upgrade", "take the Secret's name"}}
	certsTaken       = &race{slow: []actor{applying}, turns: []string{"uninstall"}}
	abandoned        = &race{slow: []actor{collectingOnHub, watchingRest}}
	inheritedTwice   = &race{slow: []actor{polling}, turns: []string{"sit out the eviction", "sit out the eviction", "sit out the eviction", "allow moves", "delete the config"}}
	shieldWritten    = &race{50, []actor{applying}, []string{"uninstall", "upgrade", "move away", "wait", "delete the namespace", "change the hub's URL", "sit out the eviction"}}
)

func (w *world) passWrite(verb work.Verb, before, after *stored) {
	switch role := after.seen().Role(); {
	case verb == work.Protect:
		w.passed = moment{shieldWritten, after.addon, after.agentNamespace()}
	case role == work.Agent && after.state().Progress.Change == nil && w.hasDeleteHooks(after.addon):
		w.passed = moment{deleteHooksKept, after.addon, after.agentNamespace()}
	case role == work.Agent && after.state().Progress.Change == nil && w.held(after.addon, "Thing") != nil:
		w.passed = moment{resourceApplied, after.addon, after.agentNamespace()}
	case role == work.Agent && verb == work.Replace:
		w.passed = moment{agentChanged, after.addon, after.agentNamespace()}
	case role == work.Namespace && verb == work.Replace:
		record := guard.RecordOf(after.seen())
		if record.Phase != guard.RecordOf(before.seen()).Phase {
			w.total["phase: "+string(record.Phase)]++
		}
		w.passed = moment{map[guard.Phase]*race{guard.Claiming: claimedAgain, guard.Sweeping: sweepOrdered}[record.Phase], after.addon, record.Namespace}
	}
}

func (w *world) hasDeleteHooks(a int) bool {
	return w.hub.work(work.Name(addonNames[a], work.Uninstall, "0")) != nil
}

func (w *world) passCreation(obj *object, by *stored) {
	switch {
	case obj.id.Kind == "Namespace":
		w.passed = moment{namespaceCreated, by.addon, obj.id.Name}
	case obj.isHook():
		w.passed = moment{hookStarted, by.addon, obj.id.Namespace}
	case obj.id.Kind == "Job":
		w.passed = moment{jobCreated, by.addon, by.Name[strings.LastIndex(by.Name, ".")+1:]}
	case obj.id.Kind == "Deployment" && by.Generation > 1:
		w.passed = moment{agentArrived, by.addon, obj.id.Namespace}
	}
}

func (w *world) passUpdate(obj *object, by *stored) {
	if obj.id.Kind == "Deployment" && obj.ready() {
		w.passed = moment{agentUpdated, by.addon, obj.id.Namespace}
	}
}

// befall takes one turn.
func (w *world) befall() {
	a, namespace, next := w.dice.IntN(4)/3, namespaces[w.dice.IntN(10)/3], w.anyTurn()
	if w.aim.race != nil && w.aim.namespace != "" {
		if a, namespace = w.aim.addon, w.aim.namespace; w.chance(80) {
			name := w.aim.turns[w.dice.IntN(len(w.aim.turns))]
			next = turns[slices.IndexFunc(turns, func(t turn) bool { return t.name == name })]
		}
	}
	w.log("== %s (%s, %s)", next.name, addonNames[a], namespace)
	w.total["steps"]++
	w.total["turns"]++
	next.do(w, a, namespace)
}

func (w *world) anyTurn() turn {
	for {
		if next := turns[w.dice.IntN(len(turns))]; w.dice.IntN(20) < next.weight {
			return next
		}
	}
}

// runUnfairly lets the system run for a while with some actors stalled, and may stop at a delicate moment.
func (w *world) runUnfairly() {
	var stalled [actorCount]bool
	if w.chance(25) {
		for i := range stalled {
			stalled[i] = w.chance(15)
		}
	}
	if w.aim.race != nil && w.chance(70) {
		stalled[w.aim.slow[w.dice.IntN(len(w.aim.slow))]] = true
	}
	if w.slowWork = ""; w.chance(20) {
		w.slowWork = work.Name(addonNames[0], []work.Role{work.Agent, work.Agent, work.Rights}[w.dice.IntN(3)], []string{"0", "1"}[w.dice.IntN(2)])
	}
	if w.chance(55) {
		w.aim = moment{}
	}
	for limit := []int{0, 4, 15, 300, 300, 300, 300, 300}[w.dice.IntN(8)]; limit > 0; limit-- {
		w.passed = moment{}
		if !w.step(stalled) {
			return
		}
		if w.passed.race != nil && w.chance(w.passed.percent) {
			w.aim = w.passed
			return
		}
	}
}
