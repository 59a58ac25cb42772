package resolve

import (
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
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
