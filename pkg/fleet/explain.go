package fleet

import (
	"fmt"
	"slices"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/plan"
)

// fromDeployType is the source of a namespace that is not the addon's to choose.
const fromDeployType installns.Source = "DeployType"

// Explanation says which namespace an agent gets and why. Its JSON is that of the answer.
type Explanation struct {
	installns.Answer
	// Running is where the agent is now, if anywhere.
	Running string          `json:"-"`
	Policy  plan.Policy     `json:"-"`
	Origins resolve.Origins `json:"-"`
	// Fate is what an uninstall would do to Running. It is nil when that is not Berth's to say.
	Fate    *Fate    `json:"-"`
	Notices []string `json:"-"`
	Levers  []Lever  `json:"-"`
}

// Explain asks the planner for the namespace.
func (c Case) Explain() (Explanation, *plan.Trouble) {
	choice, t := plan.Choose(c.Snapshot)
	if t != nil {
		return Explanation{}, t
	}
	e := Explanation{Answer: choice.Answer, Policy: choice.Policy, Origins: choice.Origins, Notices: choice.To.Notices, Levers: c.levers(choice)}
	e.Namespace, e.Message, e.Origin = choice.To.Namespace, choice.To.Why, choice.To.Origin
	switch {
	case choice.To.Fixed:
		e.overrule(fromDeployType, "the deploy type fixes the namespace")
	case choice.To.Hold != "":
		e.Message += fmt.Sprintf("; the move to %s is held because %s", choice.Answer.Namespace, choice.To.WhyHeld())
		e.overrule(installns.FromRunning, "the move is held because "+choice.To.WhyHeld())
	}
	if agent, running := c.Running(choice.To.Namespace); running {
		e.Running = agent.Namespace
		fates := fatesOnUninstall(NewPlanner(), c.Snapshot)
		if i := slices.IndexFunc(fates, func(f Fate) bool { return f.Namespace == agent.Namespace }); i >= 0 {
			e.Fate = &fates[i]
		}
	}
	return e, nil
}

func (e *Explanation) overrule(source installns.Source, finding string) {
	e.Source, e.Considered = source, append(e.Considered, installns.Consideration{Source: source, Finding: finding})
}

// Values returns the chart's values, each with its origin, and names the optional sources that are absent.
func (c Case) Values() ([]plan.Value, []string, *plan.Trouble) {
	choice, t := plan.Choose(c.Snapshot)
	if t != nil {
		return nil, nil, t
	}
	return NewPlanner().Values(c.Snapshot, choice)
}
