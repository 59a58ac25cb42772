// Package placement foresees which clusters a Placement selects after an edit. It follows OCM's
// placement controller as far as the hub's objects decide, and names a doubt for the rest.
package placement

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
)

// Objects are what the placement controller reads, besides the clusters.
type Objects struct {
	Placements map[types.NamespacedName]*clusterv1beta1.Placement
	Sets       map[string]*clusterv1beta2.ManagedClusterSet
	Bindings   map[types.NamespacedName]*clusterv1beta2.ManagedClusterSetBinding
	// Complete is true when these are all that the hub has.
	Complete bool
}

// NewObjects returns none.
func NewObjects() Objects {
	return Objects{
		Placements: map[types.NamespacedName]*clusterv1beta1.Placement{},
		Sets:       map[string]*clusterv1beta2.ManagedClusterSet{},
		Bindings:   map[types.NamespacedName]*clusterv1beta2.ManagedClusterSetBinding{},
	}
}

// Clone returns objects whose maps can be changed without changing these.
func (o Objects) Clone() Objects {
	return Objects{Placements: maps.Clone(o.Placements), Sets: maps.Clone(o.Sets), Bindings: maps.Clone(o.Bindings), Complete: o.Complete}
}

// Hub is one side of an edit.
type Hub struct {
	Objects
	Clusters map[string]*clusterv1.ManagedCluster
}

// Edit is what happens to one Placement.
type Edit struct {
	Placement     types.NamespacedName
	Before, After Hub
	// Decided are the clusters of its PlacementDecisions if Known, and otherwise those that may be.
	Decided []string
	Known   bool
	Now     time.Time
}

// Selection is what a Placement selects.
type Selection struct {
	// Clusters are selected for certain.
	Clusters []string
	// Doubts say, of each cluster that may or may not be, why. Each completes "... since".
	Doubts map[string]string
	// Touched is false when the edit changes nothing that the Placement depends on.
	Touched bool
}

// Select returns the selection after the edit.
func (e Edit) Select() Selection {
	if !e.After.Complete {
		return e.blind()
	}
	p := e.After.Placements[e.Placement]
	if p == nil {
		// OCM's addon manager takes a missing Placement to select nothing.
		return Selection{}
	}
	if p.Annotations[clusterv1beta1.PlacementDisableAnnotation] == "true" {
		return e.doubtful(e.anyEdit(), "is decided by a scheduler other than OCM's")
	}
	before, after := e.Before.filter(e.Placement, e.Decided, e.Now), e.After.filter(e.Placement, e.Decided, e.Now)
	touched := e.placementEdited() || !maps.Equal(before, after) || e.editsDoubted(after)
	if !touched && e.Known {
		return Selection{Clusters: e.Decided}
	}
	if err := misconfigured(p); err != nil {
		return e.doubtful(touched, fmt.Sprintf("is misconfigured (%v), and OCM may then select no cluster", err))
	}
	s := e.selection(limit(p, e.settle(before, after)))
	s.Touched = touched
	return s
}

func (e Edit) blind() Selection {
	return e.doubtful(e.anyEdit(), "cannot be evaluated without the right to list placements, placementdecisions, managedclustersets and managedclustersetbindings")
}

// doubtful lets the decisions stand if it can, and otherwise doubts every cluster.
func (e Edit) doubtful(touched bool, why string) Selection {
	if !touched && e.Known {
		return Selection{Clusters: e.Decided}
	}
	all := map[string]verdict{}
	for name := range e.After.Clusters {
		all[name] = verdict{doubt: why}
	}
	s := e.selection(all)
	s.Touched = touched
	return s
}

func (e Edit) selection(verdicts map[string]verdict) Selection {
	s := Selection{Doubts: map[string]string{}}
	for name, v := range verdicts {
		if v.doubt == "" {
			s.Clusters = append(s.Clusters, name)
		} else {
			s.Doubts[name] = fmt.Sprintf("Placement %s %s", e.Placement, v.doubt)
		}
	}
	slices.Sort(s.Clusters)
	return s
}

// settle ends the doubts that OCM has answered already, and raises those of CEL that it has not compiled yet.
func (e Edit) settle(before, after map[string]verdict) map[string]verdict {
	was, is := e.Before.Placements[e.Placement], e.After.Placements[e.Placement]
	// Under a limit, a cluster can pass the filters and still not be in the decisions.
	answered := e.Known && was != nil && was.Spec.NumberOfClusters == nil &&
		equality.Semantic.DeepEqual(was.Spec.Predicates, is.Spec.Predicates) && equality.Semantic.DeepEqual(was.Spec.Tolerations, is.Spec.Tolerations)
	uncompiled := slices.ContainsFunc(expressions(is), func(text string) bool { return !slices.Contains(expressions(was), text) })
	settled := map[string]verdict{}
	for name, v := range after {
		switch {
		case uncompiled:
			// One expression that does not compile empties the whole Placement.
			settled[name] = verdict{doubt: doubtCEL}
		case v.doubt == "" || !answered || before[name] != v || e.clusterEdited(name):
			settled[name] = v
		case slices.Contains(e.Decided, name):
			settled[name] = verdict{}
		}
	}
	return settled
}

// limit applies numberOfClusters. Prioritizers choose among too many, by scores that change all the time.
func limit(p *clusterv1beta1.Placement, candidates map[string]verdict) map[string]verdict {
	most := p.Spec.NumberOfClusters
	if most == nil || len(candidates) <= int(*most) {
		return candidates
	}
	limited := map[string]verdict{}
	for name := range candidates {
		if *most > 0 {
			limited[name] = verdict{doubt: fmt.Sprintf("takes %d of %d clusters, which its prioritizers choose", *most, len(candidates))}
		}
	}
	return limited
}
