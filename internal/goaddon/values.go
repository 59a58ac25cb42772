package goaddon

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/berth-addon/berth/internal/steady"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/plan"
)

// Installation is one addon on one cluster. The function that gets it may modify it.
type Installation struct {
	Cluster *clusterv1.ManagedCluster
	Addon   *addonv1.ManagedClusterAddOn
	// Namespace is where the addon is to run.
	Namespace string
	// Configs are those of the addon's own config kinds that OCM has assigned to the cluster.
	Configs []*unstructured.Unstructured
}

// ValuesFunc returns a chart's values for one installation. They must encode as JSON.
type ValuesFunc func(context.Context, Installation) (map[string]any, error)

// valuesKey is where a Secret among the addon's objects keeps the values that the function makes anew each time.
// A manager that starts again would otherwise replace every password.
const valuesKey = "values.json"

func valuesSecret(addon string) string {
	return addon + "-kept-values"
}

// values is a ValuesFunc's answer.
type values struct {
	// all are for the chart, and kept those of them that two calls differ in.
	all, kept map[string]any
	fresh     steady.Fresh
}

// ForChart returns the program of an addon whose values a function computes, and gives the addon the config kinds.
func ForChart(a *addon.Addon, f ValuesFunc, configKinds []schema.GroupVersionResource) (p *Program, err error) {
	if f == nil {
		return nil, fmt.Errorf("addon %s has config kinds, but no values function to read them", a.Name)
	}
	p = &Program{complete: f.complete}
	p.kinds, a.ConfigKinds, err = ownKinds(configKinds)
	return p, err
}

func (f ValuesFunc) complete(c *calls, at site) (plan.Snapshot, error) {
	s := at.Snapshot
	choice, trouble := plan.Choose(s)
	if trouble != nil {
		return s, nil
	}
	namespace := choice.To.Namespace
	q := at.question("its values function")
	got, err := ask(c, q, at.input(namespace), func(ctx context.Context, earlier values, sameInput bool) (values, error) {
		return f.steadied(ctx, at, namespace, earlier, sameInput)
	})
	if errors.Is(err, ErrPending) {
		return s, err
	}
	s.CodeErr = err
	swaps := steady.Swaps(at.planner.Earlier(got.furnished(s, namespace)))
	if len(swaps) == 0 {
		return got.furnished(s, namespace), nil
	}
	got, err = amend(c, q, func(v values) values { return values{swaps.Map(v.all), swaps.Map(v.kept), swaps.Fresh(v.fresh)} })
	return got.furnished(s, namespace), err
}

func (v values) furnished(s plan.Snapshot, namespace string) plan.Snapshot {
	s.Addon = new(*s.Addon)
	s.Addon.Values, s.Addon.Fresh = loader.MergeMaps(s.Addon.Values, v.all), v.fresh
	if len(v.kept) > 0 {
		text, _ := json.Marshal(v.kept) // It came from JSON.
		s.Addon.Extras = []addon.Object{{Unstructured: &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"namespace": namespace, "name": valuesSecret(s.Addon.Name)},
			"data": map[string]any{valuesKey: base64.StdEncoding.EncodeToString(text)},
		}}}}
	}
	return s
}

func (f ValuesFunc) steadied(ctx context.Context, at site, namespace string, earlier values, sameInput bool) (values, error) {
	first, err := f.call(ctx, at, namespace)
	if err != nil || reflect.DeepEqual(first, earlier.all) || sameInput && steady.Reordered(first, earlier.all) {
		return earlier, err
	}
	if sameInput {
		tick(ctx)
	}
	second, err := f.call(ctx, at, namespace)
	if err != nil {
		return values{}, err
	}
	if earlier.all == nil {
		earlier.all = at.keptValues()
	}
	wrap := func(v map[string]any) []*unstructured.Unstructured {
		return []*unstructured.Unstructured{{Object: map[string]any{"kind": "Secret", "metadata": map[string]any{"name": valuesSecret(at.Addon.Name)}, "stringData": v}}}
	}
	objs, err := steady.Keep(wrap(first), wrap(second), wrap(earlier.all), time.Now())
	if err != nil {
		return values{}, err
	}
	got := values{kept: map[string]any{}, fresh: steady.FreshIn(wrap(first), objs)}
	got.all, _ = objs[0].Object["stringData"].(map[string]any)
	for key, value := range got.all {
		if !steady.Reordered(first[key], second[key]) {
			got.kept[key] = value
		}
	}
	return got, nil
}

func (f ValuesFunc) call(ctx context.Context, at site, namespace string) (map[string]any, error) {
	in := Installation{Cluster: at.cluster.DeepCopy(), Addon: at.view(at.MCA), Namespace: namespace}
	for _, config := range at.configs {
		in.Configs = append(in.Configs, config.DeepCopy())
	}
	given, err := f(ctx, in)
	plain := map[string]any{}
	if err != nil || given == nil {
		return plain, err
	}
	text, err := json.Marshal(given)
	if err != nil {
		return nil, fmt.Errorf("the values do not encode as JSON: %w", err)
	}
	return plain, utiljson.Unmarshal(text, &plain)
}

// keptValues returns nil if the works have none, or they are damaged.
func (at site) keptValues() (kept map[string]any) {
	objs := at.held()
	i := slices.IndexFunc(objs, func(obj *unstructured.Unstructured) bool {
		return obj.GetKind() == "Secret" && obj.GetName() == valuesSecret(at.Addon.Name)
	})
	if i < 0 {
		return nil
	}
	encoded, _, _ := unstructured.NestedString(objs[i].Object, "data", valuesKey)
	text, _ := base64.StdEncoding.DecodeString(encoded)
	if utiljson.Unmarshal(text, &kept) != nil {
		return nil
	}
	return kept
}
