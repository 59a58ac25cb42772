package hub

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/work"
)

const (
	surveyPage = 500
	// pageTimeout keeps a hub that has stopped answering from hanging the command.
	pageTimeout = time.Minute
	// chartSelector selects what the manager's chart has created.
	chartSelector = "app.kubernetes.io/name=berth"
)

// Query says how much of a hub to read.
type Query struct {
	Addons []string
	// Discover adds every addon that has works of Berth's, or that the manager's chart has registered.
	Discover bool
	// Cluster, unless empty, is the only one to read.
	Cluster string
	// Bodies keeps the manifests of the addons' works, but for their CRDs.
	Bodies bool
}

// Survey reads the addons, their works and the clusters. It only lists and gets, and the number of
// its lists does not depend on the number of clusters. It returns the addons that it read.
func (c *Client) Survey(ctx context.Context, q Query) (*Survey, []string, error) {
	s := newSurvey()
	err := list(ctx, "ManagedClusters", c.clusters.ManagedClusters().List, named(q.Cluster), s.addItem)
	if err == nil {
		err = c.surveyOwnWorks(ctx, s, q)
	}
	if err == nil && q.Discover {
		q.Addons, err = c.discover(ctx, s, q.Addons)
	}
	if err != nil {
		return nil, nil, err
	}
	addons := c.addons.AddonV1beta1()
	for _, name := range q.Addons {
		if err := list(ctx, "ClusterManagementAddOns", addons.ClusterManagementAddOns().List, named(name), s.addItem); err != nil {
			return nil, nil, err
		}
		if err := list(ctx, "ManagedClusterAddOns", addons.ManagedClusterAddOns(q.Cluster).List, named(name), s.addItem); err != nil {
			return nil, nil, err
		}
		if err := c.surveyInherited(ctx, s, q, name); err != nil {
			return nil, nil, err
		}
	}
	if q.Cluster != "" && s.Clusters[q.Cluster] == nil && len(s.MCAs)+len(s.Works) == 0 {
		return nil, nil, fmt.Errorf("the hub at %s has no cluster %q; list them with: kubectl get managedclusters", c.host, q.Cluster)
	}
	return s, q.Addons, nil
}

// discover adds Berth's addons to the names. The survey must have its works.
func (c *Client) discover(ctx context.Context, s *Survey, names []string) ([]string, error) {
	// An addon whose first install fails has no works, and must still be seen.
	charted := metav1.ListOptions{LabelSelector: chartSelector}
	if err := list(ctx, "ClusterManagementAddOns", c.addons.AddonV1beta1().ClusterManagementAddOns().List, charted, s.addItem); err != nil {
		return nil, err
	}
	names = slices.AppendSeq(slices.Clone(names), maps.Keys(s.CMAs))
	for _, works := range s.Works {
		for _, w := range works {
			names = append(names, w.Addon())
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (c *Client) surveyOwnWorks(ctx context.Context, s *Survey, q Query) error {
	others := metav1.ListOptions{LabelSelector: fmt.Sprintf("%s,%s!=%s", ownSelector, work.RoleLabel, work.CRDs)}
	if err := c.surveyWorks(ctx, s, q, others); err != nil {
		return err
	}
	crds := metav1.ListOptions{LabelSelector: fmt.Sprintf("%s,%s=%s", ownSelector, work.RoleLabel, work.CRDs)}
	return list(ctx, "ManifestWorks", c.metadata.Resource(workResource).Namespace(q.Cluster).List, cached(crds), func(head *metav1.PartialObjectMetadata) error {
		s.addWork(&workv1.ManifestWork{ObjectMeta: head.ObjectMeta}, false)
		return nil
	})
}

func (c *Client) surveyWorks(ctx context.Context, s *Survey, q Query, options metav1.ListOptions) error {
	return list(ctx, "ManifestWorks", c.works.ManifestWorks(q.Cluster).List, cached(options), func(w *workv1.ManifestWork) error {
		s.addWork(w, q.Bodies && slices.Contains(q.Addons, cmp.Or(w.Labels[work.AddonLabel], w.Labels[addonv1.AddonLabelKey])))
		return nil
	})
}

// SurveyConfiguration adds what planning for the addon needs beyond Survey. namespace is the manager's.
// It goes on without ConfigMaps and PlacementDecisions where it may not read them.
func (c *Client) SurveyConfiguration(ctx context.Context, s *Survey, a *addon.Addon, namespace string) error {
	if err := list(ctx, "AddOnDeploymentConfigs", c.dynamic.Resource(configResource).List, metav1.ListOptions{}, s.addUnstructured); err != nil {
		return err
	}
	// An edit may name a placement that the stored CMA does not. Without decisions, the fleet says what it doubts.
	decisions := c.dynamic.Resource(schema.GroupVersion(clusterv1beta1.GroupVersion).WithResource("placementdecisions"))
	err := list(ctx, "PlacementDecisions", decisions.List, metav1.ListOptions{}, s.addUnstructured)
	if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
		return err
	}
	if a.ConfigMapSelector == "" {
		return nil
	}
	err = list(ctx, "ConfigMaps", c.core.ConfigMaps(namespace).List, metav1.ListOptions{LabelSelector: a.ConfigMapSelector}, s.addItem)
	if apierrors.IsForbidden(err) {
		s.Warnings = append(s.Warnings, fmt.Sprintf("You may not list ConfigMaps in %s. If any has the label %s, the manager's images differ from those assumed here. "+
			"If the manager runs in another namespace, give --manager-namespace.",
			namespace, a.ConfigMapSelector))
		return nil
	}
	return err
}

// ClusterNames lists the hub's clusters.
func (c *Client) ClusterNames(ctx context.Context) ([]string, error) {
	s := newSurvey()
	err := list(ctx, "ManagedClusters", c.clusters.ManagedClusters().List, metav1.ListOptions{}, s.addItem)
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

type pageOf interface {
	runtime.Object
	GetContinue() string
}

// list visits every item, a page at a time.
func list[Page pageOf, Item any](ctx context.Context, what string, fetch func(context.Context, metav1.ListOptions) (Page, error),
	options metav1.ListOptions, visit func(Item) error,
) error {
	for options.Limit = surveyPage; ; {
		limited, cancel := context.WithTimeout(ctx, pageTimeout)
		page, err := fetch(limited, options)
		cancel()
		if err != nil {
			return fmt.Errorf("list %s: %w", what, err)
		}
		err = meta.EachListItemWithAlloc(page, func(obj runtime.Object) error {
			item, ok := obj.(Item)
			if !ok {
				return fmt.Errorf("list %s: the hub sent a %T", what, obj)
			}
			return visit(item)
		})
		if options.Continue = page.GetContinue(); err != nil || options.Continue == "" {
			return err
		}
	}
}
