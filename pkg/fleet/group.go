package fleet

import (
	"cmp"
	"encoding/json"
	"slices"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// anyCluster stands for a cluster's name where that is the namespace of its own configs and policies.
const anyCluster = "<cluster>"

// Group is the clusters that share an outcome.
type Group struct {
	Summary  string   `json:"summary"`
	Clusters []string `json:"clusters"`
	// Example is set when the chart generates values, which differ on each cluster. The diff is then that of this one.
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
	// items are the objects that the cluster would get.
	items []work.Item
}

// anonymous returns a snapshot for which every cluster with the same trouble gets the same message.
// Only the render still knows which cluster it is.
func anonymous(s plan.Snapshot) plan.Snapshot {
	rename := func(namespace *string) {
		if *namespace == s.Cluster {
			*namespace = anyCluster
		}
	}
	if s.MCA, s.ManagedCluster = s.MCA.DeepCopy(), s.ManagedCluster.DeepCopy(); s.ManagedCluster != nil {
		rename(&s.ManagedCluster.Name)
	}
	rename(&s.MCA.Namespace)
	for i := range s.MCA.Spec.Configs {
		rename(&s.MCA.Spec.Configs[i].Namespace)
	}
	for _, ref := range s.MCA.Status.ConfigReferences {
		rename(&ref.DesiredConfig.Namespace)
	}
	configs := map[addonv1.ConfigReferent]plan.Config{}
	for ref, config := range s.Configs {
		configs[ref] = config // An annotation may name it as a base.
		config.AddOnDeploymentConfig = new(*config.AddOnDeploymentConfig)
		rename(&ref.Namespace)
		rename(&config.Namespace)
		configs[ref] = config
	}
	s.Configs = configs
	return s
}

func (p prediction) key() string {
	if p.generates {
		// A name may follow from the generated values.
		p.Added, p.Removed, p.Diff = p.added, p.removed, nil
	} else {
		p.configHash = ""
	}
	text, _ := json.Marshal(p.Outcome) // It holds only strings and flags.
	return string(text) + p.configHash
}

// group puts the largest group first. exact predicts a cluster again, without borrowed values.
func group(predictions []prediction, exact func(cluster string, shared bool) Outcome) []Group {
	groups, index := []Group{}, map[string]int{}
	for _, p := range slices.SortedFunc(slices.Values(predictions), func(a, b prediction) int { return cmp.Compare(a.cluster, b.cluster) }) {
		key := p.key()
		if _, known := index[key]; !known {
			first := Group{Outcome: p.Outcome}
			if p.generates {
				first.Example = p.cluster
			}
			index[key], groups = len(groups), append(groups, first)
		}
		g := &groups[index[key]]
		g.Clusters = append(g.Clusters, p.cluster)
	}
	for i := range groups {
		g := &groups[i]
		if len(g.Clusters) == 1 || g.Example != "" {
			g.Outcome = exact(g.Clusters[0], len(g.Clusters) > 1)
		}
		g.Summary = g.Outcome.Summary()
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Clusters) - len(a.Clusters) })
	return groups
}
