package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"

	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
)

const (
	byAddon   = "addon"
	byCluster = "cluster"
)

var decisions = schema.GroupVersion(clusterv1beta1.GroupVersion).WithResource("placementdecisions")

// ErrNoDefinitions says that the hub has no CRD for AddonDefinitions.
var ErrNoDefinitions = errors.New("the hub has no CRD for AddonDefinitions")

// Definition is an AddonDefinition as the cache holds it.
type Definition struct {
	metav1.ObjectMeta
	// Wanted is the revision that the spec asks for.
	Wanted revision.Revision
	Status v1alpha1.AddonDefinitionStatus
}

// record is a stored revision. It is zero for a Secret that only has the label.
type record struct {
	metav1.ObjectMeta
	revision revision.Revision
}

// Definitions watches the AddonDefinitions, their stored revisions, and which placements select which clusters.
type Definitions struct {
	// Store holds the revisions.
	Store revision.Store

	cache                       *Cache
	objects, records, decisions cache.SharedIndexInformer
}

// WatchDefinitions starts those watches, or says why it cannot: the CRD or a right is missing. Once it has
// succeeded, each snapshot says which revision its cluster runs. namespace is the manager's own.
func (c *Cache) WatchDefinitions(ctx context.Context, namespace string) (*Definitions, error) {
	api := c.client.api
	d := &Definitions{cache: c, Store: revision.Store{Secrets: api.Core.Secrets(namespace)}}
	if err := d.probe(ctx); err != nil {
		return nil, err
	}
	source := cache.NewFilteredListWatchFromClient(api.Core.RESTClient(), "secrets", namespace,
		func(options *metav1.ListOptions) { options.LabelSelector = revision.AddonLabel })
	d.records = cache.NewSharedIndexInformer(source, &corev1.Secret{}, 0, indexBy(byAddon, func(r *record) []string { return []string{r.revision.Addon} }))
	d.objects = dynamicinformer.NewFilteredDynamicInformer(api.Dynamic, v1alpha1.Resource, "", 0,
		indexBy(byAddon, func(def *Definition) []string { return []string{def.Wanted.Addon} }), nil).Informer()
	d.decisions = dynamicinformer.NewFilteredDynamicInformer(api.Dynamic, decisions, "", 0, indexBy(byCluster, clustersOf), nil).Informer()
	err := errors.Join(d.records.SetTransform(recordOf), d.objects.SetTransform(definitionOf), d.decisions.SetTransform(dropManagedFields))
	if err == nil {
		_, err = runSynced(ctx, d.records, d.objects, d.decisions)
	}
	if err != nil {
		return nil, fmt.Errorf("watch AddonDefinitions: %w", err)
	}
	c.definitions.Store(d)
	return d, nil
}

// probe asks discovery first, which needs no right, so that a hub without the CRD sees no refused request.
func (d *Definitions) probe(ctx context.Context) error {
	api, one := d.cache.client.api, metav1.ListOptions{Limit: 1}
	err := api.Core.RESTClient().Get().AbsPath("/apis", v1alpha1.Resource.Group, v1alpha1.Resource.Version).Do(ctx).Error()
	if apierrors.IsNotFound(err) {
		return ErrNoDefinitions
	}
	if err == nil {
		_, err = api.Metadata.Resource(v1alpha1.Resource).List(ctx, one)
	}
	if err == nil {
		_, err = api.Metadata.Resource(decisions).List(ctx, one)
	}
	if err == nil {
		_, err = d.Store.Secrets.List(ctx, metav1.ListOptions{Limit: 1, LabelSelector: revision.AddonLabel})
	}
	return err
}

func indexBy[T any](name string, keys func(*T) []string) cache.Indexers {
	return cache.Indexers{name: func(obj any) ([]string, error) {
		if typed, ok := obj.(*T); ok {
			return keys(typed), nil
		}
		return nil, nil
	}}
}

func indexed[T any](informer cache.SharedIndexInformer, index, key string) []T {
	objs, _ := informer.GetIndexer().ByIndex(index, key) // The index exists.
	return all[T](objs)
}

func recordOf(obj any) (any, error) {
	secret, ok := obj.(*corev1.Secret)
	if !ok {
		return obj, nil
	}
	r, _ := revision.FromSecret(secret)
	return &record{metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Name, ResourceVersion: secret.ResourceVersion}, r}, nil
}

