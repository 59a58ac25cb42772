// Package reader reads a hub once, for the commands.
package reader

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/hubapi"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

// pageTimeout keeps a hub that has stopped answering from hanging the command.
const pageTimeout = time.Minute

// Reader reads one hub.
type Reader struct {
	*hubapi.Clients
}

// Query says how much of a hub to read.
type Query struct {
	Addons []string
	// Discover adds every addon that the hub shows to be Berth's.
	Discover bool
	// Cluster, unless empty, is the only one to read.
	Cluster string
	// Bodies keeps the manifests of the addons' works, but for their CRDs.
	Bodies bool
}

// Survey reads the addons, their works and the clusters. It only lists and gets, and the number of
// its lists does not depend on the number of clusters. It returns the addons that it read.
func (r Reader) Survey(ctx context.Context, q Query) (*emulator.Store, []string, error) {
	s := emulator.NewStore()
	err := list(ctx, "ManagedClusters", r.Clusters.ManagedClusters().List, named(q.Cluster), into(s))
	if err == nil {
		err = r.surveyOwnWorks(ctx, s, q)
	}
	if err == nil {
		err = r.SurveyDefinitions(ctx, s)
	}
	if err == nil && q.Discover {
		q.Addons, err = r.discover(ctx, s, q)
	}
	if err == nil {
		err = r.surveyAddOns(ctx, s, q)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, name := range q.Addons {
		if err := r.surveyInherited(ctx, s, q, name); err != nil {
			return nil, nil, err
		}
	}
	if q.Cluster != "" && s.Clusters[q.Cluster] == nil && len(s.MCAs)+len(s.Works) == 0 {
		return nil, nil, fmt.Errorf("the hub at %s has no cluster %q; list them with: kubectl get managedclusters", r.Host, q.Cluster)
	}
	return s, q.Addons, nil
}

// surveyAddOns lists each kind once for all addons: the API server may convert every stored object to answer for one name.
func (r Reader) surveyAddOns(ctx context.Context, s *emulator.Store, q Query) error {
	var options metav1.ListOptions
	switch len(q.Addons) {
	case 0:
		return nil
	case 1:
		options = named(q.Addons[0])
	}
	add := func(obj metav1.Object) error {
		if slices.Contains(q.Addons, obj.GetName()) {
			s.Add(obj)
		}
		return nil
	}
	addons := r.Addons.AddonV1beta1()
	if err := list(ctx, "ClusterManagementAddOns", addons.ClusterManagementAddOns().List, options, add); err != nil {
		return err
	}
	return list(ctx, "ManagedClusterAddOns", addons.ManagedClusterAddOns(q.Cluster).List, options, add)
}

func (r Reader) surveyOwnWorks(ctx context.Context, s *emulator.Store, q Query) error {
	others := metav1.ListOptions{LabelSelector: fmt.Sprintf("%s,%s!=%s", hubapi.OwnWorks, work.RoleLabel, work.CRDs)}
	if err := r.surveyWorks(ctx, s, q, others); err != nil {
		return err
	}
	crds := metav1.ListOptions{LabelSelector: fmt.Sprintf("%s,%s=%s", hubapi.OwnWorks, work.RoleLabel, work.CRDs)}
	return list(ctx, "ManifestWorks", r.Metadata.Resource(hubapi.Works).Namespace(q.Cluster).List, cached(crds), func(head *metav1.PartialObjectMetadata) error {
		s.AddWork(&workv1.ManifestWork{ObjectMeta: head.ObjectMeta}, false)
		return nil
	})
}

func (r Reader) surveyWorks(ctx context.Context, s *emulator.Store, q Query, options metav1.ListOptions) error {
	return list(ctx, "ManifestWorks", r.Works.ManifestWorks(q.Cluster).List, cached(options), func(w *workv1.ManifestWork) error {
		s.AddWork(w, q.Bodies && (q.Discover || slices.Contains(q.Addons, cmp.Or(w.Labels[work.AddonLabel], w.Labels[addonv1.AddonLabelKey]))))
		return nil
	})
}

// SurveyConfiguration adds what planning for any addon needs beyond Survey. It goes on without PlacementDecisions where it may not read them.
func (r Reader) SurveyConfiguration(ctx context.Context, s *emulator.Store) error {
	if err := list(ctx, "AddOnDeploymentConfigs", r.Dynamic.Resource(hubapi.Configs).List, metav1.ListOptions{}, s.AddUnstructured); err != nil {
		return err
	}
	// An edit may name a placement that the stored CMA does not.
	return r.SurveyDecisions(ctx, s)
}

// SurveyAddon adds the objects that the addon itself reads, or warns that it may not. namespace is the manager's.
func (r Reader) SurveyAddon(ctx context.Context, s *emulator.Store, a *addon.Addon, namespace string) error {
	if err := r.surveyInputs(ctx, s, a, namespace); err != nil {
		return err
	}
	if a.ConfigMapSelector == "" {
		return nil
	}
	err := list(ctx, "ConfigMaps", r.Core.ConfigMaps(namespace).List, metav1.ListOptions{LabelSelector: a.ConfigMapSelector}, into(s))
	if apierrors.IsForbidden(err) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("You may not list ConfigMaps in %s. If any has the label %s, the manager's images differ from those assumed here. "+
			"If the manager runs in another namespace, give --manager-namespace.",
			namespace, a.ConfigMapSelector))
		return nil
	}
	return err
}

// ClusterNames lists the hub's clusters.
func (r Reader) ClusterNames(ctx context.Context) ([]string, error) {
	s := emulator.NewStore()
	err := list(ctx, "ManagedClusters", r.Clusters.ManagedClusters().List, metav1.ListOptions{}, into(s))
	return slices.Sorted(maps.Keys(s.Clusters)), err
}

// cached has the API server answer from its cache, in one piece. For each page it would otherwise
// decode every work in etcd, CRDs included, which takes over a minute on a thousand clusters.
func cached(options metav1.ListOptions) metav1.ListOptions {
	options.ResourceVersion = "0"
	return options
}

// named selects the objects of one name, or all for "".
func named(name string) metav1.ListOptions {
	if name == "" {
		return metav1.ListOptions{}
	}
	return metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()}
}

func into(s *emulator.Store) func(metav1.Object) error {
	return func(obj metav1.Object) error {
		s.Add(obj)
		return nil
	}
}

// list visits every item.
func list[Page runtime.Object, Item any](ctx context.Context, what string, fetch func(context.Context, metav1.ListOptions) (Page, error),
	options metav1.ListOptions, visit func(Item) error,
) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		ctx, cancel := context.WithTimeout(ctx, pageTimeout)
		defer cancel()
		return fetch(ctx, options)
	})
	if err := pages.EachListItemWithAlloc(ctx, options, func(obj runtime.Object) error { return visit(obj.(Item)) }); err != nil {
		return fmt.Errorf("list %s: %w", what, err)
	}
	return nil
}
