package plan

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth-addon/berth/internal/origin"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// Intent is a choice with the agent rendered for it.
type Intent struct {
	Choice
	// Items are its objects. The hooks of an install or an upgrade are among them, with the role work.Hook.
	Items []work.Item
	// Warnings are for the addon's author.
	Warnings []string

	wish     guard.Wish
	rendered *rendered
	// change is the way there, or nil when the works hold this release already.
	change *stored.Change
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
	r := choice.resolved
	extras, err := work.Encode(s.Addon.Name, r.Variant.Extras)
	// The render of an install shows whether anything has changed, and so which release this is.
	out := p.render(s, r, s.generated(r.From), 0)
	if err = cmp.Or(out.err, err); err != nil {
		return Intent{}, s.renderFailed(r, err)
	}
	to := r.To
	to.Revision, to.Release = out.Revision, releaseOf(s.Addon, r, out, extras)
	change := s.changeFor(r, to, out.items)
	if to.Release.Number = max(1, r.From.Release.Number); change != nil {
		to.Release.Number = change.Number
	}
	if to.Release.Number > 1 && out.ReadsRelease {
		if out = p.render(s, r, out.known, to.Release.Number); out.err != nil {
			return Intent{}, s.renderFailed(r, out.err)
		}
	}
	to.Claims, to.Generated, to.Expires, to.Release.Hooks = out.claims, string(out.Generated), out.Expires, len(out.hooks) > 0
	to.Upgraded = to.Release.Number > 1 || r.From.Upgraded && r.From.Namespace == to.Namespace
	choice.To = agentOf(to, slices.Concat(r.Notices, out.Notices))
	items := slices.DeleteFunc(slices.Concat(out.items, extras), func(item work.Item) bool { return !to.Upgraded && out.upgradeOnly[item.ID] })
	if running := r.From.Namespace; change.Failed() && running != to.Namespace {
		// A CRD's conversion webhook must be where the addon runs.
		r.To.Namespace = running
		items = withCRDsOf(items, p.render(s, r, out.known, to.Release.Number))
	}
	intent := Intent{Choice: choice, Items: items, Warnings: out.Warnings, wish: wishOf(s.Addon.Namespace, r.Settings, out), rendered: out, change: change}
	if t := s.claimsRenamed(intent); t != nil {
		return Intent{}, t
	}
	return intent, nil
}

func (p *Planner) render(s Snapshot, r resolve.Resolved, generated render.Generated, release int) *rendered {
	if r.Variant.Content == nil {
		return &rendered{}
	}
	return p.renders.get(render.Input{
		Definition: &s.Addon.Definition, Content: r.Variant.Content, Namespace: r.To.Namespace,
		Values: r.Variant.Values, Variables: r.Variant.Variables, Workloads: r.Settings,
		ClusterName: r.Cluster.Name, KubeVersion: r.Cluster.KubeVersion, OpenShift: r.Cluster.OpenShift, Generated: generated, Release: release,
	})
}

func (s Snapshot) renderFailed(r resolve.Resolved, err error) *Trouble {
	with := ""
	if r.Config != nil {
		with = " with " + origin.Of(origin.Config, r.Config).String()
	}
	return s.trouble(RenderFailed, fmt.Sprintf("cannot render %s%s: %v", s.Addon.Name, with, err), "")
}

// having returns the items of these roles.
func (i Intent) having(roles ...work.Role) []work.Item {
	return slices.DeleteFunc(slices.Clone(i.Items), func(item work.Item) bool { return !slices.Contains(roles, item.Role) })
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