// definitionOf never fails, since one object's error would end the watch of all.
func definitionOf(obj any) (any, error) {
	object, ok := obj.(*unstructured.Unstructured)
	if !ok {
		return obj, nil
	}
	def := &Definition{ObjectMeta: metav1.ObjectMeta{
		Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion(), Generation: object.GetGeneration(),
	}}
	def.Wanted, _ = revision.Of(object) // What came as JSON encodes.
	if status, ok := object.Object["status"].(map[string]any); ok {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(status, &def.Status) // The next write replaces it.
	}
	return def, nil
}

func clustersOf(decision *unstructured.Unstructured) (clusters []string) {
	entries, _, _ := unstructured.NestedSlice(decision.Object, "status", "decisions")
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		name, _ := fields["clusterName"].(string)
		clusters = append(clusters, name)
	}
	return clusters
}

// Get returns nil if there is no such definition.
func (d *Definitions) Get(name string) *Definition {
	return stored[*Definition](d.objects, name)
}

// Revision returns one of the addon's stored revisions.
func (d *Definitions) Revision(addon string, id revision.ID) (revision.Revision, bool) {
	for _, r := range indexed[*record](d.records, byAddon, addon) {
		if r.revision.ID == id {
			return r.revision, true
		}
	}
	return revision.Revision{}, false
}

// Watch adds the addon to the cache until Unwatch, or until the context ends. wake is the one given to Subscribe.
func (d *Definitions) Watch(ctx context.Context, addon string, wake Wake) error {
	return d.cache.watch(ctx, addon, wake)
}

// Unwatch undoes Watch.
func (d *Definitions) Unwatch(addon string) {
	d.cache.unwatch(addon)
}

// Subscribe calls changed for each addon whose definitions, revisions, CMA or configs may have changed.
func (d *Definitions) Subscribe(changed func(addon string)) error {
	return errors.Join(
		handle(d.objects, func(before, after *Definition, _ bool) {
			changed(cmp.Or(before, after).Wanted.Addon)
			changed(cmp.Or(after, before).Wanted.Addon)
			// An addon may name a definition that says that it is another's.
			for _, name := range d.cache.Addons() {
				changed(name)
			}
		}),
		handle(d.records, func(before, after *record, _ bool) { changed(cmp.Or(after, before).revision.Addon) }),
		handle(d.cache.cmas, func(before, after *addonv1.ClusterManagementAddOn, _ bool) { changed(cmp.Or(after, before).Name) }),
		handle(d.cache.configs, func(_, _ *unstructured.Unstructured, initial bool) {
			if !initial {
				for _, name := range d.cache.Addons() {
					changed(name)
				}
			}
		}),
	)
}

// assignmentOf says which revision the snapshot's cluster runs.
func (d *Definitions) assignmentOf(addon string, mcas *feed, mca *addonv1.ManagedClusterAddOn, cma *addonv1.ClusterManagementAddOn) revision.Assignment {
	facts := revision.Facts{Hashes: d.loadedHashes(addon), Placement: d.placementOf(mca.Namespace, cma), Failed: failedIn(mcas)}
	return revision.Pick(mca, cma, facts)
}

// loadedHashes has "" for a definition whose spec is not stored yet. No cluster is sent to that spec.
func (d *Definitions) loadedHashes(addon string) map[string]string {
	hashes := map[string]string{}
	for _, def := range indexed[*Definition](d.objects, byAddon, addon) {
		r, _ := d.Revision(addon, def.Wanted.ID)
		hashes[def.Name] = r.Hash
	}
	return hashes
}

func (d *Definitions) placementOf(cluster string, cma *addonv1.ClusterManagementAddOn) addonv1.PlacementRef {
	if cma == nil || cma.Spec.InstallStrategy.Type != addonv1.AddonInstallStrategyPlacements {
		return addonv1.PlacementRef{}
	}
	selecting := indexed[*unstructured.Unstructured](d.decisions, byCluster, cluster)
	for _, placement := range slices.Backward(cma.Spec.InstallStrategy.Placements) {
		if slices.ContainsFunc(selecting, func(decision *unstructured.Unstructured) bool {
			return decision.GetNamespace() == placement.Namespace && decision.GetLabels()[clusterv1beta1.PlacementLabel] == placement.Name
		}) {
			return placement.PlacementRef
		}
	}
	return addonv1.PlacementRef{}
}

func failedIn(mcas *feed) (ids []revision.ID) {
	for _, key := range slices.Sorted(slices.Values(mcas.GetIndexer().ListIndexFuncValues(byFailure))) {
		definition, hash, _ := strings.Cut(key, "/")
		ids = append(ids, revision.ID{Definition: definition, Hash: hash})
	}
	return ids
}
