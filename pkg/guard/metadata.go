package guard

import (
	"maps"

	"github.com/berth-addon/berth/pkg/work"
)

// created reports whether the namespace, as last seen, is the one that Berth created.
func (r Record) created() bool {
	return r.Pinned != (Claim{}) && !r.Replaced
}

// metadata returns what the work puts on the namespace while it holds it.
func (r Record) metadata() (labels, annotations map[string]string) {
	labels = map[string]string{}
	if r.created() {
		maps.Copy(labels, r.Wish.OwnLabels)
		annotations = maps.Clone(r.Wish.OwnAnnotations)
		// Applied by the work, it would replace the proof of creation, and be removed with the rest.
		delete(annotations, MarkerAnnotation)
	}
	maps.Copy(labels, r.Wish.Labels)
	return labels, annotations
}

// Withheld returns the labels and annotations that the namespace does not get, because Berth did not create it.
func (r Record) Withheld() (labels, annotations map[string]string) {
	if r.Phase != Holding || r.created() {
		return nil, nil
	}
	return r.Wish.OwnLabels, r.Wish.OwnAnnotations
}

// AwaitsMetadata reports whether the namespace is yet to get the wish's own labels and annotations. A Pod that
// comes before them may be refused, or be admitted without the node selector or sidecar that they stand for.
func AwaitsMetadata(w Wish, seen *work.Seen) bool {
	if len(w.OwnLabels)+len(w.OwnAnnotations) == 0 {
		return false
	}
	if seen == nil {
		return true
	}
	r := RecordOf(seen)
	applied := seen.Answered && maps.Equal(r.Wish.OwnLabels, w.OwnLabels) && maps.Equal(r.Wish.OwnAnnotations, w.OwnAnnotations)
	return r.Phase != Holding || r.created() && !applied
}
