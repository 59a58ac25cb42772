package revision

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

// Assignment says which revision a cluster runs. It is the Definition of a plan.Snapshot.
type Assignment = resolve.Assignment

// Facts are what Pick needs from the rest of the hub. Without Placement and Failed, no cluster gets a last good revision.
type Facts struct {
	// Hashes holds the current spec hash of each AddonDefinition, by name.
	Hashes map[string]string
	// Placement is the last of the CMA's placements that selects the cluster.
	Placement addonv1.PlacementRef
	// Failed holds what FailedOn gives for the addon's MCAs.
	Failed []ID
}

// Pick returns the revision that a cluster is to run. The MCA and the CMA may be nil.
func Pick(mca *addonv1.ManagedClusterAddOn, cma *addonv1.ClusterManagementAddOn, facts Facts) Assignment {
	if mca == nil {
		return Assignment{}
	}
	var a Assignment
	good := lastGood(cma, facts.Placement)
	if len(mca.Status.ConfigReferences) == 0 && meta.IsStatusConditionFalse(mca.Status.Conditions, addonv1.ManagedClusterAddOnConditionConfigured) {
		a.Configs = withOwn(good, mca)
	}
	refs := definitionsIn(a.Apply(mca).Status.ConfigReferences)
	if len(refs) == 0 {
		return Assignment{Awaited: namedFor(cma, facts.Placement)}
	}
	if a.RevisionID = idOf(refs[0].DesiredConfig); len(refs) > 1 {
		a.Rival = refs[1].DesiredConfig.Name
	}
	current, exists := facts.Hashes[a.Definition]
	a.Deleted = !exists
	before := definitionsIn(good)
	switch {
	case slices.Contains(mca.Spec.Configs, v1alpha1.Config(a.Definition)):
		// An MCA's own configs bypass the rollout.
		a.Hash = cmp.Or(current, a.Hash)
	case a.Configs != nil:
		a.LastGood = true
	case refs[0].LastAppliedConfig == nil && len(before) == 1 && slices.Contains(facts.Failed, a.RevisionID):
		// OCM goes through the clusters by name, and gives a newcomer the bad revision if it comes before the one that failed.
		a.RevisionID, a.LastGood = idOf(before[0].DesiredConfig), idOf(before[0].DesiredConfig) != a.RevisionID
	}
	return a
}

// lastGood returns the configs with which the placement last completed a rollout, if its strategy can stop one.
func lastGood(cma *addonv1.ClusterManagementAddOn, placement addonv1.PlacementRef) (refs []addonv1.ConfigReference) {
	if cma == nil || !slices.ContainsFunc(cma.Spec.InstallStrategy.Placements, func(p addonv1.PlacementStrategy) bool {
		return p.PlacementRef == placement && cmp.Or(p.RolloutStrategy.Type, clusterv1alpha1.All) != clusterv1alpha1.All
	}) {
		return nil
	}
	i := slices.IndexFunc(cma.Status.InstallProgressions, func(p addonv1.InstallProgression) bool { return p.PlacementRef == placement })
	if i < 0 {
		return nil
	}
	for _, ref := range cma.Status.InstallProgressions[i].ConfigReferences {
		if ref.LastKnownGoodConfig == nil {
			return nil
		}
		refs = append(refs, addonv1.ConfigReference{ConfigGroupResource: ref.ConfigGroupResource, DesiredConfig: ref.LastKnownGoodConfig})
	}
	return refs
}

// withOwn lets the MCA's configs replace those of their type, as OCM will.
func withOwn(refs []addonv1.ConfigReference, mca *addonv1.ManagedClusterAddOn) []addonv1.ConfigReference {
	if len(refs) == 0 {
		return nil
	}
	own := resolve.Named(mca.Spec.Configs)
	refs = slices.DeleteFunc(slices.Clone(refs), func(ref addonv1.ConfigReference) bool {
		return slices.ContainsFunc(own, func(c addonv1.AddOnConfig) bool { return c.ConfigGroupResource == ref.ConfigGroupResource })
	})
	for _, c := range own {
		refs = append(refs, addonv1.ConfigReference{ConfigGroupResource: c.ConfigGroupResource, DesiredConfig: &addonv1.ConfigSpecHash{ConfigReferent: c.ConfigReferent}})
	}
	return refs
}

// FailedOn returns the revision to which the cluster has failed to go from another, if any. A first install does
// not count: it would go to the last good revision, recover, and so be sent back to the bad one.
func FailedOn(mca *addonv1.ManagedClusterAddOn) (ID, bool) {
	desired, applied := Progress(mca)
	return desired, applied != ID{} && applied != desired && meta.IsStatusConditionTrue(mca.Status.Conditions, addonv1.ManagedClusterAddOnConditionDegraded)
}

// Progress returns the revision that OCM has assigned the cluster, and the last that it has seen it run. Either may be zero.
func Progress(mca *addonv1.ManagedClusterAddOn) (desired, applied ID) {
	if refs := definitionsIn(mca.Status.ConfigReferences); len(refs) > 0 {
		return idOf(refs[0].DesiredConfig), idOf(refs[0].LastAppliedConfig)
	}
	return ID{}, ID{}
}

func definitionsIn(refs []addonv1.ConfigReference) []addonv1.ConfigReference {
	return slices.DeleteFunc(slices.Clone(refs), func(ref addonv1.ConfigReference) bool {
		return ref.ConfigGroupResource != v1alpha1.ConfigType || ref.DesiredConfig == nil ||
			ref.DesiredConfig.Name == "" || ref.DesiredConfig.Name == addonv1.ReservedNoDefaultConfigName
	})
}

func idOf(config *addonv1.ConfigSpecHash) ID {
	if config == nil {
		return ID{}
	}
	return ID{Definition: config.Name, Hash: config.SpecHash}
}
