package simulation_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const (
	stepTime = 200 * time.Millisecond
	// longestDrain is far more steps than any healthy system needs to fall idle.
	longestDrain = 3000
)

// world is the whole model. It ranges over no map, so that a history always plays the same way.
type world struct {
	hub     hub
	manager manager
	agent   agent
	cluster cluster
	ghosts  [addonCount]ghost

	now    time.Time
	serial int
	dice   *rand.Rand
	total  tally
	trace  *strings.Builder

	// ready holds the steps that could be taken now.
	ready []step
	// passed is the delicate moment that the last step brought about, and aim the one that turns are aimed at.
	passed, aim moment
	// slowWork names a work that the work agent does not get round to.
	slowWork string
	// secretLost is true while the hub lacks a Secret that the first addon needs.
	secretLost bool
	// definitionLost says what it lacks of that addon's AddonDefinition, if anything.
	definitionLost loss
}

// actor is a part of the system that can fall behind the others.
type actor int

const (
	planning actor = iota
	writing
	watchingWorks
	watchingAddons
	watchingRest
	collectingOnHub
	assigning
	applying
	pruning
	polling
	collectingOnCluster
	operating
	sweeping
	deleting
	actorCount
)

type step struct {
	actor actor
	take  func()
}

// violation is a broken promise. It travels as a panic.
type violation string

func newWorld(total tally, trace *strings.Builder) *world {
	w := &world{now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), total: total, trace: trace}
	w.agent.hubHash, w.cluster.lastActive = "hub", map[string]int{}
	w.cluster.objects = []*object{{id: namespaceID("open-cluster-management-agent-addon"), uid: w.uid()}}
	w.restart()
	return w
}

func (w *world) next() int {
	w.serial++
	return w.serial
}

func (w *world) uid() types.UID {
	return types.UID("uid-" + strconv.Itoa(w.next()))
}

func (w *world) chance(percent int) bool {
	return w.dice.IntN(100) < percent
}

func (w *world) log(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%s %s\n", w.now.Format(time.TimeOnly), fmt.Sprintf(format, args...))
	}
}

func (w *world) fail(format string, args ...any) {
	panic(violation(fmt.Sprintf(format, args...)))
}

func (w *world) offer(by actor, take func()) {
	w.ready = append(w.ready, step{by, take})
}

// step takes one of the steps that are ready, and reports whether there was one.
func (w *world) step(stalled [actorCount]bool) bool {
	w.ready = w.ready[:0]
	w.offerHub()
	w.offerManager()
	w.offerAgent()
	w.offerCluster()
	w.offerJobs()
	ready := w.ready[:0]
	for _, s := range w.ready {
		if !stalled[s.actor] {
			ready = append(ready, s)
		}
	}
	if len(ready) == 0 {
		return false
	}
	w.total["steps"]++
	w.now = w.now.Add(stepTime)
	next := ready[w.dice.IntN(len(ready))]
	// Plans cost the most, and a work queue merges wake-ups too.
	for range 2 {
		if next.actor == planning {
			next = ready[w.dice.IntN(len(ready))]
		}
	}
	next.take()
	return true
}

func (w *world) drain() {
	for n := 0; w.step([actorCount]bool{}); n++ {
		if n > longestDrain {
			w.fail("the system does not fall idle")
		}
	}
}

// settle ends every fault, and runs until time alone changes nothing.
func (w *world) settle() {
	w.log("== faults stop")
	w.slowWork = ""
	w.heal()
	w.installScrapers(0, "")
	w.drain()
	for range 30 {
		before := [2]int{w.hub.version, w.cluster.version}
		w.now = w.now.Add(resync)
		if w.awaitsEviction() {
			w.awaitEviction()
		}
		w.drain()
		if before == [2]int{w.hub.version, w.cluster.version} && w.manager.recheck == [addonCount]time.Time{} {
			return
		}
	}
	w.fail("the system does not come to rest")
}
