package addonmanager

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	rollout "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// configurer hands each addon its config references when its turn has come. Like the real one, it takes one snapshot
// of the fleet and patches one addon at a time, and a patch fails if anyone else has written that addon meanwhile.
type configurer struct{ *addonManager }

// group is the addons that inherit their configs from one placement, or from the defaults if placement is nil.
type group struct {
	placement   *placement
	strategy    addonv1beta1.PlacementStrategy
	progression *addonv1beta1.InstallProgression
	configs     []config

	addons []*addon
}

func (c configurer) Reconcile(ctx context.Context, read *management) (reconcile.Result, error) {
	cma := read.DeepCopy()
	listConfigs(cma)
	if !equality.Semantic.DeepEqual(cma.Status, read.Status) {
		return reconcile.Result{}, c.client.Status().Patch(ctx, cma, lockedPatch(read))
	}
	if !managed(cma) {
		return reconcile.Result{}, nil
	}
	groups, err := c.groups(ctx, cma)
	if err != nil {
		return reconcile.Result{}, err
	}
	var result reconcile.Result
	var failures []error
	for _, g := range groups {
		recheck, err := c.rollOut(ctx, g)
		failures = append(failures, err)
		if recheck != nil {
			result.RequeueAfter = min(*recheck, cmp.Or(result.RequeueAfter, *recheck))
		}
	}
	if !equality.Semantic.DeepEqual(cma.Status, read.Status) {
		failures = append(failures, c.client.Status().Patch(ctx, cma, lockedPatch(read)))
	}
	if err := errors.Join(failures...); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// groups puts each addon with the last placement that selects its cluster. One missing Placement holds up the whole fleet.
func (c configurer) groups(ctx context.Context, cma *management) ([]*group, error) {
	// Only here does OCM 1.3.0 pass over the reserved name.
	groups := []*group{{configs: slices.DeleteFunc(defaultConfigs(cma), func(c config) bool { return c.Name == addonv1beta1.ReservedNoDefaultConfigName })}}
	for i := range cma.Status.InstallProgressions {
		progression := &cma.Status.InstallProgressions[i]
		p, err := c.placement(ctx, progression.PlacementRef)
		if err != nil {
			return nil, err
		}
		groups = append(groups, &group{
			placement: p, strategy: cma.Spec.InstallStrategy.Placements[i], progression: progression, configs: placementConfigs(*progression),
		})
	}
	addons, err := c.fleet(ctx, cma.Name)
	if err != nil {
		return nil, err
	}
	for i := range addons {
		last := len(groups) - 1
		for last > 0 && !groups[last].placement.clusters.Has(addons[i].Namespace) {
			last--
		}
		groups[last].addons = append(groups[last].addons, &addons[i])
	}
	return groups, nil
}

func (c configurer) rollOut(ctx context.Context, g *group) (recheck *time.Duration, err error) {
	slices.SortFunc(g.addons, func(a, b *addon) int { return cmp.Compare(a.Namespace, b.Namespace) })
	states := make([]rollout.ClusterRolloutStatus, len(g.addons))
	for i, a := range g.addons {
		states[i] = rolloutState(a, g.desired(a))
	}
	turn := rollout.RolloutResult{ClustersToRollout: states}
	if g.placement != nil {
		if turn, err = g.placement.turn(g.strategy.RolloutStrategy, slices.Clone(states)); err != nil {
			return nil, err
		}
	}
	inTurn := sets.New[string]()
	for _, state := range turn.ClustersToRollout {
		inTurn.Insert(state.ClusterName)
	}

	var failures []error
	done := 0
	for i, a := range g.addons {
		failures = append(failures, c.configure(ctx, a, g.desired(a), states[i].Status, inTurn.Has(a.Namespace)))
		if states[i].Status == rollout.Succeeded && !inTurn.Has(a.Namespace) {
			done++
		}
	}
	if g.progression != nil {
		reportProgress(g.progression, done, len(g.addons))
	}
	return turn.RecheckAfter, errors.Join(failures...)
}

// desired takes the hashes of an addon's own configs from its status, where its manager writes them.
func (g *group) desired(a *addon) []config {
	return override(g.configs, named(a.Spec.Configs, addonConfigs(a)))
}

func (c configurer) configure(ctx context.Context, a *addon, desired []config, state rollout.RolloutStatus, inTurn bool) error {
	const configured = addonv1beta1.ManagedClusterAddOnConditionConfigured
	if state != rollout.ToApply && meta.IsStatusConditionTrue(a.Status.Conditions, configured) {
		return nil
	}
	status := a.Status.DeepCopy()
	condition := metav1.Condition{Type: configured, Status: metav1.ConditionTrue, Reason: "ConfigurationsConfigured"}
	switch {
	case inTurn:
		status.ConfigReferences = references(a, desired)
	case state == rollout.ToApply:
		condition.Status, condition.Reason = metav1.ConditionFalse, "ConfigurationsNotConfigured"
	case state != rollout.Succeeded:
		return nil
	}
	meta.SetStatusCondition(&status.Conditions, condition)
	return c.writeStatus(ctx, a, status)
}
