package fleet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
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
)

// Outcome is what a change does to one cluster.
type Outcome struct {
	Action Action `json:"action"`
	// Takeover is true when Berth takes the agent over from another manager.
	Takeover bool   `json:"takeover,omitempty"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
	// Held says why the agent does not go where its configuration says.
	Held string `json:"held,omitempty"`
	// Shield says why the change does not reach the cluster.
	Shield  string `json:"shield,omitempty"`
	Problem string `json:"problem,omitempty"`
	Fates   []Fate `json:"namespaces,omitempty"`

	// Restarts names the workloads whose Pods are replaced.
	Restarts []string `json:"restarts,omitempty"`
	Added    []string `json:"added,omitempty"`
	Changed  []string `json:"changed,omitempty"`
	Removed  []string `json:"removed,omitempty"`
	// CRDs is true when a work that holds CRDs is written.
	CRDs  bool         `json:"crds,omitempty"`
	Notes []string     `json:"notes,omitempty"`
	Diff  []ObjectDiff `json:"diff,omitempty"`
}

// ObjectDiff is the fields of one object that change.
type ObjectDiff struct {
	Object string  `json:"object"`
	Fields []Field `json:"fields"`
}

// Summary says in one line what happens.
func (o Outcome) Summary() string {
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
	case Unchanged:
		switch {
		case o.Takeover:
			parts = append(parts, "stay in "+o.To, "no Pod restarts")
		case o.Shield != "":
			parts = append(parts, "unchanged: "+o.Shield)
		default:
			parts = append(parts, "unchanged")
		}
	}
	if o.Held != "" {
		parts = append(parts, o.Held)
	}
	for _, fate := range o.Fates {
		parts = append(parts, fate.String())
	}
	return strings.Join(parts, "; ")
}

// Group is the clusters that share an outcome.
type Group struct {
	Summary  string   `json:"summary"`
	Clusters []string `json:"clusters"`
	// Example is set when the chart generates values, which differ on each cluster. The names of
	// hooks and the diff are then those of this one.
	Example string `json:"example,omitempty"`
	Outcome
}

// prediction is an outcome with what grouping needs to know of it.
type prediction struct {
	Outcome
	cluster string
	// generates is true for a chart that makes certificates or passwords; configHash then stands for the diff.
	generates  bool
	configHash string
	warnings   []string
}

// anonymous encodes the outcome without the cluster's name, which is the namespace of its own
// configs and policies.
func (o Outcome) anonymous(cluster string) string {
	text, _ := json.Marshal(o) // It holds only strings and flags.
	return strings.NewReplacer(" "+cluster+"/", " <cluster>/", "ManagedCluster "+cluster+" ", "ManagedCluster <cluster> ").Replace(string(text))
}

func (p prediction) key() string {
	if !p.generates {
		return p.anonymous(p.cluster)
	}
	p.Added, p.Removed, p.Diff = kindsOf(p.Added), kindsOf(p.Removed), nil
	return p.anonymous(p.cluster) + p.configHash
}

func kindsOf(objects []string) []string {
	kinds := make([]string, len(objects))
	for i, object := range objects {
		kinds[i], _, _ = strings.Cut(object, " ")
	}
	return kinds
}

// group puts the largest group first. exact predicts a cluster again, without borrowed values.
func group(predictions []prediction, exact func(cluster string) Outcome) []Group {
	groups, index := []Group{}, map[string]int{}
	for _, p := range slices.SortedFunc(slices.Values(predictions), func(a, b prediction) int { return cmp.Compare(a.cluster, b.cluster) }) {
		key := p.key()
		if _, known := index[key]; !known {
			first := Group{Outcome: p.Outcome}
			if p.generates {
				first.Example, first.Outcome = p.cluster, exact(p.cluster)
			}
			index[key], groups = len(groups), append(groups, first)
		}
		g := &groups[index[key]]
		g.Clusters = append(g.Clusters, p.cluster)
	}
	for i := range groups {
		g := &groups[i]
		var shared Outcome
		if len(g.Clusters) > 1 && json.Unmarshal([]byte(g.anonymous(g.Clusters[0])), &shared) == nil {
			g.Outcome = shared
		}
		g.Summary = g.Outcome.Summary()
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Clusters) - len(a.Clusters) })
	return groups
}
