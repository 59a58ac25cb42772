package reader

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
)

// surveyInputs adds the ConfigMaps, Secrets and addons that a definition names. namespace is the manager's.
// Where it may not read the values, the clusters that need them cannot be planned, and say so.
func (r Reader) surveyInputs(ctx context.Context, s *emulator.Store, a *addon.Addon, namespace string) error {
	s.Sources.ManagerNamespace = namespace
	for _, ref := range a.ValuesFrom {
		if place := resolve.PlaceOf(ref); !s.Sources.Read[place] && !s.Sources.Refused[place] {
			if err := r.surveySources(ctx, s, place); err != nil {
				return err
			}
		}
	}
	return r.surveyDependencies(ctx, s, a.DependsOn)
}

func (r Reader) surveySources(ctx context.Context, s *emulator.Store, place resolve.Place) (err error) {
	namespace, options := s.Sources.NamespaceOf(place), metav1.ListOptions{LabelSelector: resolve.SourceSelector}
	if place.Kind == addon.SecretValues {
		err = list(ctx, "Secrets", r.Core.Secrets(namespace).List, options, into(s))
	} else {
		err = list(ctx, "ConfigMaps", r.Core.ConfigMaps(namespace).List, options, into(s))
	}
	if s.Sources.Read[place] = err == nil; apierrors.IsForbidden(err) {
		s.Sources.Refused[place] = true
		s.Warnings = append(s.Warnings, fmt.Sprintf("You may not list the %ss that hold the addon's values. The manager may well have that right.", place.Kind))
		return nil
	}
	return err
}

func (r Reader) surveyDependencies(ctx context.Context, s *emulator.Store, names []string) (err error) {
	resolve.Gather(names, func(name string) (anywhere resolve.Dependency) {
		if err == nil {
			err = r.surveyAddOns(ctx, s, Query{Addons: []string{name}})
		}
		for key, mca := range s.MCAs {
			if key.Name == name {
				anywhere.DependsOn = append(anywhere.DependsOn, resolve.DependencyOf(nil, mca).DependsOn...)
			}
		}
		return anywhere
	})
	return err
}
