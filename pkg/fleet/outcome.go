package fleet

import (
	"fmt"
	"strings"
)

// Action is what happens to an agent.
type Action string

// The actions.
const (
	Unchanged Action = "Unchanged"
	Install   Action = "Install"
	Update    Action = "Update"
	Move      Action = "Move"
	Uninstall Action = "Uninstall"
	// Refused leaves the agent as it is, and the addon Degraded.
	Refused Action = "Refused"
	// Uncertain stands where the plan cannot tell whether anything happens.
	Uncertain Action = "Uncertain"
)

// Outcome is what a change does to one cluster.
type Outcome struct {
	Action Action `json:"action"`
	// Takeover is true when Berth takes the agent over from another manager.
	Takeover bool   `json:"takeover,omitempty"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
	// Version is "OLD -> NEW" when the chart's changes.
	Version string `json:"version,omitempty"`
	// Held says why the agent does not go where its configuration says.
	Held string `json:"held,omitempty"`
	// Shield says why the change does not reach the cluster.
	Shield  string `json:"shield,omitempty"`
	Problem string `json:"problem,omitempty"`
	Fates   []Fate `json:"namespaces,omitempty"`
	// Conflict is what the hub already knows to be in the way.
	Conflict string `json:"conflict,omitempty"`
	// Doubt says what else may happen, and why the plan cannot tell. Possible are the risks of that.
	Doubt    string `json:"doubt,omitempty"`
	Possible []Risk `json:"possible,omitempty"`

	// Stages are those of the change, in order, with the hooks that run.
	Stages []string `json:"stages,omitempty"`
	// Restarts names the workloads whose Pods are replaced.
	Restarts []string `json:"restarts,omitempty"`
	Added    []string `json:"added,omitempty"`
	Changed  []string `json:"changed,omitempty"`
	Removed  []string `json:"removed,omitempty"`
	// CRDs is true when a work that holds CRDs is written.
	CRDs  bool         `json:"crds,omitempty"`
	Notes []string     `json:"notes,omitempty"`
	Diff  []ObjectDiff `json:"diff,omitempty"`

	// added and removed hold the kinds of those objects.
	added, removed []string
}

// ObjectDiff is the fields of one object that change.
type ObjectDiff struct {
	Object string  `json:"object"`
	Fields []Field `json:"fields"`
}

// Summary says in one line what happens.
func (o Outcome) Summary() string {
	var parts []string
	if o.Action != Uncertain {
		parts = append(parts, o.certain())
	}
	if o.Doubt != "" {
		parts = append(parts, "cannot tell: "+o.Doubt)
	}
	if o.Conflict != "" {
		parts = append(parts, "conflict: "+o.Conflict)
	}
	return strings.Join(parts, "; ")
}

func (o Outcome) certain() string {
	var parts []string
	if o.Takeover {
		parts = append(parts, "take over from the previous manager")
	}
	switch o.Action {
	case Refused:
		return "refused: " + o.Problem
	case Install:
		parts = append(parts, "install in "+o.To)
	case Move:
		parts = append(parts, fmt.Sprintf("move %s -> %s", o.From, o.To))
	case Uninstall:
		parts = append(parts, strings.TrimSuffix("uninstall from "+o.From, " from "))
	case Update:
		restarts := "no Pod restarts"
		if len(o.Restarts) > 0 {
			restarts = "Pods restart"
		}
		parts = append(parts, "update in "+o.To, restarts)
	case Unchanged, Uncertain:
		switch {
		case o.Takeover:
			parts = append(parts, "stay in "+o.To, "no Pod restarts")
		case o.Shield != "":
			parts = append(parts, "unchanged: "+o.Shield)
		default:
			parts = append(parts, "unchanged")
		}
	}
	if o.Version != "" {
		parts = append(parts, "version "+o.Version)
	}
	if o.Held != "" {
		parts = append(parts, o.Held)
	}
	for _, fate := range o.Fates {
		parts = append(parts, fate.String())
	}
	return strings.Join(parts, "; ")
}
