package resolve

import (
	"fmt"
	"slices"

	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

// RevisionID names a revision by its AddonDefinition and OCM's hash of the spec.
type RevisionID struct {
	Definition string `json:"definition"`
	Hash       string `json:"hash"`
}

// Assignment says which revision a cluster runs. The zero value is that of a cluster without an AddonDefinition.
type Assignment struct {
	// RevisionID has no hash until OCM has assigned one.
	RevisionID
	// Deleted is true when the hub no longer has the AddonDefinition.
	Deleted bool
	// Rival is a second AddonDefinition that the cluster is assigned, which is an error.
	Rival string
	// LastGood is true for a cluster that has joined an unfinished rollout, and runs the revision before it.
	LastGood bool
	// Configs stand in for the MCA's config references while OCM gives such a cluster none.
	Configs []addonv1.ConfigReference

	// Awaited is true when the CMA names a definition for the cluster, and OCM has assigned none.
	Awaited bool
	// Required is true for an addon that has nothing but its AddonDefinitions.
	Required bool
	// Unsupported is true when the manager does not read AddonDefinitions.
	Unsupported bool
	// Problem is why the assigned revision cannot be had.
	Problem *Problem
}

// Apply returns the MCA with the configs that the cluster goes by.
func (a Assignment) Apply(mca *addonv1.ManagedClusterAddOn) *addonv1.ManagedClusterAddOn {
	if mca == nil || a.Configs == nil {
		return mca
	}
	assigned := *mca
	assigned.Status.ConfigReferences = a.Configs
	return &assigned
}

// Supported returns the type of config that the MCA's status lists for it, if any.
func (a Assignment) Supported() []addonv1.ConfigGroupResource {
	if a.Required || a.Definition != "" {
		return []addonv1.ConfigGroupResource{v1alpha1.ConfigType}
	}
	return nil
}

// Fill writes the hash into a reference to the MCA's own definition, where OCM expects it.
func (a Assignment) Fill(mca *addonv1.ManagedClusterAddOn, ref *addonv1.ConfigReference) {
	if ref.ConfigGroupResource == v1alpha1.ConfigType && ref.DesiredConfig != nil && ref.DesiredConfig.Name == a.Definition &&
		slices.Contains(mca.Spec.Configs, v1alpha1.Config(a.Definition)) {
		ref.DesiredConfig.SpecHash = a.Hash
	}
}

// stamp adds the revision to the hashes that tell OCM what a work holds.
func (a Assignment) stamp(hashes map[string]string) {
	if a.Definition != "" {
		hashes[hashKey(v1alpha1.Config(a.Definition))] = a.Hash
	}
}

// checkReference checks one that is written in where.
func (a Assignment) checkReference(ref addonv1.ConfigReferent, where string) *Problem {
	switch {
	case a.Unsupported:
		return &Problem{ConfigUnsupported, "AddonDefinition " + ref.Name + " is assigned, but the manager does not read AddonDefinitions",
			"Install it with hubDefinitions.enabled=true, which adds the CRD and the rights."}
	case ref.Namespace != "":
		return &Problem{ConfigInvalid, "AddonDefinition " + ref.Name + " is named with a namespace, and has none", "Remove the namespace in " + where + "."}
	}
	return nil
}

// checkDefinition makes sure that the addon is the assigned revision. Going on with any other would change the version.
func (in Input) checkDefinition() *Problem {
	a := in.Definition
	named := slices.ContainsFunc(LastAssigned(in.MCA), func(c addonv1.AddOnConfig) bool { return c.ConfigGroupResource == v1alpha1.ConfigType })
	switch {
	case a.Rival != "":
		return &Problem{ConfigInvalid, fmt.Sprintf("AddonDefinitions %s and %s are both assigned to this cluster", a.Definition, a.Rival), "Name only one."}
	case a.Problem != nil:
		return a.Problem
	case a.Deleted:
		return &Problem{ConfigNotFound, "AddonDefinition " + a.Definition + " not found", "Create it, or assign another."}
	case (named || a.Awaited) && a.Hash == "":
		return notConfigured
	case a.Required && a.Hash == "":
		return &Problem{ConfigNotFound, "No AddonDefinition is assigned to this cluster",
			"Name one in ClusterManagementAddOn " + in.Addon.Name + " or in spec.configs."}
	}
	return nil
}
