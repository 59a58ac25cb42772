package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/berth-addon/berth/pkg/guard"
	"github.com/berth-addon/berth/pkg/manifest"
)

const (
	parallelLists = 8
	pageSize      = 500
)

// objectType is a namespaced type that can hold objects.
type objectType struct {
	resource schema.GroupVersionResource
	kind     string
}

// survey reads the namespace and the metadata of everything in it. version is the namespace's own.
func (s sweeper) survey(ctx context.Context) (seen guard.Survey, version string, err error) {
	namespace, err := s.objects.Resource(namespaces).Get(ctx, s.order.Namespace, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return guard.Survey{}, "", nil
	}
	if err != nil {
		return guard.Survey{}, "", fmt.Errorf("read namespace %s: %w", s.order.Namespace, err)
	}
	seen = guard.Survey{Exists: true, Terminating: namespace.DeletionTimestamp != nil, UID: string(namespace.UID), Annotations: namespace.Annotations}
	for _, owner := range namespace.OwnerReferences {
		seen.Owners = append(seen.Owners, owner.Kind+" "+owner.Name)
	}
	var types []objectType
	if types, seen.Unreadable, err = s.discover(); err != nil {
		return guard.Survey{}, "", err
	}
	// Built-in types hold the data that matters most, so they are listed last, nearest to the delete.
	core := slices.DeleteFunc(slices.Clone(types), func(t objectType) bool { return t.resource.Group != "" })
	s.scan(ctx, slices.DeleteFunc(types, func(t objectType) bool { return t.resource.Group == "" }), &seen)
	s.scan(ctx, core, &seen)
	slices.Sort(seen.Unreadable)
	return seen, namespace.ResourceVersion, nil
}

// discover asks afresh on every survey, since a type may have been installed since the last.
func (s sweeper) discover() (types []objectType, unreadable []string, err error) {
	lists, err := discovery.ServerPreferredNamespacedResources(s.discovery)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, nil, fmt.Errorf("discover the cluster's types: %w", err)
	}
	for version := range failed {
		unreadable = append(unreadable, "the API "+version.String()+" does not answer")
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, nil, fmt.Errorf("discover the cluster's types: %w", err)
		}
		for _, resource := range list.APIResources {
			// A type that can be neither listed nor deleted, such as a review, stores nothing.
			stores := slices.ContainsFunc(resource.Verbs, func(verb string) bool { return verb == "list" || verb == "delete" || verb == "deletecollection" })
			if stores && !guard.IsView(version.WithKind(resource.Kind).GroupKind()) {
				types = append(types, objectType{resource: version.WithResource(resource.Name), kind: resource.Kind})
			}
		}
	}
	if len(types) == 0 {
		unreadable = append(unreadable, "discovery returned no types")
	}
	return types, unreadable, nil
}

func (s sweeper) scan(ctx context.Context, types []objectType, seen *guard.Survey) {
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(parallelLists)
	for _, t := range types {
		group.Go(func() error {
			objects, err := s.list(ctx, t)
			mu.Lock()
			defer mu.Unlock()
			seen.Objects = append(seen.Objects, objects...)
			if err != nil {
				seen.Unreadable = append(seen.Unreadable, fmt.Sprintf("%s (%s)", t.resource.GroupResource(), cmp.Or(string(apierrors.ReasonForError(err)), "no answer")))
			}
			return nil
		})
	}
	_ = group.Wait() // A failure is part of the survey.
}

func (s sweeper) list(ctx context.Context, t objectType) ([]guard.Resident, error) {
	var found []guard.Resident
	for options := (metav1.ListOptions{Limit: pageSize}); ; {
		page, err := s.objects.Resource(t.resource).Namespace(s.order.Namespace).List(ctx, options)
		if err != nil {
			return found, err
		}
		for _, item := range page.Items {
			found = append(found, guard.Resident{
				ID:  manifest.ID{Group: t.resource.Group, Kind: t.kind, Namespace: s.order.Namespace, Name: item.Name},
				UID: string(item.UID), Labels: item.Labels, Annotations: item.Annotations, Finalizers: item.Finalizers,
				Dependent: len(item.OwnerReferences) > 0 || item.DeletionTimestamp != nil,
			})
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return found, nil
		}
	}
}
