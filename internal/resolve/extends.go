package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/origin"
)

// ExtendsAnnotation on a config names its base, as NAMESPACE/NAME, or as NAME in its own namespace.
const ExtendsAnnotation = "berth.dev/extends"

// BaseOf returns the config that this one extends, if any.
func BaseOf(config *addonv1.AddOnDeploymentConfig) (base addonv1.ConfigReferent, extends bool) {
	text, extends := config.Annotations[ExtendsAnnotation]
	if namespace, name, qualified := strings.Cut(text, "/"); qualified {
		return addonv1.ConfigReferent{Namespace: namespace, Name: name}, extends
	}
	return addonv1.ConfigReferent{Namespace: config.Namespace, Name: text}, extends
}

// AddBases adds to the configs all that they extend, directly or not, as far as find has them.
func AddBases(configs map[addonv1.ConfigReferent]Config, find func(addonv1.ConfigReferent) (Config, bool)) {
	for pending := slices.Collect(maps.Values(configs)); len(pending) > 0; pending = pending[1:] {
		ref, extends := BaseOf(pending[0].AddOnDeploymentConfig)
		if _, known := configs[ref]; !extends || known {
			continue
		}
		if base, found := find(ref); found {
			configs[ref], pending = base, append(pending, base)
		}
	}
}

// chainOf returns the config and then its bases, the nearest first. Going on without one would undo the fleet's settings.
func (in Input) chainOf(config *addonv1.AddOnDeploymentConfig) (chain []*addonv1.AddOnDeploymentConfig, _ *Problem) {
	var names []string
	for config != nil {
		from := origin.Of(origin.Config, config)
		if names = append(names, from.Name); slices.Contains(chain, config) {
			return nil, &Problem{ConfigInvalid, "AddOnDeploymentConfigs extend each other in a cycle: " + strings.Join(names, " extends "),
				"Remove the annotation " + ExtendsAnnotation + " from one of them."}
		}
		chain = append(chain, config)
		ref, extends := BaseOf(config)
		base, found := in.Configs[ref]
		switch {
		case !extends:
			return chain, nil
		case found:
			config = base.AddOnDeploymentConfig
		case len(validation.IsDNS1123Subdomain(ref.Name)) > 0 || ref.Namespace == "":
			return nil, &Problem{ConfigInvalid, fmt.Sprintf("%s has the annotation %s=%q, which names no config", from, ExtendsAnnotation, config.Annotations[ExtendsAnnotation]),
				"Write NAMESPACE/NAME, or remove it."}
		default:
			return nil, &Problem{ConfigNotFound, fmt.Sprintf("%s not found, which %s extends", describe(ref), from.Name), "Create it, or correct the annotation " + ExtendsAnnotation + "."}
		}
	}
	return chain, nil
}

// extended returns the base's spec with all that the other sets. The namespace is not decided here, since a stored one may be no choice.
func extended(base, own addonv1.AddOnDeploymentConfigSpec) addonv1.AddOnDeploymentConfigSpec {
	inherited := slices.DeleteFunc(slices.Clone(base.CustomizedVariables), func(v addonv1.CustomizedVariable) bool {
		return slices.ContainsFunc(own.CustomizedVariables, func(other addonv1.CustomizedVariable) bool { return other.Name == v.Name })
	})
	own.CustomizedVariables = slices.Concat(inherited, own.CustomizedVariables)
	// Of these, the last that matches wins.
	own.Registries = slices.Concat(base.Registries, own.Registries)
	own.ResourceRequirements = slices.Concat(base.ResourceRequirements, own.ResourceRequirements)
	own.NodePlacement = extendedPlacement(base.NodePlacement, own.NodePlacement)
	proxy := &own.ProxyConfig
	proxy.HTTPProxy, proxy.HTTPSProxy = cmp.Or(proxy.HTTPProxy, base.ProxyConfig.HTTPProxy), cmp.Or(proxy.HTTPSProxy, base.ProxyConfig.HTTPSProxy)
	if proxy.NoProxy = cmp.Or(proxy.NoProxy, base.ProxyConfig.NoProxy); len(proxy.CABundle) == 0 {
		proxy.CABundle = base.ProxyConfig.CABundle
	}
	return own
}

// extendedPlacement lets an empty selector or list, unlike an absent one, clear the base's.
func extendedPlacement(base, own *addonv1.NodePlacement) *addonv1.NodePlacement {
	if base == nil || own == nil {
		return cmp.Or(own, base)
	}
	placement := *own
	if placement.NodeSelector == nil {
		placement.NodeSelector = base.NodeSelector
	}
	if placement.Tolerations == nil {
		placement.Tolerations = base.Tolerations
	}
	return &placement
}

// Bases returns the configs that Config extends, the nearest first.
func (r Resolved) Bases() []*addonv1.AddOnDeploymentConfig {
	return r.chain[min(1, len(r.chain)):]
}

// Extended returns Config with the settings of its bases.
func (r Resolved) Extended() *addonv1.AddOnDeploymentConfig {
	if len(r.Bases()) == 0 {
		return r.Config
	}
	config := *r.Config
	config.Spec = r.Spec()
	return &config
}

// configOrigins returns those of the config and its bases that count, the weakest first.
func (r Resolved) configOrigins(counts func(addonv1.AddOnDeploymentConfigSpec) bool) (origins []origin.Origin) {
	for _, config := range slices.Backward(r.chain) {
		if counts == nil || counts(config.Spec) {
			origins = append(origins, origin.Of(origin.Config, config))
		}
	}
	return origins
}
