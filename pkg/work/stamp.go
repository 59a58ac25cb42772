package work

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/internal/stored"
)

// A work can be Applied at its new generation while its feedback is still that of the old, healthy object. So a manifest
// whose spec changes gets a stamp, and feedback counts only if it has that stamp. No Pod restarts for it.

var stampFeedback = workv1.JsonPath{Name: "Stamp", Path: `.metadata.annotations.berth\.dev/stamp`}

func asks(paths []workv1.JsonPath, name string) bool {
	return slices.ContainsFunc(paths, func(path workv1.JsonPath) bool { return path.Name == name })
}

// head is what is read of every manifest.
type head struct {
	metav1.TypeMeta
	Metadata struct {
		Namespace, Name string
		Annotations     struct {
			Stamp string `json:"berth.dev/stamp"`
		}
	}
	Spec json.RawMessage
}

// headOf has no kind for a manifest that the work agent cannot apply either.
func headOf(raw []byte) (h head) {
	if json.Unmarshal(raw, &h) != nil {
		return head{}
	}
	return h
}

func (h head) specHash() string {
	return fmt.Sprintf("%.6x", sha256.Sum256(h.Spec))
}

// Stamp returns the item with this stamp.
func (i Item) Stamp(stamp string) Item {
	i.stamped = nil
	return i.edited(func(obj *unstructured.Unstructured) {
		annotations := map[string]string{}
		maps.Copy(annotations, obj.GetAnnotations())
		annotations[stored.StampKey] = stamp
		obj.SetAnnotations(annotations)
	}).digested()
}

// stamping leaves an object that is new to the work as it was rendered, since there is no feedback to mistake.
func (i Item) stamping(seen *Seen) Item {
	if i.stamped == nil || seen == nil {
		return i
	}
	if entry, held := seen.Entry(i.ID); held && (entry.stamp != "" || i.Changes(entry)) {
		return *i.stamped
	}
	return i
}

// Changes reports whether the item has another spec than the entry, which must be of an object that has a health.
func (i Item) Changes(entry Entry) bool {
	return entry.spec != "" && i.spec != entry.spec
}

// fresh reports whether the feedback was read from an object that has the manifest.
func (e Entry) fresh() bool {
	return e.stamp == "" || e.Feedback.Text(stampFeedback.Name) == e.stamp
}

// Unstamped returns a manifest as it was rendered, without its stamp and its mark.
func Unstamped(raw []byte) []byte {
	if !bytes.Contains(raw, []byte(stored.Prefix)) {
		return raw
	}
	return Item{Raw: raw}.edited(func(obj *unstructured.Unstructured) {
		annotations := obj.GetAnnotations()
		maps.DeleteFunc(annotations, func(key, _ string) bool { return key == stored.StampKey || strings.HasPrefix(key, stored.MarkPrefix) })
		if len(annotations) == 0 {
			annotations = nil
		}
		obj.SetAnnotations(annotations)
	}).Raw
}
