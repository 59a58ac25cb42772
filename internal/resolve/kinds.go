package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/pkg/addon"
)

// OwnConfig is what a rollout needs of a config that is of one of the addon's own kinds.
type OwnConfig struct {
	// Hash is OCM's hash of its spec.
	Hash       string
	Generation int64
	// Unreadable is why the manager cannot read its kind, if so.
	Unreadable string
}

// Supported returns the types of config that the addon takes.
func Supported(a *addon.Addon) []addonv1.ConfigGroupResource {
	return append([]addonv1.ConfigGroupResource{ConfigType}, a.ConfigKinds...)
}

// checkOwn finds fault with a reference to anything but an AddOnDeploymentConfig.
func (in Input) checkOwn(ref addonv1.AddOnConfig, where string) *Problem {
	if !slices.Contains(in.Addon.ConfigKinds, ref.ConfigGroupResource) {
		var choices []string
		for _, kind := range Supported(in.Addon) {
			choices = append(choices, fmt.Sprintf("group %s and resource %s", cmp.Or(kind.Group, `""`), kind.Resource))
		}
		return &Problem{ConfigUnsupported, fmt.Sprintf("Config %s is of group %q and resource %q, which this addon does not support", ref.Name, ref.Group, ref.Resource),
			fmt.Sprintf("In %s, use %s.", where, strings.Join(choices, ", or "))}
	}
	config, exists := in.OwnConfigs[ref]
	if config.Unreadable != "" {
		return &Problem{ConfigNotFound, "Config " + hashKey(ref) + " cannot be read: " + config.Unreadable, "Check that the hub has its CRD, and that the manager may list and watch it."}
	}
	if !exists {
		return &Problem{ConfigNotFound, "Config " + hashKey(ref) + " not found", "Create it, or correct its name and namespace in " + where + "."}
	}
	return nil
}

// settleOwn adds the hashes of the configs of the addon's own kinds, once OCM's rollout has brought them.
func (in Input) settleOwn(hashes map[string]string) *Problem {
	for _, assigned := range in.MCA.Status.ConfigReferences {
		if assigned.DesiredConfig == nil {
			continue
		}
		ref := addonv1.AddOnConfig{ConfigGroupResource: assigned.ConfigGroupResource, ConfigReferent: assigned.DesiredConfig.ConfigReferent}
		config, own := in.OwnConfigs[ref]
		switch {
		case !own:
			continue
		case slices.Contains(in.MCA.Spec.Configs, ref):
		case assigned.DesiredConfig.SpecHash == "":
			return notConfigured
		case assigned.DesiredConfig.SpecHash != config.Hash:
			return &Problem{Reason: WaitingForRollout, What: "Config " + hashKey(ref) + " has changed, and OCM's rollout has not reached this cluster"}
		}
		hashes[hashKey(ref)] = config.Hash
	}
	return nil
}

// hashKey is how OCM names a config in a work's annotation.
func hashKey(ref addonv1.AddOnConfig) string {
	return fmt.Sprintf("%s/%s/%s", schema.GroupResource{Group: ref.Group, Resource: ref.Resource}, ref.Namespace, ref.Name)
}
