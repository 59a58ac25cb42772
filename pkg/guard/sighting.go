package guard

import (
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/berth-addon/berth/pkg/manifest"
	"github.com/berth-addon/berth/pkg/work"
)

// clockSlack is how far the managed cluster's API server may be ahead of its work agent.
const clockSlack = 2 * time.Second

// Sighting is what the work agent last reported of a namespace.
type Sighting struct {
	work.Entry
	Claim
	// Active and Terminating are both false until the namespace has been read in this round.
	Active, Terminating bool
	// Owners are the AppliedManifestWorks that own the namespace, and so can delete it.
	Owners []string

	created time.Time
}

func (r Record) feedback() []workv1.JsonPath {
	return []workv1.JsonPath{
		{Name: "uid", Path: ".metadata.uid"},
		{Name: "marker", Path: annotationPath(MarkerAnnotation)},
		{Name: "created", Path: ".metadata.creationTimestamp"},
		work.OwnersFeedback(),
		{Name: r.phaseFeedback(), Path: ".status.phase"},
	}
}

func (r Record) phaseFeedback() string {
	return "phase-" + strconv.Itoa(r.Round)
}

func annotationPath(key string) string {
	return ".metadata.annotations." + strings.ReplaceAll(key, ".", `\.`)
}

// Sight reads the feedback of the record's work.
func (r Record) Sight(seen *work.Seen) Sighting {
	entry, _ := seen.Entry(manifest.ID{Kind: work.NamespaceKind.Kind, Name: r.Namespace})
	s := Sighting{Entry: entry, Claim: Claim{Marker: entry.Feedback.Text("marker"), UID: entry.Feedback.Text("uid")}}
	if entry.Missing || s.UID == "" || s.UID == r.Gone {
		return s
	}
	phase := corev1.NamespacePhase(entry.Feedback.Text(r.phaseFeedback()))
	s.Active, s.Terminating = phase == corev1.NamespaceActive, phase == corev1.NamespaceTerminating
	s.created, _ = time.Parse(time.RFC3339, entry.Feedback.Text("created"))
	s.Owners = entry.Owners()
	return s
}

// createdBy reports whether this namespace is the one that the work agent made for the marker.
//
// A copy of that namespace has the marker too. But it is younger than the apply that made the original.
func (s Sighting) createdBy(marker string) bool {
	return marker != "" && s.Marker == marker && !s.created.IsZero() && !s.created.After(s.AppliedAt.Add(clockSlack))
}

// WorkOf returns the name of the work that an AppliedManifestWork was made for. That work may exist and yet have
// another AppliedManifestWork now, under the hash of another hub URL.
func WorkOf(appliedWork string) string {
	_, name, _ := strings.Cut(appliedWork, "-")
	return name
}
