package plan

import (
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/berth-addon/berth/internal/stored"
)

// stage is one step of a change. Both functions derive all from the works, so no pass has to remember
// how far the last one got, and a stage that has nothing to do costs no write and no wait.
type stage struct {
	// write returns the writes that the stage needs.
	write func(installation) outcome
	// wait returns why the stage has not ended. Until it returns nothing, no later stage runs.
	wait func(installation) []*Trouble
}

var (
	// always comes before all else, whatever the configuration says. Protection is all that a takeover adds.
	always = []stage{
		{installation.forgetDeleteHooks, installation.callingOff},
		{installation.protect, installation.unprotected},
		{write: installation.guardNamespaces},
		{installation.retainClaims, installation.retaining},
	}
	// prerequisites come before an install, an edit, an upgrade or a move.
	prerequisites = []stage{
		{installation.grantForRemoval, installation.stillTerminating},
		{wait: installation.unregistered},
		{write: installation.ask},
		{write: installation.grant},
		{wait: installation.namespaceUnready},
		{installation.leftOut, installation.uncleared},
		{installation.deployCRDs, installation.crdsUnready},
		{wait: installation.earlierHook},
	}
	// preparing runs the hooks before a change, and leaves the objects as they are.
	preparing = []stage{
		{write: installation.record},
		{write: installation.tidyHooks},
		hookStage(before),
	}
	// deploying writes the new objects, or the last healthy ones. It also keeps an addon as it is once that is done.
	deploying = []stage{
		{wait: installation.claimsOwned},
		{write: installation.deploy},
		{write: installation.rememberDeleteHooks},
		{write: installation.tidyHooks},
		{wait: installation.unhealthy},
		hookStage(after),
	}
	// supervising sees a failed change back while nothing else can go ahead.
	supervising = []stage{
		{wait: installation.stillTerminating},
		{wait: installation.claimsOwned},
		{write: installation.deploy},
	}
	// asking serves a chart that does not render without its answers, and going back without a configuration.
	asking = []stage{
		{write: installation.ask},
		{write: installation.grantToRead},
		{write: installation.leftOut},
	}
	// handingBack follows the protection of every object.
	handingBack = []stage{
		{installation.unmark, installation.stillMarked},
		{write: installation.letGo},
		{installation.revoke, installation.handedBack},
	}
	uninstalling = []stage{
		{write: installation.ask},
		{wait: installation.inheritedHookRuns},
		deleteHookStage(helmrelease.HookPreDelete),
		{installation.removeResources, installation.resourcesRemain},
		{wait: installation.claimsOwned},
		{installation.removeAgent, installation.agentRemains},
		deleteHookStage(helmrelease.HookPostDelete),
		{write: installation.removeRecords},
		{write: installation.revoke},
	}
)

// advance runs the stages that are due, up to the first that has not ended.
func (in installation) advance(clock outcome) outcome {
	o, ended := in.run(always)
	switch {
	case !ended:
		return o
	case in.handsBack():
		rest, _ := in.run(handingBack)
		return o.and(rest)
	case !in.Installed():
		rest, _ := in.run(uninstalling)
		return o.and(rest)
	case in.intent == nil && (in.detaching() || !in.hasCMA()):
		return o.and(in.supervise())
	case in.intent == nil:
		rest, _ := in.run(asking)
		return o.and(rest).and(in.supervise())
	}
	ready, ended := in.run(prerequisites)
	if o = o.and(ready); !ended {
		return o.and(in.supervise())
	}
	stages := deploying
	if in.next.Progress.Change.In(stored.Preparing) {
		stages = preparing
	}
	rest, _ := in.run(stages)
	return o.and(rest).and(clock)
}

// supervise needs no configuration, so a broken agent goes back even if that has since become unusable.
func (in installation) supervise() outcome {
	in.intent = nil
	in, clock := in.steered()
	was, next := in.was.Progress.Change, in.next.Progress.Change
	if in.detaching() || !in.hasCMA() || next == nil || !next.In(stored.RollingBack) && next.Overdue.Equal(was.Overdue) {
		return clock
	}
	o, _ := in.run(supervising)
	return o.and(clock)
}

func (in installation) run(stages []stage) (o outcome, ended bool) {
	for _, s := range stages {
		if s.write != nil {
			o = o.and(s.write(in))
		}
		if s.wait != nil {
			if waits := s.wait(in); len(waits) > 0 {
				return o.and(troubled(waits...)), false
			}
		}
	}
	return o, true
}
