package revision

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/berth-addon/berth/pkg/addon"
	"github.com/berth-addon/berth/pkg/source"
)

// ErrUnread marks a revision that the hub did not hand over, and may at the next try.
var ErrUnread = errors.New("cannot read from the hub")

// Store holds revisions in the Secrets of the manager's namespace.
type Store struct {
	Secrets corev1client.SecretInterface
}

// List returns an addon's revisions, or with "" those of every addon, the oldest first.
func (s Store) List(ctx context.Context, addonName string) ([]Revision, error) {
	selector := AddonLabel
	if addonName != "" {
		selector += "=" + addonName
	}
	secrets, err := s.Secrets.List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, fmt.Errorf("list the Secrets that hold revisions: %w", err)
	}
	var revisions []Revision
	for i := range secrets.Items {
		if r, ok := FromSecret(&secrets.Items[i]); ok {
			revisions = append(revisions, r)
		}
	}
	slices.SortFunc(revisions, ByNumber)
	return revisions, nil
}

// ByNumber orders revisions, the oldest first.
func ByNumber(a, b Revision) int {
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Addon, b.Addon))
}

// Load returns the addon of a stored revision. It asks no repository.
func (s Store) Load(ctx context.Context, r Revision) (*addon.Addon, error) {
	archive, err := s.archiveOf(ctx, r)
	if err != nil {
		return nil, err
	}
	spec, err := r.Parse()
	if err != nil {
		return nil, fmt.Errorf("revision %d of %s: %w", r.Number, r.Addon, err)
	}
	return source.FromSpec(spec, archive)
}

func (s Store) archiveOf(ctx context.Context, r Revision) (archive []byte, _ error) {
	for i := range r.Pieces {
		piece, err := s.Secrets.Get(ctx, r.pieceName(i), metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%w: the chart of revision %d of %s: %w", ErrUnread, r.Number, r.Addon, err)
		}
		archive = append(archive, piece.Data[dataKey]...)
	}
	if r.Pieces > 0 && digestOf(archive) != r.Digest {
		return nil, fmt.Errorf("the stored chart of revision %d of %s is damaged; delete the Secrets %s* to have it downloaded again", r.Number, r.Addon, r.SecretName())
	}
	return archive, nil
}

// Save numbers a revision and stores it, unless its spec is stored already. It returns the one that is stored.
// Two calls at once must be for different addons.
func (s Store) Save(ctx context.Context, resolved Resolved, now time.Time) (Revision, error) {
	r := resolved.Revision
	earlier, err := s.List(ctx, r.Addon)
	if err != nil {
		return Revision{}, err
	}
	r.Number, r.Created = 1, now.UTC().Truncate(time.Second)
	for _, other := range earlier {
		if other.ID == r.ID {
			return other, nil
		}
		r.Number = other.Number + 1
	}
	// The record comes last, so that none is ever without its archive.
	for piece := range slices.Chunk(resolved.archive, pieceSize) {
		_, err := s.Secrets.Create(ctx, secretOf(r.pieceName(r.Pieces), pieceLabel, r.key(), piece), metav1.CreateOptions{})
		if err != nil && !apierrors.IsAlreadyExists(err) {
			return Revision{}, fmt.Errorf("store the chart: %w", err)
		}
		r.Pieces++
	}
	record, _ := json.Marshal(r) // Its spec has been parsed.
	if _, err := s.Secrets.Create(ctx, secretOf(r.SecretName(), AddonLabel, r.Addon, record), metav1.CreateOptions{}); err != nil {
		return Revision{}, fmt.Errorf("store the revision: %w", err)
	}
	return r, nil
}

// Delete removes a revision, the record first.
func (s Store) Delete(ctx context.Context, r Revision) error {
	err := s.Secrets.Delete(ctx, r.SecretName(), metav1.DeleteOptions{})
	if err == nil || apierrors.IsNotFound(err) {
		err = s.Secrets.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: pieceLabel + "=" + r.key()})
	}
	if err != nil {
		return fmt.Errorf("delete revision %d of %s: %w", r.Number, r.Addon, err)
	}
	return nil
}
