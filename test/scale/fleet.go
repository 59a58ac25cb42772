package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned"
	addoninformers "open-cluster-management.io/api/client/addon/informers/externalversions"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/test/lab"
)

const (
	// workers is the manager's default, and what the bare client uses too.
	workers = 8
	// phaseTimeout allows for an install on 10,000 clusters, which takes over half an hour on two cores.
	phaseTimeout = 2 * time.Hour
)

// installation is one addon on one cluster.
type installation struct {
	cluster, addon string
}

// fleet is the clusters, and what two watches have shown of them.
type fleet struct {
	*lab.Lab
	api              workclient.WorkV1Interface
	clusters, addons []string
	unanswered       workqueue.TypedInterface[cache.ObjectName]
	// hash is that of the shared config.
	hash string

	mu sync.Mutex
	// generations has every work's. hashes has the config hashes of the works that OCM's rollouts read, by name.
	generations map[types.UID]int64
	hashes      map[installation]map[string]string
	statuses    map[installation]addonv1alpha1.ManagedClusterAddOnStatus
	lastEvent   time.Time
}

var sharedConfig = addonv1.ConfigReferent{Namespace: lab.HubNamespace, Name: "fleet"}

// newFleet gives every cluster the addons and one shared config, and waits for OCM's addon manager.
func newFleet(ctx context.Context, l *lab.Lab, s setup) (_ *fleet, err error) {
	f := &fleet{
		Lab: l, addons: s.addons(), unanswered: workqueue.NewTyped[cache.ObjectName](), generations: map[types.UID]int64{},
		hashes: map[installation]map[string]string{}, statuses: map[installation]addonv1alpha1.ManagedClusterAddOnStatus{},
	}
	config := rest.CopyConfig(l.Hub.Config)
	config.DisableCompression = true
	if f.api, err = workclient.NewForConfig(config); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, f.unanswered.ShutDown)
	for range workers {
		go f.answerAll(ctx)
	}
	for n := range s.clusters {
		f.clusters = append(f.clusters, fmt.Sprintf("c%05d", n))
	}
	// The addons are registered last, so that OCM makes one pass over them and not one for each.
	if err := errors.Join(f.watch(ctx), f.configure(ctx, "before"), f.each(ctx, f.join), f.register(ctx)); err != nil {
		return nil, err
	}
	configured := func(at installation) bool { return f.is(at, addonv1.ManagedClusterAddOnConditionConfigured) }
	if err := f.await(ctx, f.clusters, configured); err != nil {
		return nil, err
	}
	return f, until(ctx, func() bool { return f.quietFor() > 3*time.Second })
}

// configure writes the shared config.
func (f *fleet) configure(ctx context.Context, selector string) (err error) {
	config := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": addonv1.GroupVersion.String(), "kind": "AddOnDeploymentConfig",
		"metadata": map[string]any{"namespace": sharedConfig.Namespace, "name": sharedConfig.Name},
		"spec":     map[string]any{"nodePlacement": map[string]any{"nodeSelector": map[string]any{"bench": selector}}},
	}}
	if err = f.Hub.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(config), client.FieldOwner("bench")); err == nil {
		f.hash, err = utils.GetSpecHash(config)
	}
	return err
}

func (f *fleet) register(ctx context.Context) (err error) {
	for _, name := range f.addons {
		err = errors.Join(err, f.Hub.Client.Create(ctx, &addonv1.ClusterManagementAddOn{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: addonv1.ClusterManagementAddOnSpec{
				InstallStrategy: addonv1.InstallStrategy{Type: addonv1.AddonInstallStrategyManual},
				DefaultConfigs:  []addonv1.AddOnConfig{{ConfigGroupResource: plan.ConfigType, ConfigReferent: sharedConfig}},
			},
		}))
	}
	return err
}

func (f *fleet) join(ctx context.Context, cluster string) error {
	err := f.Register(ctx, cluster, nil)
	for _, name := range f.addons {
		err = errors.Join(err, f.Hub.Client.Create(ctx, &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: name}}))
	}
	return err
}

func (f *fleet) watch(ctx context.Context) error {
	objects, err := metadata.NewForConfig(f.Hub.Config)
	if err != nil {
		return err
	}
	addons, err := addonclient.NewForConfig(f.Hub.Config)
	if err != nil {
		return err
	}
	for _, informer := range []cache.SharedIndexInformer{
		metadatainformer.NewSharedInformerFactory(objects, 0).ForResource(schema.GroupVersion(workv1.GroupVersion).WithResource("manifestworks")).Informer(),
		addoninformers.NewSharedInformerFactory(addons, 0).Addon().V1alpha1().ManagedClusterAddOns().Informer(),
	} {
		_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: f.saw, UpdateFunc: func(_, obj any) { f.saw(obj) }})
		if err != nil {
			return err
		}
		go informer.RunWithContext(ctx)
	}
	return nil
}

func (f *fleet) saw(obj any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastEvent = time.Now()
	switch obj := obj.(type) {
	case *metav1.PartialObjectMetadata:
		if f.generations[obj.UID] != obj.Generation {
			f.generations[obj.UID] = obj.Generation
			f.unanswered.Add(cache.MetaObjectToName(obj))
		}
		at := installation{obj.Namespace, obj.Labels[addonv1.AddonLabelKey]}
		if f.hashes[at] == nil {
			f.hashes[at] = map[string]string{}
		}
		f.hashes[at][obj.Name] = obj.Annotations[workv1.ManifestConfigSpecHashAnnotationKey]
	case *addonv1alpha1.ManagedClusterAddOn:
		f.statuses[installation{obj.Namespace, obj.Name}] = obj.Status
	}
}

func (f *fleet) quietFor() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Since(f.lastEvent)
}

func (f *fleet) is(at installation, condition string) bool {
	return meta.IsStatusConditionTrue(f.statuses[at].Conditions, condition)
}

func (f *fleet) isCurrent(ref addonv1alpha1.ConfigReference) bool {
	return ref.DesiredConfig != nil && ref.DesiredConfig.SpecHash == f.hash
}

// runs reports whether the addon is Available, and its works tell OCM's rollout that they hold the config.
func (f *fleet) runs(at installation) bool {
	for _, hashes := range f.hashes[at] {
		if !strings.Contains(hashes, f.hash) {
			return false
		}
	}
	return len(f.hashes[at]) > 0 && f.is(at, addonv1.ManagedClusterAddOnConditionAvailable)
}

// await calls reached under the fleet's lock, until it has been true for every addon of the clusters.
func (f *fleet) await(ctx context.Context, clusters []string, reached func(installation) bool) error {
	return until(ctx, func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		for len(clusters) > 0 && !slices.ContainsFunc(f.addons, func(name string) bool { return !reached(installation{clusters[0], name}) }) {
			clusters = clusters[1:]
		}
		return len(clusters) == 0
	})
}

func (f *fleet) each(ctx context.Context, act func(context.Context, string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, cluster := range f.clusters {
		group.Go(func() error { return act(ctx, cluster) })
	}
	return group.Wait()
}

func until(ctx context.Context, done func() bool) error {
	return wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, phaseTimeout, true, func(context.Context) (bool, error) { return done(), nil })
}
