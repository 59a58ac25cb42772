package plan

import (
	"maps"
	"regexp"
	"slices"

	"github.com/berth-addon/berth/internal/look"
	"github.com/berth-addon/berth/internal/steady"
	"github.com/berth-addon/berth/pkg/render"
	"github.com/berth-addon/berth/pkg/work"
)

var byPosition = regexp.MustCompile(`\[\d+\]$`)

// Earlier returns, for those of the addon's Fresh texts that Berth has yet to deliver, what the cluster or the works
// have in their place. The caller puts that into the addon, before it plans.
func (p *Planner) Earlier(s Snapshot) map[string]string {
	if len(s.Addon.Fresh) == 0 {
		return nil
	}
	intent, t := p.Intend(s)
	if t != nil || intent.change == nil && s.lookWork() == nil {
		return nil
	}
	q := s.inquiry(intent.resolved.From, intent.To.Namespace, intent.rendered)
	found, shown, inUse := q.counterparts()
	// A certificate is of no use without its key, nor a CA without what it has signed.
	torn := slices.ContainsFunc(shown, func(text string) bool { return steady.IsKeyMaterial(text) && found[text] == "" })
	maps.DeleteFunc(found, func(text, earlier string) bool {
		return earlier == "" || earlier == text || slices.Contains(inUse, text) || torn && steady.IsKeyMaterial(text)
	})
	return found
}

// counterparts also returns the texts that the objects show, and those that Berth has delivered. A Secret has the last word.
func (q inquiry) counterparts() (found map[string]string, shown, inUse []string) {
	fresh, found := steady.Fresh(q.Addon.Fresh), map[string]string{}
	for _, item := range q.rendered.items {
		fields := q.rendered.freshFields(item)
		if len(fields) == 0 {
			continue
		}
		seen, entry := q.holding(item.ID)
		var texts map[string]string
		if seen == nil {
			texts = q.clear(item).Texts(q.rendered.generatedPaths(item.ID))
		} else {
			texts = textsAt(entry, fields)
		}
		for _, field := range fields {
			for _, text := range fresh.In(field.Text) {
				switch earlier := fresh.Counterpart(text, field.Text, texts[field.Path]); {
				case seen != nil && steady.IsChecksum(field.Path):
				case byPosition.MatchString(field.Path) && len(earlier) != len(text) && !steady.IsKeyMaterial(text):
					// Another item may have been there.
				case seen != nil && !seen.Inherited() && earlier == text:
					inUse = append(inUse, text)
				case seen != nil && !seen.Inherited() && steady.IsKeyMaterial(text):
					// It is being renewed.
				case earlier != "" && (found[text] == "" || item.ID.Kind == "Secret" && earlier != text):
					found[text] = earlier
				}
				shown = append(shown, text)
			}
		}
	}
	return found, shown, inUse
}

func (r *rendered) freshFields(item work.Item) []render.Field {
	return slices.DeleteFunc(slices.Clone(r.Fresh), func(field render.Field) bool { return field.Object != item.ID })
}

func textsAt(entry work.Entry, fields []render.Field) map[string]string {
	texts := map[string]string{}
	if entry.Body() != "" {
		for _, field := range fields {
			texts[field.Path], _ = render.TextAt(entry.Object(), field.Path)
		}
	}
	return texts
}

// sparing stops a write that would replace such a text.
func (q inquiry) sparing(item work.Item, c clearance) clearance {
	fields := q.rendered.freshFields(item)
	if len(fields) == 0 || !c.verdict.Writes() || item.CreateOnly() {
		return c
	}
	texts := c.Texts(q.rendered.generatedPaths(item.ID))
	if seen, entry := q.holding(item.ID); seen != nil && seen.Inherited() {
		texts = textsAt(entry, fields)
	}
	fresh := steady.Fresh(q.Addon.Fresh)
	// Certificates are made anew from time to time, with their keys. One that outlived an installation was meant to.
	renewable := (!item.Orphan || q.deployed()) && slices.ContainsFunc(fields, func(field render.Field) bool {
		return slices.ContainsFunc(fresh.In(field.Text), steady.HasCertificate)
	})
	for _, field := range fields {
		ours, theirs := fresh.In(field.Text), texts[field.Path]
		lacked := slices.DeleteFunc(slices.Clone(ours), func(text string) bool {
			return slices.Contains(fresh.In(theirs), text) || renewable && steady.IsKeyMaterial(text)
		})
		if theirs != "" && theirs != field.Text && !steady.IsChecksum(field.Path) && (len(ours) == 0 || len(lacked) > 0) {
			c.verdict, c.trouble = look.Stop, trouble(ObjectConflict, "%s has a value at %s that the addon's code makes anew, and that Berth cannot carry over. "+
				"Have the code give that value, or save the object and remove it to get a new one.", item.ID, field.Path)
			break
		}
	}
	return c
}
