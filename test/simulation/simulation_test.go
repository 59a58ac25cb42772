// Package simulation_test drives the real executor and planner, and the real sweep decision against a model of the
// hub, the work agent and one managed cluster, in orders of events that no lab would reach.
//
// promises_test.go, changes_test.go and objects_test.go say what must hold, and name each case that is excused.
package simulation_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const (
	defaultSteps = 50_000
	// batch is how many histories rapid draws from one seed.
	batch = 10
)

var (
	stepsFlag = flag.Int("steps", 0, "run at least this many steps, from a fresh seed")
	seedFlag  = flag.Uint64("seed", 0, "start from this seed")
)

// mustReach are the cases without which a run proves little.
var mustReach = []string{
	"job: deleted", "job: InUse", "job: Replaced", "job: NotCreatedByAddon", "job: Expired", "job: SurveyIncomplete",
	"job: deleted with a mesh's certificate", "job: deleted with a replaced Secret",
	"verdict: Empty", "verdict: InUse", "verdict: NotCreatedByAddon", "verdict: Replaced", "verdict: Expired", "verdict: SweepFailed",
	"verdict: PolicyNever", "verdict: SystemNamespace", "verdict: Detaching", "verdict: AddonRemoved", "verdict: Gone",
	"event: AgentMoved", "event: TakenOver", "event: MoveHeld", "phase: Releasing", "phase: Cancelling",
	"event: LabelsRestored", "write: protect", "write: conflict", "write: not confirmed", "write: postponed", "crash between two writes",
	"agent: handed an object over", "agent: lost a report", "agent: evicted", "namespace restored from a copy", "shared a namespace",
	"warned of an eviction: Namespace", "warned of an eviction: CustomResourceDefinition", "a warning of an eviction was heeded",
	"hook: first", "hook: second", "hook: last", "hook: drain", "hook: farewell", "hook: failed", "event: HookFailed", "event: RolledBack",
	"went back: Upgrade", "went back: Move", "went back on request", "stayed, since data may have been migrated",
	"in the way: a user's object", "in the way: another addon's object", "adopted with consent", "shared an object", "used a CRD as it is", "handed back",
	"replaced an object that could not be changed", "an outage in the middle of a change", "a lost Secret changed nothing",
	"a lost definition changed nothing", "a lost revision changed nothing", "an addon was rightly not woken",
	"an addon was spared another's new spec",
}

func TestSimulation(t *testing.T) {
	steps, seed := defaultSteps, uint64(1)
	if *stepsFlag > 0 {
		steps, seed = *stepsFlag, rand.Uint64()>>1
	}
	if *seedFlag != 0 {
		seed = *seedFlag
	}
	t.Logf("repeat this run with -steps %d -seed %d", steps, seed)
	setFlag(t, "rapid.checks", strconv.Itoa(batch))
	setFlag(t, "rapid.nofailfile", "true")

	total, began, seeds := tally{}, time.Now(), rand.New(rand.NewPCG(seed, 0))
	// Any change to the planner changes every history, so a rare case gets some extra steps to turn up in.
	for total["steps"] < steps || len(total.unreached()) > 0 && total["steps"] < 8*defaultSteps {
		setFlag(t, "rapid.seed", strconv.FormatUint(seeds.Uint64()|1, 10))
		rapid.Check(quiet{t}, func(t *rapid.T) {
			h := histories.Draw(t, "history")
			if broken := h.play(total, nil); broken != "" {
				var trace strings.Builder
				h.play(tally{}, &trace)
				t.Fatalf("%s\n%s", broken, &trace)
			}
		})
	}
	t.Logf("took %s\n%s", time.Since(began).Round(time.Millisecond), total)
	if unreached := total.unreached(); len(unreached) > 0 {
		t.Errorf("the run never reached %q", unreached)
	}
}

// quiet drops the line that rapid logs for each batch that passes.
type quiet struct{ *testing.T }

func (quiet) Logf(string, ...any) {}

func setFlag(t *testing.T, name, value string) {
	t.Helper()
	if err := flag.Set(name, value); err != nil {
		t.Fatal(err)
	}
}

// history is a list of things that befall the system. Rapid shrinks it by dropping turns.
type history struct {
	Salt  uint64
	Turns []uint64
}

var histories = rapid.Custom(func(t *rapid.T) history {
	// Rapid favours short lists, so a long one is joined from several.
	parts := rapid.SliceOfN(rapid.SliceOfN(rapid.Uint64(), 0, 20), 8, 8).Draw(t, "turns")
	return history{Salt: rapid.Uint64().Draw(t, "salt"), Turns: slices.Concat(parts...)}
})

// play returns the promise that the history breaks, or "".
func (h history) play(total tally, trace *strings.Builder) (broken string) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case violation:
			broken = string(fault)
		default:
			panic(fault)
		}
	}()
	total["histories"]++
	w := newWorld(total, trace)
	defer w.manager.kill()
	for _, turn := range h.Turns {
		w.dice = rand.New(rand.NewPCG(h.Salt, turn))
		w.befall()
		w.runUnfairly()
	}
	w.dice = rand.New(rand.NewPCG(h.Salt, 0))
	w.finish()
	return ""
}

type tally map[string]int

func (t tally) unreached() []string {
	return slices.DeleteFunc(slices.Clone(mustReach), func(name string) bool { return t[name] > 0 })
}

func (t tally) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&text, "%9d  %s\n", t[name], name)
	}
	return text.String()
}
