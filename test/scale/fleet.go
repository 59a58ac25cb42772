package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned"
	addoninformers "open-cluster-management.io/api/client/addon/informers/externalversions"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/plan"
	"github.com/berth-addon/berth/pkg/work"
	"github.com/berth-addon/berth/test/lab"
)

const (
	addonName = "volsync"
	agentWork = "berth.volsync.agent.0"
	// workers is the manager's default, and what the bare client uses too.
	workers      = 8
	phaseTimeout = 30 * time.Minute
)

// fleet is the clusters, and what two watches have shown of them.
type fleet struct {
	*lab.Lab
	clusters   []string
	unanswered workqueue.TypedInterface[cache.ObjectName]

	mu         sync.Mutex
	works      map[cache.ObjectName]metav1.ObjectMeta
	conditions map[string][]metav1.Condition
	lastEvent  time.Time
}

func sharedConfig(selector string) *addonv1.AddOnDeploymentConfig {
	return &addonv1.AddOnDeploymentConfig{
		ObjectMeta: metav1.ObjectMeta{Namespace: lab.HubNamespace, Name: "fleet"},
		Spec:       addonv1.AddOnDeploymentConfigSpec{NodePlacement: &addonv1.NodePlacement{NodeSelector: map[string]string{"bench": selector}}},
	}
}

// newFleet gives every cluster the addon and one shared config, and waits for OCM's addon manager.
func newFleet(ctx context.Context, l *lab.Lab, size int) (*fleet, error) {
	f := &fleet{Lab: l, unanswered: workqueue.NewTyped[cache.ObjectName](), works: map[cache.ObjectName]metav1.ObjectMeta{}, conditions: map[string][]metav1.Condition{}}
	context.AfterFunc(ctx, f.unanswered.ShutDown)
	for range workers {
		go f.answerAll(ctx)
	}
	for n := range size {
		f.clusters = append(f.clusters, fmt.Sprintf("c%05d", n))
	}
	config := sharedConfig("before")
	cma := &addonv1.ClusterManagementAddOn{
		ObjectMeta: metav1.ObjectMeta{Name: addonName},
		Spec: addonv1.ClusterManagementAddOnSpec{
			InstallStrategy: addonv1.InstallStrategy{Type: addonv1.AddonInstallStrategyManual},
			DefaultConfigs: []addonv1.AddOnConfig{
				{ConfigGroupResource: plan.ConfigType, ConfigReferent: addonv1.ConfigReferent{Namespace: config.Namespace, Name: config.Name}},
			},
		},
	}
	if err := errors.Join(f.watch(ctx), l.Hub.Client.Create(ctx, config), f.each(ctx, f.join)); err != nil {
		return nil, err
	}
	// Created last, so that OCM makes one pass over the addons and not one for each.
	if err := l.Hub.Client.Create(ctx, cma); err != nil {
		return nil, err
	}
	if err := f.await(ctx, f.clusters, f.is(addonv1.ManagedClusterAddOnConditionConfigured)); err != nil {
		return nil, err
	}
	return f, until(ctx, func() bool { return f.quietFor() > 3*time.Second })
}

func (f *fleet) join(ctx context.Context, cluster string) error {
	if err := f.Register(ctx, cluster, nil); err != nil {
		return err
	}
	return f.Hub.Client.Create(ctx, &addonv1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: addonName}})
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
		name := cache.MetaObjectToName(obj)
		if f.works[name].Generation != obj.Generation && obj.Labels[work.AddonLabel] != "" {
			f.unanswered.Add(name)
		}
		f.works[name] = obj.ObjectMeta
	case *addonv1alpha1.ManagedClusterAddOn:
		f.conditions[obj.Namespace] = obj.Status.Conditions
	}
}

func (f *fleet) quietFor() time.Duration {
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Since(f.lastEvent)
}

// goal is called under the fleet's lock.
type goal func(cluster string) bool

func (f *fleet) is(condition string) goal {
	return func(cluster string) bool { return meta.IsStatusConditionTrue(f.conditions[cluster], condition) }
}

// runs is the goal of an Available addon whose agent work, at this generation, lets OCM's rollout go on.
func (f *fleet) runs(generation int64) goal {
	available := f.is(addonv1.ManagedClusterAddOnConditionAvailable)
	return func(cluster string) bool {
		agent := f.works[cache.NewObjectName(cluster, agentWork)]
		return agent.Generation == generation && agent.Annotations[workv1.ManifestConfigSpecHashAnnotationKey] != "" && available(cluster)
	}
}

func (f *fleet) await(ctx context.Context, clusters []string, reached goal) error {
	return until(ctx, func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		for len(clusters) > 0 && reached(clusters[0]) {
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
