package hub

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	"open-cluster-management.io/sdk-go/pkg/patcher"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/plan"
)

// Family is what the hub holds of one addon's definitions, over the whole fleet.
type Family struct {
	Definitions []*Definition
	// Revisions has the oldest first.
	Revisions []revision.Revision
	CMA       *addonv1.ClusterManagementAddOn
	// MCAs and Failed are empty unless the addon is watched. Failed holds the revisions that a cluster has failed to go to.
	MCAs   []*addonv1.ManagedClusterAddOn
	Failed []revision.ID
}

// Family returns what the caches hold of the addon.
func (d *Definitions) Family(addon string) Family {
	f := Family{Definitions: indexed[*Definition](d.objects, byAddon, addon), CMA: stored[*addonv1.ClusterManagementAddOn](d.cache.cmas, addon)}
	f.Revisions = d.Revisions(addon)
	if mcas := d.cache.mcasOf(addon); mcas != nil {
		f.MCAs, f.Failed = all[*addonv1.ManagedClusterAddOn](mcas.GetStore().List()), failedIn(mcas)
	}
	return f
}

// Revisions returns the addon's stored revisions, the oldest first.
func (d *Definitions) Revisions(addon string) (revisions []revision.Revision) {
	for _, r := range indexed[*record](d.records, byAddon, addon) {
		revisions = append(revisions, r.revision)
	}
	slices.SortFunc(revisions, revision.ByNumber)
	return revisions
}

// Leaving returns, for each of the addon's works whose MCA is gone, the last state of that MCA, or nil if this process has not seen it.
func (d *Definitions) Leaving(addon string) (last []*addonv1.ManagedClusterAddOn) {
	mcas := d.cache.mcasOf(addon)
	if mcas == nil {
		return nil
	}
	for _, cluster := range d.cache.clustersWithWorks(addon) {
		if key := (Key{cluster, addon}); stored[*addonv1.ManagedClusterAddOn](mcas, key.String()) == nil {
			departed, _ := d.cache.departed.Load(key)
			mca, _ := departed.(*addonv1.ManagedClusterAddOn)
			last = append(last, mca)
		}
	}
	return last
}

// HasWorks reports whether any cluster has a work that Berth wrote for the addon.
func (d *Definitions) HasWorks(addon string) bool {
	return len(d.cache.clustersWithWorks(addon)) > 0
}

// SetStatus replaces a definition's status, unless the object has changed.
func (d *Definitions) SetStatus(ctx context.Context, def *Definition, status v1alpha1.AddonDefinitionStatus) error {
	request := d.cache.client.api.Core.RESTClient().Patch(types.JSONPatchType).
		AbsPath("/apis", v1alpha1.Resource.Group, v1alpha1.Resource.Version, v1alpha1.Resource.Resource, def.Name, "status")
	if err := d.cache.send(ctx, nil, request, []operation{set("/metadata/resourceVersion", def.ResourceVersion), set("/status", status)}); err != nil {
		return fmt.Errorf("write the status of AddonDefinition %s: %w", def.Name, err)
	}
	return nil
}

// Publish brings the hashes in the CMA's status up to date, which starts OCM's rollouts. A definition that is
// missing, or whose spec is not stored, keeps the hash that it has.
func (d *Definitions) Publish(ctx context.Context, cma *addonv1.ClusterManagementAddOn) error {
	status, hashes := cma.Status.DeepCopy(), d.loadedHashes(cma.Name)
	update := func(kind addonv1.ConfigGroupResource, desired *addonv1.ConfigSpecHash) {
		switch {
		case desired == nil:
		case kind == v1alpha1.ConfigType && hashes[desired.Name] != "":
			desired.SpecHash = hashes[desired.Name]
		case kind == plan.ConfigType:
			desired.SpecHash = d.cache.hashOf(desired.ConfigReferent)
		}
	}
	for _, ref := range status.DefaultConfigReferences {
		update(ref.ConfigGroupResource, ref.DesiredConfig)
	}
	for _, progression := range status.InstallProgressions {
		for _, ref := range progression.ConfigReferences {
			update(ref.ConfigGroupResource, ref.DesiredConfig)
		}
	}
	_, err := patcher.NewPatcher[*addonv1.ClusterManagementAddOn, addonv1.ClusterManagementAddOnSpec, addonv1.ClusterManagementAddOnStatus](
		d.cache.client.api.Addons.AddonV1beta1().ClusterManagementAddOns()).PatchStatus(ctx, cma, *status, cma.Status)
	if err != nil {
		return fmt.Errorf("write the status of ClusterManagementAddOn %s: %w", cma.Name, err)
	}
	return nil
}

// hashOf returns "" for a config that is missing, as the framework does.
func (c *Cache) hashOf(ref addonv1.ConfigReferent) string {
	obj := stored[*unstructured.Unstructured](c.configs, ref.Namespace+"/"+ref.Name)
	if obj == nil {
		return ""
	}
	config, _ := c.parse(ref, obj) // A cluster's own pass reports that.
	return config.Hash
}
