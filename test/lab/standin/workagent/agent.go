// Package workagent stands in for OCM's work agent, unkind habits included: it adopts what it finds,
// an orphan rule acts only when its manifest is applied, feedback lags behind the Applied condition,
// it reports before it records, its records are named after the hub's URL to the letter, and it
// applies nothing that is Complete.
//
// It leaves out time-to-live, jq expressions in ignoreFields, and that Update replaces
// a StorageClass or CSIDriver as it does a Secret.
package workagent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/berth-addon/berth/test/lab/standin"
)

// ID is the agent ID on this agent's AppliedManifestWorks. It leaves all others alone.
const ID = "lab"

const (
	workers = 4
	// reapplyInterval is stretched by up to a half.
	reapplyInterval  = 4 * time.Minute
	feedbackInterval = 400 * time.Millisecond
	// presenceInterval applies to objects without feedback or condition rules, and to CRDs, which are large.
	presenceInterval = 2 * time.Second
	deletionInterval = 200 * time.Millisecond
)

// Options connect an agent to its two clusters.
type Options struct {
	Hub standin.Options
	// Managed should hold the stock agent's rights and no more.
	Managed     *rest.Config
	ClusterName string
	// EvictAfter is how long an AppliedManifestWork outlives a work that has vanished from the hub.
	EvictAfter time.Duration
}

type agent struct {
	Options
	hubHash string

	hub      client.Client
	managed  client.Client
	objects  dynamic.Interface
	metadata metadata.Interface

	// written maps a workv1.ResourceIdentifier to the write that Update last made of it.
	written sync.Map
	// surveyed maps a work's name to when all its objects were last looked for.
	surveyed sync.Map
}

// Start runs an agent until stop is called.
func Start(ctx context.Context, options Options) (stop func(), err error) {
	a := &agent{Options: options, hubHash: fmt.Sprintf("%x", sha256.Sum256([]byte(options.Hub.Config.Host)))}
	if a.managed, err = client.New(options.Managed, client.Options{Scheme: options.Hub.Scheme}); err != nil {
		return nil, err
	}
	if a.objects, err = dynamic.NewForConfig(options.Managed); err != nil {
		return nil, err
	}
	if a.metadata, err = metadata.NewForConfig(options.Managed); err != nil {
		return nil, err
	}
	caching := cache.Options{DefaultNamespaces: map[string]cache.Config{options.ClusterName: {}}}
	return standin.Start(ctx, options.Hub, caching, a.setup)
}

func (a *agent) setup(mgr manager.Manager) error {
	a.hub = mgr.GetClient()
	records, err := cache.New(a.Managed, cache.Options{Scheme: mgr.GetScheme()})
	if err != nil {
		return err
	}
	specOrLabels := builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, predicate.LabelChangedPredicate{}))
	recordOfWork := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, work client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: a.recordKey(work.GetName())}}
	})
	return errors.Join(
		mgr.Add(records),
		standin.Controller(mgr, "apply", workers).For(&workv1.ManifestWork{}, specOrLabels).
			Complete(reconcile.AsReconciler(a.hub, applier{a})),
		standin.Controller(mgr, "feedback", workers).For(&workv1.ManifestWork{}).
			Complete(reconcile.AsReconciler(a.hub, reporter{a})),
		standin.Controller(mgr, "collect", workers).
			WatchesRawSource(source.Kind[client.Object](records, &workv1.AppliedManifestWork{}, &handler.EnqueueRequestForObject{})).
			Watches(&workv1.ManifestWork{}, recordOfWork, specOrLabels).
			Complete(reconcile.AsReconciler(a.managed, collector{a})),
	)
}

// recordKey names the AppliedManifestWork in which the agent records what it has applied for a work.
func (a *agent) recordKey(work string) client.ObjectKey {
	return client.ObjectKey{Name: a.hubHash + "-" + work}
}

// writeStatus fails if the work has changed since it was read, so that no status speaks of a spec that it has not seen.
func (a *agent) writeStatus(ctx context.Context, work *workv1.ManifestWork, before *workv1.ManifestWorkStatus) error {
	if equality.Semantic.DeepEqual(&work.Status, before) {
		return nil
	}
	identity := metav1.ObjectMeta{Namespace: work.Namespace, Name: work.Name, ResourceVersion: work.ResourceVersion}
	patch := client.MergeFromWithOptions(&workv1.ManifestWork{ObjectMeta: identity, Status: *before}, client.MergeFromWithOptimisticLock{})
	patched := &workv1.ManifestWork{ObjectMeta: identity, Status: work.Status}
	if err := a.hub.Status().Patch(ctx, patched, patch); err != nil {
		return err
	}
	work.ResourceVersion = patched.ResourceVersion
	return nil
}
