package resolve

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

// Reason says why nothing can be resolved.
type Reason string

// The reasons. The last two pass by themselves.
const (
	AddonUnregistered Reason = "AddonUnregistered"
	AddonSelfManaged  Reason = "AddonSelfManaged"
	ClusterNotFound   Reason = "ClusterNotFound"
	ConfigNotFound    Reason = "ConfigNotFound"
	ConfigUnsupported Reason = "ConfigUnsupported"
	ConfigInvalid     Reason = "ConfigInvalid"
	NotConfigured     Reason = "NotConfigured"
	WaitingForRollout Reason = "WaitingForRollout"
)

// Problem names the object and the fix. The effect is for the caller to say, who knows what runs.
type Problem struct {
	Reason    Reason
	What, Fix string
}

var notConfigured = &Problem{NotConfigured, "OCM's addon manager has not assigned this addon its configuration", "If this lasts, check that it is running."}

// settle finds the configuration, or why nothing may be resolved yet. A config that is missing or
// not yet assigned looks just like having none, and falling back would move the agent.
func (in Input) settle() (r Resolved, _ *Problem) {
	// The other checks read the CMA.
	if problem := in.checkRegistration(); problem != nil {
		return r, problem
	}
	if problem := cmp.Or(in.checkReferences(), in.checkAssigned(), in.checkDefinition()); problem != nil {
		return r, problem
	}
	hashes := map[string]string{}
	in.Definition.stamp(hashes)
	for _, ref := range Assigned(in.MCA, in.CMA) {
		config := in.Configs[ref.ConfigReferent]
		switch {
		case InSpec(in.MCA, ref.ConfigReferent):
			// Filling in this hash is Berth's own job, so there is nothing to wait for.
		case ref.SpecHash == "":
			return r, notConfigured
		case ref.SpecHash != config.Hash:
			return r, &Problem{Reason: WaitingForRollout, What: describe(ref.ConfigReferent) + " has changed, and OCM's rollout has not reached this cluster"}
		}
		if r.Config != nil {
			r.Notices = append(r.Notices, fmt.Sprintf("%s is not applied: only the last config counts.", origin.Of(origin.Config, r.Config)))
		}
		r.Config = config.AddOnDeploymentConfig
		hashes[hashKey(addonv1.AddOnConfig{ConfigGroupResource: ConfigType, ConfigReferent: ref.ConfigReferent})] = config.Hash
	}
	if problem := in.settleOwn(hashes); problem != nil {
		return r, problem
	}
	if len(hashes) > 0 {
		text, _ := json.Marshal(hashes) // A map of strings always encodes.
		r.Hashes = string(text)
	}
	return r, nil
}

func (in Input) checkRegistration() *Problem {
	switch name := in.Addon.Name; {
	case in.CMA == nil || in.CMA.DeletionTimestamp != nil:
		return &Problem{AddonUnregistered, "ClusterManagementAddOn " + name + " not found", "Create it."}
	case in.CMA.Annotations[addonv1alpha1.AddonLifecycleAnnotationKey] == addonv1alpha1.AddonLifecycleSelfManageAnnotationValue:
		return &Problem{AddonSelfManaged, fmt.Sprintf("ClusterManagementAddOn %s has the annotation %s=self, so OCM assigns it no configuration",
			name, addonv1alpha1.AddonLifecycleAnnotationKey), "Remove the annotation."}
	case in.ManagedCluster == nil:
		return &Problem{ClusterNotFound, "ManagedCluster " + in.MCA.Namespace + " not found", "Register the cluster, or delete this ManagedClusterAddOn."}
	}
	return nil
}

func (in Input) checkReferences() *Problem {
	own := Named(in.MCA.Spec.Configs)
	for i, ref := range slices.Concat(own, LastAssigned(in.MCA)) {
		where := "spec.configs"
		if i >= len(own) {
			where = "ClusterManagementAddOn " + in.Addon.Name
		}
		if ref.ConfigGroupResource == v1alpha1.ConfigType {
			if problem := in.Definition.checkReference(ref.ConfigReferent, where); problem != nil {
				return problem
			}
			continue
		}
		if ref.Group == addonv1.GroupName && ref.Resource == "addontemplates" {
			return &Problem{ConfigUnsupported, "AddOnTemplate " + ref.Name + " is still assigned, so OCM's template controller serves this addon too",
				"To have Berth take over, remove the template from " + where + "."}
		}
		if ref.ConfigGroupResource != ConfigType {
			if problem := in.checkOwn(ref, where); problem != nil {
				return problem
			}
			continue
		}
		if _, exists := in.Configs[ref.ConfigReferent]; !exists {
			return &Problem{ConfigNotFound, describe(ref.ConfigReferent) + " not found", "Create it, or correct its name and namespace in " + where + "."}
		}
	}
	return nil
}

func (in Input) checkAssigned() *Problem {
	configured := meta.FindStatusCondition(in.MCA.Status.Conditions, addonv1.ManagedClusterAddOnConditionConfigured)
	assigned := LastAssigned(in.MCA)
	switch {
	case configured == nil:
		return notConfigured
	case configured.Status != metav1.ConditionTrue && in.Definition.Configs == nil:
		return &Problem{Reason: WaitingForRollout, What: "OCM's rollout has not reached this cluster"}
	case slices.ContainsFunc(Named(in.MCA.Spec.Configs), func(ref addonv1.AddOnConfig) bool { return !slices.Contains(assigned, ref) }),
		len(assigned) == 0 && len(Named(in.CMA.Spec.DefaultConfigs)) > 0:
		return notConfigured
	}
	return nil
}

func describe(ref addonv1.ConfigReferent) string {
	return "AddOnDeploymentConfig " + ref.Namespace + "/" + ref.Name
}
