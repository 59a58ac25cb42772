package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/berth-addon/berth/internal/generated"
	"github.com/berth-addon/berth/internal/steady"
)

// freshFields returns the fields that show one of Input.Fresh, and those of Secrets that a chart derives from one.
func freshFields(in Input, out Output) (fields []Field) {
	if len(in.Fresh) == 0 {
		return nil
	}
	varied := variedTexts(in, out)
	for _, now := range textsIn(out) {
		other, compared := varied[now.Field]
		if len(steady.Fresh(in.Fresh).In(now.Text)) > 0 || compared && other != now.Text && now.Object.GroupKind() == secretKind {
			fields = append(fields, Field{Object: now.Object, Path: now.Path, Text: now.Text})
		}
	}
	return fields
}

// variedTexts renders a chart with another first letter in each of those values. It is empty if the chart refuses that.
func variedTexts(in Input, out Output) map[generated.Field]string {
	swaps, texts := steady.Swaps{}, map[generated.Field]string{}
	for _, text := range slices.DeleteFunc(slices.Clone(in.Fresh), steady.IsKeyMaterial) {
		if swaps[text] = "a" + text[1:]; text[0] == 'a' {
			swaps[text] = "b" + text[1:]
		}
	}
	if in.Content.Chart == nil || len(swaps) == 0 {
		return nil
	}
	in.Definition, in.Generated = new(*in.Definition), out.Generated
	in.Definition.Values = swaps.Map(in.Definition.Values)
	other, _, _ := render(in, &trail{}) // A render that fails has no objects.
	for _, now := range textsIn(other) {
		texts[now.Field] = now.Text
	}
	return texts
}

func textsIn(out Output) []generated.Existing {
	var objs []*unstructured.Unstructured
	for _, obj := range out.Objects {
		if !runsToCompletion(obj.Unstructured) && obj.GetKind() != "CustomResourceDefinition" {
			objs = append(objs, obj.Unstructured)
		}
	}
	return generated.Texts(objs)
}
