package revision

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

// history is how many of a definition's newest revisions are kept, in use or not.
const history = 10

// LastGood returns the revisions with which the CMA's placements last completed a rollout. The CMA may be nil.
func LastGood(cma *addonv1.ClusterManagementAddOn) (ids []ID) {
	for _, ref := range progressionsOf(cma) {
		if ref.LastKnownGoodConfig != nil {
			ids = append(ids, idOf(ref.LastKnownGoodConfig))
		}
	}
	return ids
}

// InUse returns the revisions that a cluster runs, is assigned, or would get if it joined. The CMA may be nil.
func InUse(cma *addonv1.ClusterManagementAddOn, mcas []*addonv1.ManagedClusterAddOn) sets.Set[ID] {
	used := sets.New(LastGood(cma)...)
	for _, ref := range progressionsOf(cma) {
		used.Insert(idOf(ref.DesiredConfig))
	}
	for _, mca := range mcas {
		used.Insert(Progress(mca))
	}
	return used.Delete(ID{})
}

// progressionsOf returns the CMA's references to definitions, its defaults among them.
func progressionsOf(cma *addonv1.ClusterManagementAddOn) (refs []addonv1.InstallConfigReference) {
	if cma == nil {
		return nil
	}
	for _, ref := range cma.Status.DefaultConfigReferences {
		refs = append(refs, addonv1.InstallConfigReference{ConfigGroupResource: ref.ConfigGroupResource, DesiredConfig: ref.DesiredConfig})
	}
	for _, progression := range cma.Status.InstallProgressions {
		refs = append(refs, progression.ConfigReferences...)
	}
	return slices.DeleteFunc(refs, func(ref addonv1.InstallConfigReference) bool { return ref.ConfigGroupResource != v1alpha1.ConfigType })
}

// Expired returns those of one addon's revisions that may be deleted. hashes holds the current spec hash of each of
// its definitions. While it has works the newest stays in any case: by that the manager knows to finish an uninstall.
func Expired(revisions []Revision, hashes map[string]string, used sets.Set[ID], hasWorks bool) (expired []Revision) {
	newer := map[string]int{}
	for i, r := range slices.SortedFunc(slices.Values(revisions), func(a, b Revision) int { return ByNumber(b, a) }) {
		current, exists := hashes[r.Definition]
		kept := used.Has(r.ID) || r.Hash == current || exists && newer[r.Definition] < history || i == 0 && (hasWorks || len(hashes) > 0)
		if newer[r.Definition]++; !kept {
			expired = append(expired, r)
		}
	}
	return expired
}
