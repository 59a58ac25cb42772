package fleet

import (
	"fmt"
	"slices"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/plan"
)

// fromDeployType is the source of a namespace that is not the addon's to choose.
const fromDeployType installns.Source = "DeployType"

// Explanation says which namespace an agent gets and why. Its JSON is that of the answer.
type Explanation struct {
	installns.Answer
	// Running is where the agent is now, if anywhere.
	Running string      `json:"-"`
	Policy  plan.Policy `json:"-"`
	// Fate is what an uninstall would do to Running. It is nil when that is not Berth's to say.
	Fate    *Fate    `json:"-"`
	Notices []string `json:"-"`
	Levers  []Lever  `json:"-"`
}

// Lever is a way to change the answer.
type Lever struct {
	// Aim completes "To ...".
	Aim      string
	Commands []string
}

// Fate is what becomes of a namespace that an agent leaves.
type Fate struct {
	Namespace string `json:"namespace"`
	// KeptFor is empty when the namespace is swept: deleted if nothing foreign is in it.
	KeptFor guard.Reason `json:"keptFor,omitempty"`
	// Unprotected is true when another manager's work still owns it, and would delete it whatever it holds.
	Unprotected bool `json:"unprotected,omitempty"`
}

func (f Fate) String() string {
	switch {
	case f.Unprotected:
		return f.Namespace + " is DELETED with all that is in it (the previous manager's work owns it; let Berth take over first)"
	case f.KeptFor == "":
		return f.Namespace + " is deleted if empty"
	}
	return fmt.Sprintf("%s is kept (%s)", f.Namespace, f.KeptFor.Explain())
}

// NewPlanner returns a planner for previews. It takes the manager to have an image for the cleanup Job.
func NewPlanner() *plan.Planner {
	return &plan.Planner{SweepImage: "berth"}
}

// Explain asks the planner for the namespace.
func (c Case) Explain() (Explanation, *plan.Trouble) {
	choice, t := plan.Choose(c.Snapshot)
	if t != nil {
		return Explanation{}, t
	}
	e := Explanation{Answer: choice.Answer, Policy: choice.Policy, Notices: choice.To.Notices, Levers: c.levers(choice)}
	e.Namespace, e.Message = choice.To.Namespace, choice.To.Why
	switch {
	case choice.To.Fixed:
		e.overrule(fromDeployType, "the deploy type fixes the namespace")
	case choice.To.Hold != "":
		e.Message += fmt.Sprintf("; the move to %s is held because %s", choice.Answer.Namespace, choice.To.Hold.Explain())
		e.overrule(installns.FromRunning, "the move is held because "+choice.To.Hold.Explain())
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

func (c Case) levers(choice plan.Choice) []Lever {
	if choice.To.Fixed {
		return nil
	}
	mca := fmt.Sprintf("managedclusteraddon %s -n %s", c.Addon.Name, c.Cluster)
	var levers []Lever
	if choice.To.Hold != "" {
		levers = append(levers, Lever{"allow the move to " + choice.Answer.Namespace,
			[]string{fmt.Sprintf("kubectl annotate %s --overwrite %s=true", mca, plan.AllowMoveAnnotation)}})
	}
	if choice.Config == nil {
		levers = append(levers, c.newConfig(mca))
	} else {
		levers = append(levers, c.configLevers(choice)...)
	}
	aim, policy := "keep the namespace whatever it holds", addon.Never
	if choice.Policy.Value == addon.Never {
		aim, policy = "have the namespace deleted if Berth created it and it is left empty", addon.IfCreatedAndUnused
	}
	return append(levers, Lever{aim, []string{fmt.Sprintf("kubectl annotate %s --overwrite %s=%s", mca, plan.CleanupAnnotation, policy)}})
}

func (c Case) newConfig(mca string) Lever {
	return Lever{"choose another namespace", []string{
		fmt.Sprintf(`echo '{"apiVersion":"%s/v1beta1","kind":"AddOnDeploymentConfig","metadata":{"name":"%s"},"spec":{"agentInstallNamespace":"NAMESPACE"}}' | kubectl create -n %s -f -`,
			plan.ConfigType.Group, c.Addon.Name, c.Cluster),
		fmt.Sprintf(`kubectl patch %s --type merge -p '{"spec":{"configs":[{"group":"%s","resource":"%s","namespace":"%s","name":"%s"}]}}'`,
			mca, plan.ConfigType.Group, plan.ConfigType.Resource, c.Cluster, c.Addon.Name),
	}}
}

func (c Case) configLevers(choice plan.Choice) []Lever {
	config := fmt.Sprintf("addondeploymentconfig %s -n %s", choice.Config.Name, choice.Config.Namespace)
	reach := ""
	if c.Layer != OwnLayer || choice.Config.Namespace != c.Cluster {
		reach = ", for every cluster that uses this config"
	}
	set := func(namespace string) string {
		return fmt.Sprintf(`kubectl patch %s --type merge -p '{"spec":{"agentInstallNamespace":"%s"}}'`, config, namespace)
	}
	levers := []Lever{{"choose another namespace" + reach, []string{set("NAMESPACE")}}}
	switch {
	case choice.Answer.Evidence == installns.Chosen || choice.Answer.Source == installns.FromRunning:
		levers = append(levers, Lever{"withdraw the choice" + reach, []string{set("")}})
	case choice.Config.Spec.AgentInstallNamespace == installns.CRDDefault:
		levers = append(levers, Lever{"choose " + installns.CRDDefault + reach,
			[]string{fmt.Sprintf("kubectl annotate %s --overwrite %s=explicit", config, installns.IntentAnnotation)}})
	}
	return levers
}
