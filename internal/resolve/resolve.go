// Package resolve decides what one cluster should run, and says where each part of that came from.
package resolve

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
)

// Input is the part of a snapshot that says what is wanted. Only the MCA has to exist.
type Input struct {
	Cluster        string
	Addon          *addon.Addon
	Definition     Assignment
	MCA            *addonv1.ManagedClusterAddOn
	CMA            *addonv1.ClusterManagementAddOn
	ManagedCluster *clusterv1.ManagedCluster
	Configs        map[addonv1.ConfigReferent]Config
	OwnConfigs     map[addonv1.AddOnConfig]OwnConfig
	ConfigMaps     []*corev1.ConfigMap
	Sources        Sources
	Dependencies   Dependencies
	// Running holds the state of each agent work. Halfway through a move they differ.
	Running []stored.State
	// Data names the objects in those works that hold data, or may own some.
	Data func() []manifest.ID
}

// Resolved is what the cluster should run.
type Resolved struct {
	// Config is nil when the addon has none. Hashes is the annotation by which OCM's rollouts see that a work holds it.
	Config *addonv1.AddOnDeploymentConfig
	Hashes string
	// Answer is the namespace that the configuration asks for.
	Answer installns.Answer
	// From is the agent as it is now. To differs from Answer when the move is held or the namespace is fixed.
	From, To stored.State

	Cluster  addon.Cluster
	Variant  addon.Variant
	Layers   Layers
	Settings render.Workloads
	Policy   addon.CleanupPolicy
	Origins  Origins
	// Notices name the settings that cannot apply.
	Notices []string

	// chain holds Config and then its bases.
	chain []*addonv1.AddOnDeploymentConfig
}

// Origins says where each part came from, the weakest first. That of the namespace is part of the state.
type Origins struct {
	Content, Policy  origin.Origin
	Values, Settings []origin.Origin
}

// Resolve settles the configuration, and picks the content, the values, the namespace and the settings.
func Resolve(in Input) (Resolved, *Problem) {
	in.MCA = in.Definition.Apply(in.MCA)
	r, problem := in.settle()
	if problem != nil {
		return Resolved{}, problem
	}
	if r.chain, problem = in.chainOf(r.Config); problem != nil {
		return Resolved{}, problem
	}
	for _, step := range []func(Input, Resolved) (Resolved, error){withPolicy, withContent, withNamespace, withSettings} {
		var err error
		if r, err = step(in, r); err != nil {
			return Resolved{}, &Problem{Reason: ConfigInvalid, What: err.Error()}
		}
	}
	if host := in.MCA.Annotations[addonv1.HostingClusterNameAnnotationKey]; host != "" {
		r.Notices = append(r.Notices, fmt.Sprintf("Hosted mode is not supported: the addon runs on this cluster, not on %s.", host))
	}
	// What someone has to correct is told before what passes by itself.
	layers, problem := in.layers()
	if problem = cmp.Or(in.checkDependencies(), problem, in.awaitDependencies(r)); problem != nil {
		return Resolved{}, problem
	}
	return r.withLayers(layers), nil
}

// Spec returns the config's over those of its bases, or an empty one.
func (r Resolved) Spec() addonv1.AddOnDeploymentConfigSpec {
	if r.Config == nil {
		return addonv1.AddOnDeploymentConfigSpec{}
	}
	spec := r.Config.Spec
	for _, base := range r.Bases() {
		spec = extended(base.Spec, spec)
	}
	return spec
}

func isOpenShift(cluster *clusterv1.ManagedCluster) bool {
	return strings.EqualFold(cluster.Labels["vendor"], "OpenShift")
}

func withContent(in Input, r Resolved) (_ Resolved, err error) {
	if n := len(r.Spec().CustomizedVariables); n > render.MaxVariables {
		return r, fmt.Errorf("%s has %d variables, and the limit is %d; remove those that the addon does not use", origin.Of(origin.Config, r.Config), n, render.MaxVariables)
	}
	r.Cluster = addon.Cluster{
		Name: in.Cluster, KubeVersion: in.ManagedCluster.Status.Version.Kubernetes, OpenShift: isOpenShift(in.ManagedCluster),
	}
	r.Variant, err = in.Addon.VariantFor(addon.Target{Cluster: r.Cluster, Annotations: in.MCA.Annotations, Config: r.Spec(), ConfigMaps: in.ConfigMaps})
	r.Notices = append(r.Notices, r.Variant.Notices...)
	r.Origins.Content, r.Origins.Values = origin.Origin{Kind: origin.Definition}, []origin.Origin{{Kind: origin.Definition}}
	if r.Variant.Content != in.Addon.Content {
		r.Origins.Content = origin.Of(origin.Addon, in.MCA)
	}
	r.Origins.Values = append(r.Origins.Values, r.configOrigins(func(spec addonv1.AddOnDeploymentConfigSpec) bool { return len(spec.CustomizedVariables) > 0 })...)
	return r, err
}

// withSettings puts the config's mirrors after the cluster's own, so that they win.
func withSettings(in Input, r Resolved) (Resolved, error) {
	var own struct {
		Registries []addonv1.ImageMirror `json:"registries"`
	}
	if text := in.ManagedCluster.Annotations[clusterv1.ClusterImageRegistriesAnnotationKey]; text != "" {
		if err := json.Unmarshal([]byte(text), &own); err != nil {
			return r, fmt.Errorf(`the annotation %s of ManagedCluster %s cannot be read (%w); write it as {"registries":[{"source":"...","mirror":"..."}]}`,
				clusterv1.ClusterImageRegistriesAnnotationKey, in.ManagedCluster.Name, err)
		}
		r.Origins.Settings = append(r.Origins.Settings, origin.Of(origin.Cluster, in.ManagedCluster))
	}
	r.Origins.Settings = append(r.Origins.Settings, r.configOrigins(nil)...)
	spec := r.Spec()
	r.Settings = render.Workloads{
		NodePlacement: spec.NodePlacement, Registries: slices.Concat(own.Registries, spec.Registries), Resources: spec.ResourceRequirements, Proxy: spec.ProxyConfig,
	}
	if in.Addon.Conventions == addon.AddOnTemplate {
		r.Settings = asTemplate(r.Settings, spec)
	}
	return r, nil
}
