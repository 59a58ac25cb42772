package plan

import (
	"slices"
	"time"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

// generated adds the values that the earlier works of a change keep until the state has them. A CRD may hold a CA that the
// chart made, and an object's name a random text. With new ones on every pass, neither the look nor the CRDs would ever be done.
func (s Snapshot) generated(state stored.State) render.Generated {
	known := state.Generated
	for _, seen := range living(slices.Concat(s.own(work.CRDs), s.own(work.Look))) {
		if pending := seen.Annotations[stored.GeneratedKey]; pending != "" {
			if merged, err := stored.MergeGenerated(known, pending); err == nil {
				known = merged
			}
		}
	}
	return render.Generated(known)
}

// notePending has a work keep the generated values that the state lacks.
func (in installation) notePending(desired work.Desired) {
	if in.intent != nil && in.intent.rendered.known != "" && string(in.intent.rendered.known) != in.was.Generated {
		desired.Annotations[stored.GeneratedKey] = string(in.intent.rendered.known)
	}
}

// recovered renders again if the cluster, or the works, have other values in the generated fields.
func (p *renderPass) recovered(s Snapshot, r resolve.Resolved, input render.Input, out *rendered) *rendered {
	if len(out.Fields) == 0 || out.Revision == r.From.Revision && s.lookWork() == nil {
		return out
	}
	input, differs := out.again(input), false
	q := s.inquiry(r.From, r.To.Namespace, out)
	for _, item := range out.items {
		texts, held := q.texts(item)
		for _, field := range out.Fields {
			if text, found := texts[field.Path]; found && field.Object == item.ID {
				input.Existing = append(input.Existing, render.Field{Object: item.ID, Path: field.Path, Text: text, Held: held})
				differs = differs || text != field.Text
			}
		}
	}
	if !differs {
		return out
	}
	return p.render(input)
}

// texts returns what an object has now in its generated fields, by path, and whether that comes from a work.
func (q inquiry) texts(item work.Item) (texts map[string]string, held bool) {
	paths := q.rendered.generatedPaths(item.ID)
	seen, entry := q.holding(item.ID)
	switch {
	case len(paths) == 0:
		return nil, false
	case seen == nil:
		return q.clear(item).Texts(paths), false
	case q.state.Generated == "" && !seen.Inherited():
		// Someone has removed the record, to have the values made anew.
		return nil, true
	}
	texts = map[string]string{}
	for _, path := range paths {
		if text, found := render.TextAt(entry.Object(), path); found && text != "" {
			texts[path] = text
		}
	}
	return texts, true
}

func (r *rendered) generatedPaths(id manifest.ID) (paths []string) {
	for _, field := range slices.Concat(r.Fields, r.Fresh) {
		if field.Object == id && !slices.Contains(paths, field.Path) {
			paths = append(paths, field.Path)
		}
	}
	return paths
}

// renewed signs the certificates again that are due.
func (p *renderPass) renewed(input render.Input, out *rendered, now time.Time) *rendered {
	if out.err != nil || out.RenewAt.IsZero() || now.Before(out.RenewAt) {
		return out
	}
	input = out.again(input)
	input.Renew = now.UTC().Truncate(time.Second)
	return p.render(input)
}
