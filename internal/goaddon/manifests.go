package goaddon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"open-cluster-management.io/addon-framework/pkg/addonmanager/constants"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/steady"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
)

// output is what an agent gives one cluster.
type output struct {
	home home
	// written is the namespace that the objects name, and target the one that they are to go to.
	written, target string
	objects         []*unstructured.Unstructured
	fresh           steady.Fresh
	// content is nil for an addon without objects.
	content *addon.Content
	notices []string
}

func (o output) furnish(a *addon.Addon) {
	a.Namespace, a.Content = o.home.namespaces(), o.content
	a.Namespace.WrittenFor, a.Fresh = o.written, o.fresh
	a.Tailor = func(addon.Target) (addon.Variant, error) {
		return addon.Variant{Content: o.content, Configured: true, Notices: o.notices}, nil
	}
}

// manifests asks for the objects in a namespace, and returns the one that the addon will have used instead, if any.
func (a adapter) manifests(ctx context.Context, at site, namespace string) (objs []*unstructured.Unstructured, written string, err error) {
	mca := at.view(at.MCA)
	mca.Status.Namespace = namespace
	metav1.SetMetaDataAnnotation(&mca.ObjectMeta, addonv1.InstallNamespaceAnnotation, namespace)
	if info := a.options.HostedModeInfoFunc; info != nil {
		if mode, host := info(mca.DeepCopy(), at.cluster.DeepCopy()); mode == constants.InstallModeHosted {
			return nil, "", fmt.Errorf("HostedModeInfoFunc asks for hosted mode on cluster %q, which Berth does not support", host)
		}
	}
	if written, err = a.installNamespace(ctx, mca); err != nil {
		return nil, "", err
	}
	given, err := a.agent.Manifests(ctx, at.cluster.DeepCopy(), mca)
	if err != nil {
		return nil, "", err
	}
	for _, typed := range given {
		obj := &unstructured.Unstructured{}
		text, err := json.Marshal(typed)
		if err != nil || obj.UnmarshalJSON(text) != nil || obj.GetAPIVersion() == "" {
			return nil, "", fmt.Errorf("it gave a %T that has no apiVersion and kind, or does not encode as JSON", typed)
		}
		// A Go type has these even when nobody set them.
		delete(obj.Object, "status")
		unstructured.RemoveNestedField(obj.Object, "metadata", "creationTimestamp")
		objs = append(objs, obj)
	}
	// The framework renders a chart's templates in the order of a map.
	slices.SortStableFunc(objs, func(a, b *unstructured.Unstructured) int {
		return cmp.Or(strings.Compare(manifest.IDOf(a).String(), manifest.IDOf(b).String()), strings.Compare(a.GetAPIVersion(), b.GetAPIVersion()))
	})
	return objs, cmp.Or(written, namespace), nil
}

// steadied calls twice if the answer is new, to learn what the addon makes anew each time.
func (a adapter) steadied(ctx context.Context, at site, h home, choice plan.Choice, earlier output, sameInput bool) (got output, err error) {
	got = output{home: h, target: choice.To.Namespace}
	if got.objects, got.written, err = a.manifests(ctx, at, got.target); err != nil {
		return got, err
	}
	same := func(a, b *unstructured.Unstructured) bool {
		return reflect.DeepEqual(a.Object, b.Object) || sameInput && steady.Reordered(a.Object, b.Object)
	}
	if slices.EqualFunc(got.objects, earlier.objects, same) {
		got.objects, got.fresh = earlier.objects, earlier.fresh
		return a.finished(at, choice, got)
	}
	if sameInput {
		tick(ctx)
	}
	second, _, err := a.manifests(ctx, at, got.target)
	if err != nil {
		return got, err
	}
	// The last answer comes first: it has what the works lack or have yet to get.
	if len(earlier.objects) == 0 {
		earlier.objects = at.held()
	}
	first := got.objects
	if got.objects, err = steady.Keep(first, second, earlier.objects, time.Now()); err != nil {
		return got, err
	}
	got.fresh = steady.FreshIn(first, got.objects)
	for i, obj := range got.objects {
		got.objects[i] = shared(obj)
	}
	return a.finished(at, choice, got)
}

func (a adapter) finished(at site, choice plan.Choice, got output) (_ output, err error) {
	if got.home.Fixed {
		got.written = got.home.Namespace
	}
	if got.notices, err = a.unapplied(choice.Config, got.objects); err != nil {
		return got, err
	}
	if len(got.objects) == 0 {
		at.delivered(func(*work.Seen, work.Entry) {
			err = errors.New("it gave no object, and delivering that would uninstall the addon")
		})
		return got, err
	}
	got.content = a.contentOf(got)
	return got, nil
}

func (a adapter) contentOf(got output) *addon.Content {
	options := a.optionsFor(got)
	return &addon.Content{Manifests: got.objects, Options: options, Digest: digestOf(got.objects, options)}
}

// recovered puts into the answer what the cluster has in the place of its fresh texts.
func (a adapter) recovered(c *calls, at site, s plan.Snapshot, got output) (output, error) {
	swaps := steady.Swaps(at.planner.Earlier(s))
	if len(swaps) == 0 {
		return got, nil
	}
	return amend(c, at.question("Manifests"), func(o output) output {
		o.objects, o.fresh = slices.Clone(o.objects), swaps.Fresh(o.fresh)
		for i, obj := range o.objects {
			o.objects[i] = shared(&unstructured.Unstructured{Object: swaps.Map(obj.Object)})
		}
		o.content = a.contentOf(o)
		return o
	})
}
