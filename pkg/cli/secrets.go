package cli

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/redact"
	"github.com/berth-addon/berth/internal/sandbox"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/check"
	"github.com/berth-addon/berth/pkg/render"
)

func secretsOf(objs []*unstructured.Unstructured) redact.Set {
	var values []string
	for _, obj := range objs {
		values = append(values, redact.InObject(obj.Object)...)
	}
	return redact.Set{}.With(values...)
}

// withoutSecrets hides what a template's error or a doubt about a field has quoted.
func withoutSecrets(a *addon.Addon, findings []check.Finding) []check.Finding {
	shown := make([]check.Finding, len(findings))
	if len(findings) == 0 {
		return shown
	}
	secrets := renderedSecrets(a)
	for i, finding := range findings {
		quoted := secrets
		if finding.Object == "addon "+a.Name {
			// A render has failed, so only their names tell which values were meant for a Secret.
			quoted = secrets.With(redact.Suspects(supplied(a))...)
		}
		shown[i], shown[i].Message = finding, quoted.Hide(finding.Message)
	}
	return shown
}

func renderedSecrets(a *addon.Addon) redact.Set {
	out, _ := sandbox.ForCommand().Render(render.Input{Definition: &a.Definition, Content: a.Content, Namespace: a.Namespace.Default, ClusterName: "cluster1", Layers: render.StandIns(a)}) // Its error is a finding.
	var objs []*unstructured.Unstructured
	for _, obj := range out.Objects {
		objs = append(objs, obj.Unstructured)
	}
	for _, hook := range out.Hooks {
		objs = append(objs, hook.Unstructured)
	}
	return secretsOf(append(objs, a.Content.Manifests...)).WithParts(redact.Texts(supplied(a))...)
}

// supplied returns the definition's values and those of its overlays.
func supplied(a *addon.Addon) []any {
	documents := []any{a.Values}
	for _, overlay := range a.Overlays {
		documents = append(documents, overlay.Values)
	}
	return documents
}
