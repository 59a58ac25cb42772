package plan

import (
	"slices"

	"github.com/berth-addon/berth/internal/redact"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// Secrets returns the values that may be shown nowhere but in the works: those that the addon has, had when it
// was last healthy, and is to have. intent may be nil. It unpacks records, so call it only with a text to hide.
func (s Snapshot) Secrets(intent *Intent) redact.Set {
	return redact.Set{}.With(slices.Concat(s.heldSecrets(), s.sourceSecrets(), s.heldSensitive(), intent.secrets())...).
		WithParts(redact.Texts(s.supplied())...).And(s.hubSecrets().All)
}

// quote hides the secrets in a text of the cluster's, the chart's or the hub's. It must come before any shortening.
// Berth's own sentences do not go through it, since a Secret may hold such a word as the addon's name.
func (in installation) quote(text string) string {
	if text == "" {
		return ""
	}
	return in.Secrets(in.intent).Hide(text)
}

// quoteCause does so for the parts of a cause that are quoted, and then cuts the detail to what a state can store.
func (in installation) quoteCause(cause stored.Cause) stored.Cause {
	cause.Detail, cause.Images = shortened(in.quote(cause.Detail), 600), in.quote(cause.Images)
	return cause
}

// quoteUnrendered is quote for a configuration that gave no objects. Only their names then tell which values were meant for a Secret.
func (s Snapshot) quoteUnrendered(text string) string {
	return s.Secrets(nil).With(redact.Suspects(s.supplied())...).Hide(text)
}

// supplied returns the definition's values and the variables, each of these under its name and the path that it sets.
func (s Snapshot) supplied() []any {
	found := []any{s.Addon.Values}
	for _, overlay := range s.Addon.Overlays {
		found = append(found, overlay.Values)
	}
	for _, config := range s.Configs {
		for _, variable := range config.Spec.CustomizedVariables {
			// A switch is no secret, even one called existingSecret.
			if variable.Value != "true" && variable.Value != "false" {
				found = append(found, map[string]any{variable.Name + " " + s.Addon.Variables[variable.Name]: variable.Value})
			}
		}
	}
	return found
}

// heldSecrets includes those of works that are being deleted, whose objects are still on the cluster.
func (s Snapshot) heldSecrets() (values []string) {
	for _, seen := range s.Works {
		if seen.Addon() != s.Addon.Name {
			continue
		}
		for _, entry := range seen.Entries {
			values = append(values, secretsIn(entry.ID, entry.Body())...)
		}
		values = append(values, stored.GeneratedTexts(seen.Annotations[stored.GeneratedKey])...)
		values = append(values, packedSecrets(seen.Annotations[stored.HooksKey])...)
		if state := seen.Records().State; state != nil {
			values = append(values, lookedUpSecrets(state.Progress.Answers)...)
		}
		if seen.Role() != work.Backup {
			values = append(values, packedSecrets(seen.Annotations[stored.BackupKey])...)
		}
	}
	return append(values, packedSecrets(s.joinedPieces())...)
}

// sourceSecrets are those of plain manifests, which are known without a render.
func (s Snapshot) sourceSecrets() (values []string) {
	if s.Addon.Content != nil {
		for _, obj := range s.Addon.Content.Manifests {
			values = append(values, redact.InObject(obj.Object)...)
		}
	}
	return values
}

func (i *Intent) secrets() (values []string) {
	if i == nil {
		return nil
	}
	items := slices.Clone(i.Items)
	if i.rendered != nil {
		values = append(stored.GeneratedTexts(string(i.rendered.known)), lookedUpSecrets(i.questions.packed)...)
		for _, h := range i.rendered.hooks {
			items = append(items, h.item)
		}
	}
	for _, item := range items {
		values = append(values, secretsIn(item.ID, item.Raw)...)
	}
	return values
}

func packedSecrets(packed string) (values []string) {
	manifests, _ := stored.UnpackManifests(packed) // A damaged record has nothing that could be quoted.
	for _, m := range manifests {
		values = append(values, secretsIn(m.ID, m.Raw)...)
	}
	return values
}

// secretsIn spares the other kinds from being copied and parsed.
func secretsIn[Body ~string | ~[]byte](id manifest.ID, body Body) []string {
	if id.Kind != "Secret" {
		return nil
	}
	return redact.InManifest([]byte(body))
}

func lookedUpSecrets(packed string) (values []string) {
	answers, _ := stored.UnpackAnswers(packed) // A damaged record gives the chart nothing.
	for _, answer := range answers {
		values = append(values, secretsIn(manifest.ID{Kind: answer.Kind}, answer.Object)...)
	}
	return values
}
