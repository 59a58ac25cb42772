package sandbox

import (
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/render"
)

// packedOutput is a render.Output on its way back. The JSON of an addon.Object is only that of its body,
// and gob cannot carry a body, so each takes its part.
type packedOutput struct {
	Rest   render.Output
	Bodies [][]byte
}

func objectsOf(out *render.Output) (objs []*addon.Object) {
	for i := range out.Objects {
		objs = append(objs, &out.Objects[i])
	}
	for i := range out.Hooks {
		objs = append(objs, &out.Hooks[i].Object)
	}
	return objs
}

func packOutput(out render.Output) (packedOutput, error) {
	out.Objects, out.Hooks = slices.Clone(out.Objects), slices.Clone(out.Hooks)
	var bodies []*unstructured.Unstructured
	for _, obj := range objectsOf(&out) {
		bodies, obj.Unstructured = append(bodies, obj.Unstructured), nil
	}
	packed, err := packObjects(bodies)
	return packedOutput{Rest: out, Bodies: packed}, err
}

func (p packedOutput) unpack() (render.Output, error) {
	bodies, err := unpackObjects(p.Bodies)
	if err != nil {
		return render.Output{}, err
	}
	for i, obj := range objectsOf(&p.Rest) {
		obj.Unstructured = bodies[i]
	}
	return p.Rest, nil
}

func packObjects(objs []*unstructured.Unstructured) (bodies [][]byte, err error) {
	bodies = make([][]byte, len(objs))
	for i, obj := range objs {
		if bodies[i], err = json.Marshal(obj.Object); err != nil {
			return nil, fmt.Errorf("%s: %w", manifest.IDOf(obj), err)
		}
	}
	return bodies, nil
}

func unpackObjects(bodies [][]byte) ([]*unstructured.Unstructured, error) {
	objs := make([]*unstructured.Unstructured, len(bodies))
	for i, body := range bodies {
		objs[i] = &unstructured.Unstructured{}
		if err := utiljson.Unmarshal(body, &objs[i].Object); err != nil {
			return nil, fmt.Errorf("decode an object of a render: %w", err)
		}
	}
	return objs, nil
}
