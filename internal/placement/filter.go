package placement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
)

const (
	doubtCEL = "has CEL expressions, which Berth does not evaluate"
	// defaultSet gets the clusters that name no set, on a hub that has it.
	defaultSet = "default"
)

// verdict is that of a cluster which passes the filters, or may.
type verdict struct {
	// doubt completes "The Placement ...".
	doubt string
}

// filter leaves out the clusters that the Placement cannot select.
func (h Hub) filter(key types.NamespacedName, decided []string, now time.Time) map[string]verdict {
	p, passed := h.Placements[key], map[string]verdict{}
	if p == nil {
		return passed
	}
	for name, cluster := range h.Clusters {
		if cluster.DeletionTimestamp != nil || !h.offered(p, cluster) {
			continue
		}
		matched, matches := match(p.Spec.Predicates, cluster)
		tolerated, tolerates := tolerate(p.Spec.Tolerations, cluster, slices.Contains(decided, name), now)
		if matches && tolerates {
			passed[name] = cmp.Or(matched, tolerated)
		}
	}
	return passed
}

// offered reports whether the cluster is in a set that the Placement may and does use.
func (h Hub) offered(p *clusterv1beta1.Placement, cluster *clusterv1.ManagedCluster) bool {
	own := labels.Set(cluster.Labels)
	if own[clusterv1beta2.ClusterSetLabel] == "" && h.Sets[defaultSet] != nil {
		own = labels.Merge(own, labels.Set{clusterv1beta2.ClusterSetLabel: defaultSet})
	}
	for name, set := range h.Sets {
		bound := h.Bindings[types.NamespacedName{Namespace: p.Namespace, Name: name}] != nil
		if bound && (len(p.Spec.ClusterSets) == 0 || slices.Contains(p.Spec.ClusterSets, name)) && holds(set, own) {
			return true
		}
	}
	return false
}

func holds(set *clusterv1beta2.ManagedClusterSet, cluster labels.Set) bool {
	if selector := set.Spec.ClusterSelector; selector.SelectorType == clusterv1beta2.LabelSelector {
		return selects(selector.LabelSelector, cluster)
	}
	return cluster[clusterv1beta2.ClusterSetLabel] == set.Name
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}

// match needs one predicate to hold, and all of that one's selectors.
func match(predicates []clusterv1beta1.ClusterPredicate, cluster *clusterv1.ManagedCluster) (v verdict, matches bool) {
	claims := labels.Set{}
	for _, claim := range cluster.Status.ClusterClaims {
		claims[claim.Name] = claim.Value
	}
	for _, predicate := range predicates {
		switch required := predicate.RequiredClusterSelector; {
		case !selects(&required.LabelSelector, cluster.Labels) || !selects(claimSelector(required.ClaimSelector), claims):
		case len(required.CelSelector.CelExpressions) == 0:
			return verdict{}, true
		default:
			v, matches = verdict{doubt: doubtCEL}, true
		}
	}
	return v, matches || len(predicates) == 0
}

func claimSelector(selector clusterv1beta1.ClusterClaimSelector) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: selector.MatchExpressions}
}

func expressions(p *clusterv1beta1.Placement) (all []string) {
	if p != nil {
		for _, predicate := range p.Spec.Predicates {
			all = append(all, predicate.RequiredClusterSelector.CelSelector.CelExpressions...)
		}
	}
	return all
}

// tolerate doubts a cluster that is tolerated only for a time, since its taint may or may not go first.
func tolerate(tolerations []clusterv1beta1.Toleration, cluster *clusterv1.ManagedCluster, decided bool, now time.Time) (v verdict, tolerates bool) {
	for _, taint := range cluster.Spec.Taints {
		if taint.Effect == clusterv1.TaintEffectPreferNoSelect || taint.Effect == clusterv1.TaintEffectNoSelectIfNew && decided {
			continue
		}
		covering := slices.DeleteFunc(slices.Clone(tolerations), func(t clusterv1beta1.Toleration) bool { return !covers(t, taint, now) })
		if len(covering) == 0 {
			return verdict{}, false
		}
		if !slices.ContainsFunc(covering, func(t clusterv1beta1.Toleration) bool { return t.TolerationSeconds == nil }) {
			v.doubt = fmt.Sprintf("tolerates the taint %s only for %d seconds", taint.Key, *covering[0].TolerationSeconds)
		}
	}
	return v, true
}

// Offline returns those taints of a cluster that is out of touch for which the Placement drops it at once.
func Offline(p *clusterv1beta1.Placement) []string {
	return slices.DeleteFunc([]string{clusterv1.ManagedClusterTaintUnreachable, clusterv1.ManagedClusterTaintUnavailable}, func(key string) bool {
		taint := clusterv1.Taint{Key: key, Effect: clusterv1.TaintEffectNoSelect}
		return slices.ContainsFunc(p.Spec.Tolerations, func(t clusterv1beta1.Toleration) bool { return covers(t, taint, time.Time{}) })
	})
}

func covers(t clusterv1beta1.Toleration, taint clusterv1.Taint, now time.Time) bool {
	// OCM's webhook gives a new taint its time.
	added := cmp.Or(taint.TimeAdded.Time, now)
	expired := t.TolerationSeconds != nil && !now.Before(added.Add(time.Duration(*t.TolerationSeconds)*time.Second))
	valued := t.Operator == clusterv1beta1.TolerationOpExists || cmp.Or(t.Operator, clusterv1beta1.TolerationOpEqual) == clusterv1beta1.TolerationOpEqual && t.Value == taint.Value
	return cmp.Or(t.Effect, taint.Effect) == taint.Effect && cmp.Or(t.Key, taint.Key) == taint.Key && valued && !expired
}
