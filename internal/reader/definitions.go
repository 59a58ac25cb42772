package reader

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/berth-addon/berth/internal/emulator"
	"github.com/berth-addon/berth/internal/revision"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/source"
)

// SurveyDefinitions adds the AddonDefinitions, and the revisions that their status names. A hub need not have the kind.
func (r Reader) SurveyDefinitions(ctx context.Context, s *emulator.Store) error {
	err := list(ctx, "AddonDefinitions", r.Dynamic.Resource(v1alpha1.Resource).List, metav1.ListOptions{}, func(obj *unstructured.Unstructured) error {
		if err := s.AddUnstructured(obj); err != nil {
			return err
		}
		var status v1alpha1.AddonDefinitionStatus
		fields, _ := obj.Object["status"].(map[string]any)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &status); err != nil {
			return fmt.Errorf("read the status of %s: %w", obj.GetName(), err)
		}
		s.DefinedIn = cmp.Or(status.ManagerNamespace, s.DefinedIn)
		loaded := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionLoaded)
		if current := s.Definitions[obj.GetName()]; loaded != nil && loaded.Status == metav1.ConditionTrue && loaded.ObservedGeneration == obj.GetGeneration() {
			current.Number, current.Version, current.Digest = status.Revision, status.Version, status.Digest
			s.Revisions[current.ID] = current
		}
		return nil
	})
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// SurveyFailures adds the revisions of the addon to which any cluster has failed to go.
func (r Reader) SurveyFailures(ctx context.Context, s *emulator.Store, name string) error {
	all := r.Addons.AddonV1beta1().ManagedClusterAddOns(metav1.NamespaceAll)
	return list(ctx, "ManagedClusterAddOns", all.List, named(name), func(mca *addonv1.ManagedClusterAddOn) error {
		if id, failed := revision.FailedOn(mca); failed {
			s.Failed = append(s.Failed, id)
		}
		return nil
	})
}

// Sources gives the addon of a revision. The zero value knows no hub, and downloads.
type Sources struct {
	store revision.Store
	// Unread is why the stored revisions could not be listed, if so.
	Unread error
}

// SurveyRevisions adds the revisions that are stored in the manager's namespace, if it may read them.
// namespace counts only where no AddonDefinition names it.
func (r Reader) SurveyRevisions(ctx context.Context, s *emulator.Store, namespace string) (Sources, error) {
	sources := Sources{store: revision.Store{Secrets: r.Core.Secrets(cmp.Or(s.DefinedIn, namespace))}}
	revisions, err := sources.store.List(ctx, "")
	if apierrors.IsForbidden(err) {
		sources.Unread, err = err, nil
	}
	for _, stored := range revisions {
		s.Revisions[stored.ID] = stored
	}
	return sources, err
}

// Load prefers the chart that the manager has stored. Without the right to read it, it downloads the same chart.
func (from Sources) Load(ctx context.Context, s *emulator.Store, id revision.ID) (*addon.Addon, error) {
	known, resolved := s.Revisions[id]
	current := s.Definitions[id.Definition]
	switch {
	case resolved && !known.Created.IsZero():
		return from.store.Load(ctx, known)
	case resolved:
		return again(ctx, known, known)
	case current.ID == id:
		return from.obtain(ctx, s, current)
	case from.Unread != nil:
		return nil, fmt.Errorf("an earlier revision of AddonDefinition %s is needed, which only the manager's Secrets hold: %w", id.Definition, from.Unread)
	}
	return nil, fmt.Errorf("AddonDefinition %s, or the revision of it that is needed, is not found; if the manager runs in another namespace, give --manager-namespace", id.Definition)
}

// obtain does what the manager will do with a new spec, which keeps the chart of an earlier one with the same source.
func (from Sources) obtain(ctx context.Context, s *emulator.Store, wanted revision.Revision) (*addon.Addon, error) {
	var stored []revision.Revision
	for _, known := range slices.SortedFunc(maps.Values(s.Revisions), revision.ByNumber) {
		if !known.Created.IsZero() {
			stored = append(stored, known)
		} else if known.Definition == wanted.Definition && sameChart(known, wanted) {
			return again(ctx, wanted, known)
		}
	}
	fresh, err := from.store.Obtain(ctx, wanted, stored, revision.Pin{}, source.Fetch)
	if err != nil {
		return nil, fmt.Errorf("AddonDefinition %s: %w", wanted.Definition, err)
	}
	return fresh.Loaded, nil
}

func sameChart(a, b revision.Revision) bool {
	one, err := a.Parse()
	other, otherErr := b.Parse()
	return err == nil && otherErr == nil && one.Inline == "" && one.Source == other.Source
}

// again loads a spec with the chart that a known revision was resolved to, which may no longer be the newest of its range.
func again(ctx context.Context, wanted, known revision.Revision) (*addon.Addon, error) {
	spec, err := wanted.Parse()
	if spec.Source.Version != "" {
		version, _ := json.Marshal(known.Version) // It is a string.
		wanted.Spec, err = jsonpatch.MergePatch(wanted.Spec, fmt.Appendf(nil, `{"source":{"version":%s}}`, version))
	}
	var fresh revision.Resolved
	if err == nil {
		fresh, err = wanted.Resolve(ctx)
	}
	if err == nil && fresh.Digest != known.Digest {
		err = fmt.Errorf("the repository's chart has changed to %s, and the manager keeps %s", fresh.Digest, known.Digest)
	}
	if err != nil {
		return nil, fmt.Errorf("revision %d of %s: %w; with the right to read the manager's Secrets, its own copy is used", known.Number, known.Addon, err)
	}
	return fresh.Loaded, nil
}
