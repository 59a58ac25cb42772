package plan

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/installns"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// Choice is where a settled configuration puts the agent.
type Choice struct {
	// Config is nil when the addon has none.
	Config *addonv1.AddOnDeploymentConfig
	// Answer is the namespace that the configuration asks for.
	Answer installns.Answer
	// From is the agent as it is now; its namespace is empty before the first install. To is as it
	// will be, and differs from Answer when the move is held or the namespace is fixed.
	From, To Agent
	Policy   Policy

	hashes  string
	variant addon.Variant
}

// Intent is a choice with the agent rendered for it.
type Intent struct {
	Choice
	Items []work.Item
	// Warnings are for the addon's author.
	Warnings []string

	wish guard.Wish
}

// Choose settles the configuration and picks the namespace. The snapshot must have an MCA.
func Choose(s Snapshot) (Choice, *Trouble) {
	config, t := s.settle()
	if t != nil {
		return Choice{}, t
	}
	c := Choice{Config: config.config, hashes: config.hashes}
	var err error
	if c.Policy, err = s.policy(c.Config); err != nil {
		return Choice{}, s.invalid(ConfigInvalid, err)
	}
	c.Answer, err = installns.Resolve(installns.Question{
		Namespaces: s.Addon.Namespace, Config: c.Config, Annotations: s.MCA.Annotations,
		Running: s.whereabouts(installns.CRDDefault).Namespace,
	})
	if err != nil {
		return Choice{}, s.invalid(ConfigInvalid, err)
	}
	c.variant, err = s.Addon.VariantFor(addon.Target{Cluster: s.facts(), Annotations: s.MCA.Annotations, Config: c.spec(), ConfigMaps: s.ConfigMaps})
	if err != nil {
		return Choice{}, s.invalid(ConfigInvalid, err)
	}
	c.From = s.whereabouts(c.Answer.Namespace)
	c.To = s.destination(c)
	c.To.Notices = slices.Concat(c.To.Notices, config.notices, c.variant.Notices)
	if host := s.MCA.Annotations[addonv1.HostingClusterNameAnnotationKey]; host != "" {
		c.To.Notices = append(c.To.Notices, fmt.Sprintf("Hosted mode is not supported: the agent runs on this cluster, not on %s.", host))
	}
	return c, nil
}

func (c Choice) spec() addonv1.AddOnDeploymentConfigSpec {
	if c.Config == nil {
		return addonv1.AddOnDeploymentConfigSpec{}
	}
	return c.Config.Spec
}

func (s Snapshot) destination(c Choice) Agent {
	if fixed := c.variant.FixedNamespace; fixed != "" {
		to := Agent{Namespace: fixed, Fixed: true, Why: "which its deploy type fixes"}
		if c.Answer.Source != installns.FromDefault && c.Answer.Namespace != fixed {
			to.Notices = []string{fmt.Sprintf("Namespace %s, %s, is not applied with this deploy type.", c.Answer.Namespace, c.Answer.Message)}
		}
		return to
	}
	if hold := s.hold(c.From, c.Answer.Namespace); hold != "" {
		return Agent{Namespace: c.From.Namespace, Why: "where it already ran", Hold: hold, Notices: []string{hold.notice(c.Answer.Namespace)}}
	}
	return Agent{Namespace: c.Answer.Namespace, Why: c.Answer.Message}
}

