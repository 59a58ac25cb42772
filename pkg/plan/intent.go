package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// Intent is a choice with the agent rendered for it.
type Intent struct {
	Choice
	Items []work.Item
	// Warnings are for the addon's author.
	Warnings []string

	wish guard.Wish
}

// Intend chooses, and renders the agent. The snapshot must have an MCA.
func (p *Planner) Intend(s Snapshot) (Intent, *Trouble) {
	choice, t := Choose(s)
	if t != nil {
		return Intent{}, t
	}
	if s.SourceErr != nil {
		return Intent{}, s.trouble(SourceUnavailable, s.SourceErr.Error(), "Berth keeps trying.")
	}
	r, out := choice.resolved, &rendered{}
	if r.Variant.Content != nil {
		out = p.renders.get(render.Input{
			Definition: &s.Addon.Definition, Content: r.Variant.Content, Namespace: r.To.Namespace,
			Values: r.Variant.Values, Variables: r.Variant.Variables, Workloads: r.Settings,
			ClusterName: r.Cluster.Name, KubeVersion: r.Cluster.KubeVersion, OpenShift: r.Cluster.OpenShift, Generated: render.Generated(r.From.Generated),
		})
	}
	if out.err != nil {
		with := ""
		if r.Config != nil {
			with = " with " + origin.Of(origin.Config, r.Config).String()
		}
		return Intent{}, s.trouble(RenderFailed, fmt.Sprintf("cannot render %s%s: %v", s.Addon.Name, with, out.err), "")
	}
	extras, err := work.Encode(s.Addon.Name, r.Variant.Extras)
	if err != nil {
		return Intent{}, s.trouble(RenderFailed, err.Error(), "")
	}
	to := r.To
	to.Claims, to.Revision, to.Generated, to.Expires = out.claims, out.Revision, string(out.Generated), out.Expires
	to.Upgraded = r.From.Namespace == to.Namespace && (r.From.Upgraded || r.From.Revision != "" && r.From.Revision != to.Revision)
	choice.To = agentOf(to, slices.Concat(r.Notices, out.Notices))
	items := slices.DeleteFunc(slices.Concat(out.items, extras), func(item work.Item) bool { return !to.Upgraded && out.upgradeOnly[item.ID] })
	return Intent{Choice: choice, Items: items, Warnings: out.Warnings, wish: wishOf(s.Addon.Namespace, r.Settings, out)}, nil
}

func wishOf(defined addon.Namespaces, settings render.Workloads, out *rendered) guard.Wish {
	wish := guard.Wish{
		OwnLabels: labels.Merge(out.NamespaceLabels, defined.Labels), OwnAnnotations: labels.Merge(out.NamespaceAnnotations, defined.Annotations),
		NodePlacement: settings.NodePlacement, Registries: settings.Registries, Proxy: settings.Proxy, Conversions: out.conversions,
	}
	wish.Proxy.CABundle = nil // The cleanup Job trusts only the cluster's own CA.
	if out.pullSecret {
		// The klusterlet copies the pull secret into namespaces with this label.
		wish.Labels = map[string]string{"addon.open-cluster-management.io/namespace": "true"}
	}
	return wish
}
