package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/work"
)

// ConfigType is the one type of config that Berth supports.
var ConfigType = addonv1.ConfigGroupResource{Group: addonv1.GroupName, Resource: "addondeploymentconfigs"}

// settled is the configuration that OCM has assigned to a cluster.
type settled struct {
	// config is nil when there is none.
	config *addonv1.AddOnDeploymentConfig
	// hashes is the annotation by which OCM's rollouts see that a work holds this configuration.
	hashes  string
	notices []string
}

// settle returns the configuration, or why nothing may be resolved yet. A config that is missing or
// not yet assigned looks just like having none, and falling back would move the agent.
func (s Snapshot) settle() (settled, *Trouble) {
	// The other checks read the CMA.
	if t := s.checkRegistration(); t != nil {
		return settled{}, t
	}
	if t := cmp.Or(s.checkReferences(), s.checkAssigned()); t != nil {
		return settled{}, t
	}
	var found settled
	hashes := map[string]string{}
	for _, ref := range s.assigned() {
		config := s.Configs[ref.ConfigReferent]
		switch {
		case s.inSpec(ref.ConfigReferent):
			// Filling in this hash is Berth's own job, so there is nothing to wait for.
		case ref.SpecHash == "":
			return settled{}, s.notConfigured()
		case ref.SpecHash != config.Hash:
			return settled{}, trouble(WaitingForRollout, "%s has changed, and OCM's rollout has not reached this cluster.", describe(ref.ConfigReferent))
		}
		if found.config != nil {
			found.notices = append(found.notices, fmt.Sprintf("AddOnDeploymentConfig %s/%s is not applied: only the last config counts.",
				found.config.Namespace, found.config.Name))
		}
		found.config = config.AddOnDeploymentConfig
		hashes[fmt.Sprintf("%s.%s/%s/%s", ConfigType.Resource, ConfigType.Group, ref.Namespace, ref.Name)] = config.Hash
	}
	if len(hashes) > 0 {
		text, _ := json.Marshal(hashes) // A map of strings always encodes.
		found.hashes = string(text)
	}
	return found, nil
}

func (s Snapshot) checkRegistration() *Trouble {
	switch {
	case !s.registered():
		return trouble(AddonUnregistered, "ClusterManagementAddOn %s not found.%s Create it.", s.Addon.Name, s.effect())
	case s.CMA.Annotations[addonv1alpha1.AddonLifecycleAnnotationKey] == addonv1alpha1.AddonLifecycleSelfManageAnnotationValue:
		return trouble(AddonSelfManaged, "ClusterManagementAddOn %s has the annotation %s=self, so OCM assigns it no configuration.%s Remove the annotation.",
			s.Addon.Name, addonv1alpha1.AddonLifecycleAnnotationKey, s.effect())
	case s.ManagedCluster == nil:
		return trouble(ClusterNotFound, "ManagedCluster %s not found.%s Register the cluster, or delete this ManagedClusterAddOn.", s.Cluster, s.effect())
	}
	return nil
}

func (s Snapshot) checkReferences() *Trouble {
	refs := slices.Clone(s.MCA.Spec.Configs)
	for _, ref := range s.MCA.Status.ConfigReferences {
		if ref.DesiredConfig != nil {
			refs = append(refs, addonv1.AddOnConfig{ConfigGroupResource: ref.ConfigGroupResource, ConfigReferent: ref.DesiredConfig.ConfigReferent})
		}
	}
	for i, ref := range refs {
		where := "spec.configs"
		if i >= len(s.MCA.Spec.Configs) {
			where = "ClusterManagementAddOn " + s.Addon.Name
		}
		if ref.ConfigGroupResource != ConfigType {
			return trouble(ConfigUnsupported, "Config %s is of group %q and resource %q, which this addon does not support.%s In %s, use group %s and resource %s.",
				ref.Name, ref.Group, ref.Resource, s.effect(), where, ConfigType.Group, ConfigType.Resource)
		}
		if _, exists := s.Configs[ref.ConfigReferent]; !exists {
			return trouble(ConfigNotFound, "%s not found.%s Create it, or correct its name and namespace in %s.", describe(ref.ConfigReferent), s.effect(), where)
		}
	}
	return nil
}

func (s Snapshot) checkAssigned() *Trouble {
	configured := meta.FindStatusCondition(s.MCA.Status.Conditions, addonv1.ManagedClusterAddOnConditionConfigured)
	if configured == nil {
		return s.notConfigured()
	}
	if configured.Status != metav1.ConditionTrue {
		return trouble(WaitingForRollout, "OCM's rollout has not reached this cluster.")
	}
	assigned := s.assigned()
	for _, ref := range s.MCA.Spec.Configs {
		if !slices.ContainsFunc(assigned, func(a addonv1.ConfigSpecHash) bool { return a.ConfigReferent == ref.ConfigReferent }) {
			return s.notConfigured()
		}
	}
	if len(assigned) == 0 && len(DefaultConfigs(s.CMA)) > 0 {
		return s.notConfigured()
	}
	return nil
}

// DefaultConfigs returns the configs that a cluster gets when neither its addon nor its placement names one.
func DefaultConfigs(cma *addonv1.ClusterManagementAddOn) []addonv1.AddOnConfig {
	return slices.DeleteFunc(slices.Clone(cma.Spec.DefaultConfigs), func(c addonv1.AddOnConfig) bool {
		return c.Name == "" || c.Name == addonv1.ReservedNoDefaultConfigName
	})
}

func (s Snapshot) notConfigured() *Trouble {
	return trouble(NotConfigured, "OCM's addon manager has not assigned this addon its configuration.%s If this lasts, check that it is running.", s.effect())
}

func (s Snapshot) assigned() []addonv1.ConfigSpecHash {
	var found []addonv1.ConfigSpecHash
	for _, ref := range s.MCA.Status.ConfigReferences {
		if ref.ConfigGroupResource == ConfigType && ref.DesiredConfig != nil {
			found = append(found, *ref.DesiredConfig)
		}
	}
	return found
}

func (s Snapshot) inSpec(ref addonv1.ConfigReferent) bool {
	return slices.Contains(s.MCA.Spec.Configs, addonv1.AddOnConfig{ConfigGroupResource: ConfigType, ConfigReferent: ref})
}

// ConfigsOf lists the AddOnDeploymentConfigs that an MCA refers to, in its spec or its status.
func ConfigsOf(mca *addonv1.ManagedClusterAddOn) []addonv1.ConfigReferent {
	var refs []addonv1.ConfigReferent
	for _, ref := range mca.Spec.Configs {
		refs = append(refs, ref.ConfigReferent)
	}
	for _, ref := range (Snapshot{MCA: mca}).assigned() {
		if !slices.Contains(refs, ref.ConfigReferent) {
			refs = append(refs, ref.ConfigReferent)
		}
	}
	return refs
}

// effect is the middle sentence of a message about bad input.
func (s Snapshot) effect() string {
	if len(living(s.own(work.Agent))) > 0 {
		return " The previous configuration is still running."
	}
	return " Nothing is installed yet."
}

func describe(ref addonv1.ConfigReferent) string {
	return "AddOnDeploymentConfig " + ref.Namespace + "/" + ref.Name
}