// Intend chooses, and renders the agent. The snapshot must have an MCA.
func (p *Planner) Intend(s Snapshot) (Intent, *Trouble) {
	choice, t := Choose(s)
	if t != nil {
		return Intent{}, t
	}
	if s.SourceErr != nil {
		return Intent{}, trouble(SourceUnavailable, "%s%s Berth keeps trying.", sentence(s.SourceErr.Error()), s.effect())
	}
	spec := choice.spec()
	mirrors, err := clusterMirrors(s.ManagedCluster)
	if err != nil {
		return Intent{}, s.invalid(ConfigInvalid, err)
	}
	workloads := render.Workloads{
		NodePlacement: spec.NodePlacement, Registries: slices.Concat(mirrors, spec.Registries),
		Resources: spec.ResourceRequirements, Proxy: spec.ProxyConfig,
	}
	intent := Intent{Choice: choice, wish: guard.Wish{NodePlacement: spec.NodePlacement, Registries: workloads.Registries, Proxy: spec.ProxyConfig}}
	intent.wish.Proxy.CABundle = nil // The cleanup Job trusts only the cluster's own CA.
	if choice.variant.Content != nil {
		facts := s.facts()
		rendered := p.renders.get(render.Input{
			Definition: &s.Addon.Definition, Content: choice.variant.Content, Namespace: choice.To.Namespace,
			Values: choice.variant.Values, Variables: choice.variant.Variables, Workloads: workloads,
			ClusterName: facts.Name, KubeVersion: facts.KubeVersion, OpenShift: facts.OpenShift, Generated: choice.From.generated,
		})
		if rendered.err != nil {
			return Intent{}, s.invalid(RenderFailed, fmt.Errorf("cannot render %s%s: %w", s.Addon.Name, choice.with(), rendered.err))
		}
		intent.take(rendered)
	}
	intent.wish.OwnLabels = labels.Merge(intent.wish.OwnLabels, s.Addon.Namespace.Labels)
	intent.wish.OwnAnnotations = labels.Merge(intent.wish.OwnAnnotations, s.Addon.Namespace.Annotations)
	extras, err := work.Encode(s.Addon.Name, choice.variant.Extras)
	if err != nil {
		return Intent{}, s.invalid(RenderFailed, err)
	}
	intent.Items = append(intent.Items, extras...)
	return intent, nil
}

func (c Choice) with() string {
	if c.Config == nil {
		return ""
	}
	return " with " + describe(addonv1.ConfigReferent{Namespace: c.Config.Namespace, Name: c.Config.Name})
}

func (i *Intent) take(r *rendered) {
	from, to := i.From, &i.To
	to.Claims, to.Revision, to.generated, to.Expires = r.claims, r.Revision, r.Generated, r.Expires
	to.Upgraded = from.Namespace == to.Namespace && (from.Upgraded || from.Revision != "" && from.Revision != to.Revision)
	to.Notices = append(to.Notices, r.Notices...)
	i.Warnings = r.Warnings
	i.Items = slices.DeleteFunc(slices.Clone(r.items), func(item work.Item) bool { return !to.Upgraded && r.upgradeOnly[item.ID] })
	i.wish.OwnLabels, i.wish.OwnAnnotations, i.wish.Conversions = r.NamespaceLabels, r.NamespaceAnnotations, r.conversions
	if r.pullSecret {
		// The klusterlet copies the pull secret into namespaces with this label.
		i.wish.Labels = map[string]string{"addon.open-cluster-management.io/namespace": "true"}
	}
}

// clusterMirrors reads the cluster's own mirrors, which a config's override.
func clusterMirrors(cluster *clusterv1.ManagedCluster) ([]addonv1.ImageMirror, error) {
	text := cluster.Annotations[clusterv1.ClusterImageRegistriesAnnotationKey]
	if text == "" {
		return nil, nil
	}
	var parsed struct {
		Registries []addonv1.ImageMirror `json:"registries"`
	}
	if err := json.Unmarshal([]byte(text), &parsed); err != nil {
		return nil, fmt.Errorf(`the annotation %s of ManagedCluster %s cannot be read (%w); write it as {"registries":[{"source":"...","mirror":"..."}]}`,
			clusterv1.ClusterImageRegistriesAnnotationKey, cluster.Name, err)
	}
	return parsed.Registries, nil
}

func (s Snapshot) invalid(reason Reason, err error) *Trouble {
	return &Trouble{Reason: reason, Message: sentence(err.Error()) + s.effect()}
}

// sentence makes an error's text, which may quote a whole template, fit to show.
func sentence(text string) string {
	const longest = 2000
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "")
	}
	if text != "" && 'a' <= text[0] && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimRight(text, ". \n") + "."
}
