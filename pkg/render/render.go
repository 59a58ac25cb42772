package render

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/berth-addon/berth/internal/generated"
	"github.com/berth-addon/berth/internal/stored"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
)

// Render returns the agent's objects for one namespace. It modifies nothing in its input, and is
// safe for concurrent use.
func Render(in Input) (Output, error) {
	out, _, err := Inspect(in)
	return out, err
}

// Inspect is Render, with a report of what happened on the way.
func Inspect(in Input) (Output, Report, error) {
	t := &trail{}
	out, report, err := render(in, t)
	if err != nil {
		return Output{}, Report{}, t.failure(in, blame(in, t, err))
	}
	t.complete(in, &out, &report)
	out.Fresh = freshFields(in, out)
	return out, report, nil
}

// run is one pass from the source to the finished objects.
type run struct {
	stage
	// verify is false when another run of the stage has checked the values.
	verify bool
	calls  *recorder
	asker  *asker

	out    Output
	report Report
	// crds are the objects that came from crds/ folders.
	crds []*unstructured.Unstructured
	// secrets are those that the templates gave.
	secrets  []*unstructured.Unstructured
	usedPins []stored.Pin
	// fields hold generated values.
	fields []generated.Field
}

func render(in Input, t *trail) (Output, Report, error) {
	if problems := validation.IsDNS1123Label(in.Namespace); len(problems) > 0 {
		return Output{}, Report{}, fmt.Errorf("%q is not a namespace's name: %s", in.Namespace, problems[0])
	}
	if err := in.Workloads.Validate(); err != nil {
		return Output{}, Report{}, err
	}
	install := stage{in: in, trail: t}
	install.in.Release = 0
	r, err := install.render()
	if err != nil {
		return Output{}, Report{}, err
	}
	if r.out.ReadsRelease = readsRelease(in); r.out.ReadsRelease && in.Release > 1 {
		return r.upgrade(in.Release)
	}
	return r.out, r.report, nil
}

func (r *run) render() error {
	objs, err := r.source()
	if err != nil {
		return err
	}
	if objs, err = r.adapt(objs); err != nil {
		return err
	}
	r.usedPins = generated.ApplyPins(r.pins, r.in.Namespace, objs)
	return r.finish(objs)
}

// source returns the objects as their author wrote them. They may be shared until relocation copies them.
func (r *run) source() ([]*unstructured.Unstructured, error) {
	if r.in.Content.Chart != nil {
		return r.chartObjects()
	}
	for _, variable := range r.in.Variables {
		r.out.Notices = append(r.out.Notices, fmt.Sprintf("Variable %s is not applied: plain manifests have no values.", variable.Name))
	}
	for _, layer := range r.in.Layers {
		r.out.Notices = append(r.out.Notices, fmt.Sprintf("The values of %s are not applied: plain manifests have none.", layer.Name))
	}
	return slices.Clone(r.in.Content.Manifests), nil
}

func (r *run) chartObjects() ([]*unstructured.Unstructured, error) {
	settings, err := bindSettings(r.in)
	if err != nil {
		return nil, err
	}
	rel, err := newRelease(r.in, settings)
	if err != nil {
		return nil, err
	}
	if r.verify {
		if r.report.UnfollowedRefs, err = rel.validate(); err != nil {
			return nil, err
		}
	}
	if r.crds, err = rel.crds(); err != nil {
		return nil, err
	}
	r.asker = r.newAsker()
	objs, err := rel.objects(r.calls.funcs(), r.asker)
	if err != nil {
		return nil, err
	}
	for i := 0; r.verify && i < len(settings); i++ {
		if err := r.verifyText(settings, i, objs); err != nil {
			return nil, err
		}
	}
	r.secrets = secretsOf(objs)
	return slices.Concat(r.crds, objs), nil
}

// adapt fits the objects to the namespace and to the cluster's settings.
func (r *run) adapt(objs []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	objs, r.report.SkippedHooks = skipHooks(objs)
	for _, obj := range objs {
		if err := validateObject(obj); err != nil {
			return nil, err
		}
	}
	objs, err := r.patch(r.relocate(objs))
	if err != nil {
		return nil, err
	}
	// A patch may have made a test of a Job.
	objs, patchedHooks := skipHooks(objs)
	r.report.SkippedHooks = append(r.report.SkippedHooks, patchedHooks...)
	if err := validateKinds(objs); err != nil {
		return nil, err
	}
	objs = r.out.takeNamespace(objs, r.in.Namespace)
	if !slices.ContainsFunc(objs, installed) {
		// Delivering nothing would uninstall the agent.
		return nil, errors.New("the source renders no object to install: check the values that enable its parts")
	}
	r.report.UnusedRules = unusedRules(r.in.Definition.Objects, objs)
	objs, notices, err := configureWorkloads(r.in, withCopies(r.in.Definition.Objects, objs))
	r.out.Notices = append(r.out.Notices, notices...)
	return objs, err
}

// finish makes the objects ready for delivery.
func (r *run) finish(objs []*unstructured.Unstructured) (err error) {
	turns, specs, treated := turnsOf(objs, r.crds), make([]hook, len(objs)), make([]addon.Object, len(objs))
	for i, obj := range objs {
		if specs[i] = hookOf(obj); specs[i].has(deleteEvents...) {
			r.report.DeleteHooks = append(r.report.DeleteHooks, describeHook(obj))
		}
		treated[i] = treat(r.in.Definition.Objects, obj)
		if err := r.fit(treated[i]); err != nil {
			return err
		}
	}
	markLifetimes(treated, specs)
	hooks := hooksOf(treated, specs)
	var objects []addon.Object
	var theirTurns []turn
	for i, obj := range treated {
		if specs[i].installed() {
			objects, theirTurns = append(objects, obj), append(theirTurns, turns[i])
		}
	}
	objects, r.report.Replaced = withoutReplaced(objects, theirTurns)
	if r.out.Revision, err = revisionOf(objects); err != nil {
		return err
	}
	numberHooks(treated)
	if r.out.HooksRevision, err = hooksRevisionOf(hooks); err != nil {
		return err
	}
	r.out.Hooks = hooks
	r.out.Objects, err = withoutDuplicates(objects)
	return err
}

func (r *run) fit(obj addon.Object) error {
	forced, err := fit(obj, r.in.Definition.DropCRDDescriptions)
	if forced {
		id := manifest.IDOf(obj.Unstructured)
		r.report.Trimmed = append(r.report.Trimmed, id)
		r.out.Notices = append(r.out.Notices, fmt.Sprintf("%s is installed without descriptions: with them it does not fit in a ManifestWork.", id))
	}
	return err
}
