// Package revision keeps what each spec of an AddonDefinition was resolved to, and says which one a cluster runs.
// OCM keeps only a spec's hash.
package revision

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"open-cluster-management.io/addon-framework/pkg/utils"

	"github.com/berth-addon/berth/internal/resolve"
	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/apis/v1alpha1"
	"github.com/berth-addon/berth/pkg/source"
)

// ID names a revision by its AddonDefinition and OCM's hash of the spec.
type ID = resolve.RevisionID

// Revision is one spec of an AddonDefinition. It is stored, and never modified.
type Revision struct {
	ID
	Addon string `json:"addon"`
	// Spec is as the hub had it. Writing it back gives the same hash, and so this revision.
	Spec json.RawMessage `json:"spec"`

	// Number counts the addon's revisions from 1, over all its definitions. It is 0 until the revision is stored.
	Number  int64     `json:"number"`
	Created time.Time `json:"created"`
	// Version is the chart's. Digest is the SHA-256 of its archive, or of the inline manifests.
	Version string `json:"version,omitempty"`
	Digest  string `json:"digest"`
	// Pieces is how many Secrets hold the archive.
	Pieces int `json:"pieces,omitempty"`
}

// Of returns the revision that an AddonDefinition asks for, with nothing resolved or validated.
// It takes the object as it came, since a typed one would hash differently.
func Of(obj *unstructured.Unstructured) (Revision, error) {
	hash, err := utils.GetSpecHash(obj)
	if err != nil {
		return Revision{}, fmt.Errorf("read AddonDefinition %s: %w", obj.GetName(), err)
	}
	spec, _ := json.Marshal(obj.Object["spec"]) // It has just been encoded for the hash.
	name, _, _ := unstructured.NestedString(obj.Object, "spec", "name")
	return Revision{ID: ID{Definition: obj.GetName(), Hash: hash}, Addon: cmp.Or(name, obj.GetName()), Spec: spec}, nil
}

// Parse validates the spec.
func (r Revision) Parse() (v1alpha1.AddonDefinitionSpec, error) {
	return v1alpha1.ParseSpec(r.Definition, r.Spec)
}

// Resolved is a revision with its source.
type Resolved struct {
	Revision
	Loaded  *addon.Addon
	archive []byte
}

// Resolve downloads the source that the spec means today.
func (r Revision) Resolve(ctx context.Context) (Resolved, error) {
	return r.resolveWith(ctx, source.Fetch)
}

func (r Revision) resolveWith(ctx context.Context, fetch Fetch) (Resolved, error) {
	spec, err := r.Parse()
	if err != nil {
		return Resolved{}, InvalidError{err}
	}
	resolved := Resolved{Revision: r}
	if spec.Inline == "" {
		if resolved.archive, err = fetch(ctx, spec.Source); err != nil {
			return Resolved{}, err
		}
	}
	switch resolved.Loaded, err = source.FromSpec(spec, resolved.archive); {
	case err != nil && spec.Inline != "":
		return Resolved{}, InvalidError{err}
	case err != nil:
		return Resolved{}, err
	}
	resolved.Digest = resolved.Loaded.Content.Digest
	if chart := resolved.Loaded.Content.Chart; chart != nil {
		resolved.Version, resolved.Digest = chart.Metadata.Version, digestOf(resolved.archive)
	}
	return resolved, nil
}

func digestOf(archive []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(archive))
}
