package addon

import (
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
)

// Object is one of the agent's objects, with how it is to be treated.
type Object struct {
	*unstructured.Unstructured
	// Keep leaves the object behind when it is dropped or uninstalled.
	Keep bool
	// Optional marks a kind that the cluster may not have.
	Optional bool
	// Once marks a hook that is created and then left alone.
	Once bool
	// UpgradeOnly marks a hook that a first install leaves out.
	UpgradeOnly bool
	// AgentWrites are the JSONPaths of fields that the agent writes itself.
	AgentWrites []string
	// Transient marks a hook that is deleted once it has served. Late marks one that stays, and that only post- hooks have.
	Transient, Late bool
	Healthy         HealthCheck
	// Option is nil unless the addon's code has one for the object.
	Option *ObjectOption
}

// Hook is an object that is created at set points of an install, an upgrade or an uninstall.
type Hook struct {
	Object
	Events []helmrelease.HookEvent
	// DeleteOnSuccess and DeleteOnFailure are Helm's delete policies hook-succeeded and hook-failed.
	DeleteOnSuccess, DeleteOnFailure bool
}

// ObjectOption is what an addon's Go code asks of the work agent for one object.
type ObjectOption struct {
	ID manifest.ID
	// Strategy replaces the one that Berth would choose.
	Strategy *workv1.UpdateStrategy
	// Feedback and Conditions are asked for beside Berth's own.
	Feedback   []workv1.JsonPath
	Conditions []workv1.ConditionRule
}

// OptionFor returns nil for an object that has none.
func (c *Content) OptionFor(id manifest.ID) *ObjectOption {
	if i := slices.IndexFunc(c.Options, func(option ObjectOption) bool { return option.ID == id }); i >= 0 {
		return &c.Options[i]
	}
	return nil
}
