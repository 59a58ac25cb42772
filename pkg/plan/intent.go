package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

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
	change    *stored.Change
	questions questions
	adoption  adoption
	// unfinished comes with the trouble of a render that did not run to its end.
	unfinished render.UnfinishedError
}

// Intend chooses, and renders the agent. The snapshot must have an MCA. It has no time, and so renews no certificate.
func (p *Planner) Intend(s Snapshot) (Intent, *Trouble) {
	return p.intend(s, time.Time{})
}

// intend returns the chart's questions even with a trouble, since a chart may fail for want of an answer.
func (p *renderPass) intend(s Snapshot, now time.Time) (Intent, *Trouble) {
	choice, t := Choose(s)
	if t != nil {
		return Intent{}, t
	}
	if s.SourceErr != nil {
		return Intent{}, s.trouble(SourceUnavailable, s.SourceErr.Error(), "Berth keeps trying.")
	}
	if s.CodeErr != nil {
		return Intent{}, s.trouble(CodeFailed, fmt.Sprintf("cannot compute %s: %s", s.Addon.Name, s.quoteUnrendered(s.CodeErr.Error())), "Berth keeps trying.")
	}
	r := choice.resolved
	extras, err := work.Encode(s.Addon.Name, r.Variant.Extras)
	release := withLayers(releaseOf(s.Addon, r, extras), r.Layers.Values)
	// The render of an install shows whether anything has changed, and so which release this is.
	input, out, asked := p.answered(s, r, s.inputOf(r), release.Input)
	if out = p.renewed(input, p.recovered(s, r, input, out), now); cmp.Or(out.err, err) != nil {
		return Intent{questions: asked}, cmp.Or(asked.open, s.renderFailed(r, cmp.Or(out.err, err)))
	}
	to := r.To
	to.Revision, to.Release, to.Release.Output = out.Revision, release, outputOf(out, extras)
	to.Release.Version = out.version
	adopted := s.inquiry(r.From, to.Namespace, out).adoption(slices.Concat(out.items, extras))
	change := s.changeFor(r, to, out.items, adopted.running)
	if to.Release.Number = max(1, r.From.Release.Number); change != nil {
		to.Release.Number = change.Number
	}
	if input = out.again(input); to.Release.Number > 1 && out.ReadsRelease {
		input.Release = to.Release.Number
		if out = p.render(input); out.err != nil {
			return Intent{questions: asked}, cmp.Or(asked.open, s.renderFailed(r, out.err))
		}
	}
	to.Claims, to.Generated, to.Expires, to.Release.Hooks = out.claims, string(out.Generated), out.Expires, len(out.hooks) > 0
	to.Upgraded = to.Release.Number > 1 || r.From.Upgraded && r.From.Namespace == to.Namespace
	to.Sensitive = out.sensitive(s)
	choice.To = agentOf(to, s.concealAll(slices.Concat(r.Notices, out.Notices, asked.notices(s, input, out))))
	items := slices.DeleteFunc(slices.Concat(out.items, extras), func(item work.Item) bool { return !to.Upgraded && out.upgradeOnly[item.ID] })
	if running := r.From.Namespace; change.Failed() && running != to.Namespace {
		// A CRD's conversion webhook must be where the addon runs.
		input = out.again(input)
		input.Namespace = running
		items = withCRDsOf(items, p.render(input))
	}
	intent := Intent{
		Choice: choice, Items: items, Warnings: s.concealAll(out.Warnings), wish: wishOf(s.Addon.Namespace, r.Settings, out),
		rendered: out, change: change, questions: asked, adoption: adopted,
	}
	if t := s.claimsRenamed(intent); t != nil {
		return Intent{questions: asked}, cmp.Or(asked.open, t)
	}
	return intent, nil
}

func (s Snapshot) inputOf(r resolve.Resolved) render.Input {
	if r.Variant.Configured {
		r.Settings = render.Workloads{}
	}
	return render.Input{
		Definition: &s.Addon.Definition, Content: r.Variant.Content, Namespace: r.To.Namespace,
		Values: r.Variant.Values, Layers: r.Layers.Values, Variables: r.Variant.Variables, Workloads: r.Settings,
		ClusterName: r.Cluster.Name, KubeVersion: r.Cluster.KubeVersion, OpenShift: r.Cluster.OpenShift, Generated: s.generated(r.From),
		Fresh: s.Addon.Fresh,
	}
}

func (s Snapshot) renderFailed(r resolve.Resolved, err error) *Trouble {
	with := ""
	if r.Config != nil {
		with = " with " + origin.Of(origin.Config, r.Config).String()
	}
	return s.trouble(RenderFailed, fmt.Sprintf("cannot render %s%s: %s", s.Addon.Name, with, s.quoteUnrendered(err.Error())), "")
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
